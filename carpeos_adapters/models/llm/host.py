"""The model behind the person's own Claude Code or Codex, which needs no key of ours."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile

from carpeos_adapters.models.llm.call import ASSUMED_PRICE, Completion, NotCharged, Price, timed_out
from carpeos_adapters.models.llm.codex_provider import provider_options

_CODEX_FEATURES_OFF = ("shell_tool", "multi_agent", "hooks", "view_image", "goals", "apps", "plugins")
HOST_COMMANDS = {
    "claude-cli": (
        *("claude", "-p", "--tools=", "--strict-mcp-config", "--disable-slash-commands"),
        *("--no-session-persistence", '--settings={"disableAllHooks":true}', "--output-format=json"),
    ),
    "codex-cli": (
        *("codex", "exec", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only"),
        # The person's configuration is left out because their MCP servers would bring tools.
        *("--ignore-user-config", "--config=web_search=disabled", "--config=project_doc_max_bytes=0"),
        *(f"--config=features.{feature}=false" for feature in _CODEX_FEATURES_OFF),
    ),
}


class HostModel:
    def __init__(self, name: str, *, timeout: float) -> None:
        self._program, *self._arguments = HOST_COMMANDS[name]
        self._timeout = timeout

    def price(self) -> Price:
        return ASSUMED_PRICE

    def complete(self, instructions: str, request: str) -> Completion:
        if self._program == "codex":
            options, secrets = provider_options()
            return Completion(self._run(options, secrets, f"{instructions}\n\n{request}"))
        return _claude_result(self._run([f"--system-prompt={instructions}"], {}, request))

    def _run(self, extra: list[str], variables: dict[str, str], prompt: str) -> str:
        """The prompt goes on stdin, where other users cannot see it. An empty folder has no project settings."""
        if (program := shutil.which(self._program)) is None:
            raise NotCharged(f"`{self._program}` is not on the PATH. Install it, or choose another --model.")
        try:
            with tempfile.TemporaryDirectory(prefix="carpeos-") as folder:
                return self._communicate([program, *self._arguments, *extra], variables, prompt, folder)
        except OSError as error:
            raise NotCharged(f"Cannot run {program}: {error.strerror}.") from error

    def _communicate(self, command: list[str], variables: dict[str, str], prompt: str, folder: str) -> str:
        with subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | variables | {"CARPEOS_CAPTURE": "off"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as child:
            try:
                output, _ = child.communicate(prompt.encode(), self._timeout)
            except subprocess.TimeoutExpired as error:
                raise timed_out(self._program, self._timeout) from error
            finally:
                _end(child)
        if child.returncode:
            raise NotCharged(
                f"`{self._program}` ended with status {child.returncode}. Check that it is up to date and signed in."
            )
        return output.decode(errors="replace")


def _end(child: "subprocess.Popen[bytes]") -> None:
    """Ends the whole group, since the command is a launcher that starts the real client."""
    if child.poll() is None:
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL)


def _claude_result(output: str) -> Completion:
    try:
        report = json.loads(output)
        result = report[-1] if isinstance(report, list) else report  # The `verbose` setting lists every message.
        return Completion("" if result["is_error"] else str(result["result"]), float(result["total_cost_usd"]))
    except (ValueError, TypeError, LookupError):
        return Completion("")
