"""One run of a hook: its flags and its payload."""

import os
import sys
import time

from carpeos.errors import InvalidInput
from carpeos_adapters.home.layout import find_home
from carpeos_adapters.hosts.payload import Payload
from carpeos_adapters.transcripts.fields import parsed

MAX_PAYLOAD_BYTES = 16 * 1024 * 1024
_POWERSHELLS_MARK = "\ufeff".encode()
_VALUED = ("--provider", "--home", "--trust-zone")


class HookCall:
    """Parsed by hand: argparse is slow to import and exits 2, which makes a host swallow the person's prompt."""

    def __init__(self, arguments: list[str]) -> None:
        self.flags: dict[str, str] = {}
        self.unknown_flags = 0
        self._argument: str | None = None
        remaining = iter(arguments)
        for argument in remaining:
            name, has_value, value = argument.partition("=")
            if name in _VALUED:
                self.flags[name] = value if has_value else next(remaining, "")
            elif argument == "--quiet":
                self.flags[argument] = ""
            elif argument.lstrip().startswith("{"):
                self._argument = argument
            else:
                self.unknown_flags += 1
        self.home = find_home(self.flags.get("--home"))
        self.provider = self.flags.get("--provider", "")

    def read_payload(self) -> bytes:
        """From stdin, or from the last argument, which is where Codex's `notify` puts it."""
        if self._argument is not None:
            return os.fsencode(self._argument)
        if sys.stdin is None or sys.stdin.isatty():
            raise InvalidInput("A hook reads its host's payload from standard input, and got none.")
        payload = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
        if len(payload) > MAX_PAYLOAD_BYTES:
            while sys.stdin.buffer.read(1 << 20):
                pass  # A host that cannot finish writing reports the hook as failed.
            raise InvalidInput(f"A payload of over {MAX_PAYLOAD_BYTES >> 20} MiB was skipped.")
        if payload.startswith(_POWERSHELLS_MARK) and (folder := os.environ.get("TEMP")):
            from carpeos_cli.hooks.powershell import original_of

            return original_of(payload, folder)
        return payload


def run_hook(name: str, arguments: list[str]) -> None:
    """Ends the process, with status 0 whatever happens."""
    call = HookCall(arguments)
    try:
        if name == "capture-hook":
            from carpeos_cli.hooks.capture import run
        else:
            from carpeos_cli.hooks.recall import run
        run(call)
    except BaseException as error:
        from carpeos_adapters.home.problems import note_problem

        # A lost capture is worth making the home for.
        cause = note_problem(call.home, name, error) if name == "capture-hook" or os.path.isdir(call.home) else None
        if cause and "--quiet" not in call.flags and sys.stderr:
            print(f"carpeos: {cause}", file=sys.stderr, flush=True)
    finally:
        # An ordinary exit takes time, and waits for a catch-up that missed the deadline. The store survives any stop.
        os._exit(0)


def peek(sent: bytes) -> Payload:
    """Empty for what is not a JSON object."""
    return Payload(parsed(sent), os.environ, time.time())
