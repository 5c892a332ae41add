"""A model that is a program: the request goes to its stdin, where other users cannot see it."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile

import attrs

from carpeos.errors import InvalidInput
from carpeos_adapters.home.layout import READER_FOLDER
from carpeos_adapters.models.llm.call import ASSUMED_PRICE, Completion, NotCharged, Price, timed_out

COMMAND = "command:"
# With these a client would take itself for a part of the session whose hook started us.
_OF_THE_SESSION = (
    *("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_", "CLAUDE_CODE_SSE_PORT", "CLAUDE_PROJECT_DIR"),
    *("CLAUDE_ENV_FILE", "CODEX_THREAD_ID"),
)


def words_in(model: str) -> list[str]:
    """Quoted as in a shell, but no shell reads it."""
    line = model.removeprefix(COMMAND)
    try:
        program, *arguments = shlex.split(line.replace("\\", "\\\\") if sys.platform == "win32" else line)
    except ValueError as error:
        raise InvalidInput(
            "The model's command is empty, or has an open quotation. Give it as in `command:/usr/local/bin/ask --fast`."
        ) from error
    return [os.path.expanduser(program), *arguments]


@attrs.frozen
class CommandModel:
    _command: list[str]
    _timeout: float

    def price(self) -> Price:
        return ASSUMED_PRICE

    def complete(self, instructions: str, request: str) -> Completion:
        return Completion(run(self._command, {}, f"{instructions}\n\n{request}\n", self._timeout))


def run(command: list[str], variables: dict[str, str], prompt: str, timeout: float) -> str:
    """In an empty folder, which has no project's settings, and with our own hooks and tools off."""
    name = command[0]
    if (program := shutil.which(name)) is None:
        raise NotCharged(f"`{name}` is not on the PATH, or cannot be run. Install it, or choose another --model.")
    inherited = {variable: value for variable, value in os.environ.items() if not variable.startswith(_OF_THE_SESSION)}
    try:
        with (
            tempfile.TemporaryDirectory(prefix=READER_FOLDER) as folder,
            subprocess.Popen(
                [os.path.abspath(program), *command[1:]],
                cwd=folder,
                env=inherited | variables | {"CARPEOS_CAPTURE": "off", "PWD": folder},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            ) as child,
        ):
            try:
                output, _ = child.communicate(prompt.encode(), timeout)
            except subprocess.TimeoutExpired as error:
                raise timed_out(name, timeout) from error
            finally:
                _end(child)
    except OSError as error:
        raise NotCharged(f"Cannot run {program}: {error.strerror}.") from error
    if child.returncode:
        raise NotCharged(f"`{name}` ended with status {child.returncode}. Check that it is up to date and signed in.")
    return output.decode(json.detect_encoding(output), errors="replace")


def _end(child: "subprocess.Popen[bytes]") -> None:
    """Ends the whole group, since the command may be a launcher that starts the real client."""
    if child.poll() is None:
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL)
