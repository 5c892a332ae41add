"""One run of a hook: its flags and its payload."""

import json
import os
import sys

from carpeos.errors import InvalidInput
from carpeos_adapters.home.layout import find_home

MAX_PAYLOAD_BYTES = 16 * 1024 * 1024
_VALUED = ("--provider", "--home", "--trust-zone", "--input", "--idempotency-key", "--project-id", "--project")
_SWITCHES = ("--fail-open", "--quiet", "--no-extract", "--json")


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
            elif argument in _SWITCHES:
                self.flags[argument] = ""
            elif argument.lstrip().startswith("{"):
                self._argument = argument
            else:
                self.unknown_flags += 1
        self.home = find_home(self.flags.get("--home"))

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
        return payload


def peek(payload: bytes) -> dict[str, object]:
    """The payload's fields, or none where that takes more than plain JSON."""
    try:
        fields = json.loads(payload.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def event_of(fields: dict[str, object]) -> str:
    """In lower case and without separators, since hosts spell it differently."""
    names = (fields.get(key) for key in ("hook_event_name", "hookEventName", "type", "event", "event_name"))
    return "".join(filter(str.isalpha, next((name for name in names if isinstance(name, str)), ""))).lower()


def folder_of(fields: dict[str, object]) -> str:
    roots = fields.get("workspace_roots")
    named = (fields.get("cwd"), fields.get("workspaceRoot"), roots[0] if isinstance(roots, list) and roots else None)
    return next((each for each in named if isinstance(each, str) and each and "\0" not in each), None) or os.getcwd()
