"""Gemini CLI. Its hooks get a prompt after files and commands are expanded, and only `logs.json` has what was typed."""
# ruff: noqa: RUF012 (`Host` declares its mappings read-only)

from __future__ import annotations

import os

from carpeos_adapters.hosts.host import Host, above, named, with_included
from carpeos_adapters.transcripts.fields import Fields, lines_holding, parsed_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from pathlib import Path

    from carpeos.domain.turn import Mark, Turn
    from carpeos_adapters.hosts.payload import Payload

_SYSTEM_SETTINGS = (
    "/etc/gemini-cli/settings.json",
    "/Library/Application Support/GeminiCli/settings.json",
    "C:/ProgramData/gemini-cli/settings.json",
)
_JUST_BEFORE_SECONDS = 60


class Gemini(Host):
    name, title, programs = "gemini", "Gemini CLI", ("gemini",)
    resumes_with = ("gemini", "--resume")
    events = {
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "AfterAgent": "reply",
        "BeforeTool": "before_tool",
        "AfterTool": "after_tool",
    }
    tools = {"run_shell_command": "shell", "replace": "edit", "write_file": "edit", "read_file": "read"}
    folder_arguments = ("dir_path",)
    other_events = {"PreCompress": "close"}
    folder_variable = "GEMINI_CLI_HOME"  # It stands for `~`.
    timeout = 10_000
    allows_comments = True

    def sent(self, payload: Payload) -> bool:
        return payload.event in ("beforeagent", "afteragent", "beforetool", "aftertool")

    def refusal(self, event: str, reason: str, notice: str) -> dict[str, object]:
        return {"decision": "deny", "reason": reason, **self.answer(event, "", notice)}

    def output_of(self, payload: Payload) -> str:
        return "\n".join(payload.child("tool_response").texts("llm_content"))

    def has_failed(self, payload: Payload) -> bool:
        return "\nExit Code: " in self.output_of(payload)

    def mark_of(self, payload: Payload) -> Mark | None:
        typed = _typed(payload)
        if typed is None:
            return "script"
        return "template" if typed.startswith("/") else None

    def prompts(self, payload: Payload, turns: list[Turn]) -> list[Turn]:
        """The words after a command are the person's, though its template is not."""
        import attrs

        arguments = "".join((_typed(payload) or "").split(maxsplit=1)[1:])
        if not (arguments and turns and turns[0].mark == "template"):
            return turns
        return [*turns, attrs.evolve(turns[0], text=arguments, mark=None, message=turns[0].text)]

    @property
    def folder(self) -> Path:
        from pathlib import Path

        return Path(os.environ.get(self.folder_variable) or "~", ".gemini").expanduser().absolute()

    def mistaken_identity(self) -> str | None:
        if any(self.folder.glob("antigravity*")) and not self.is_on_path and not any(self.folder.glob("tmp/*/chats")):
            return f"Only Antigravity uses {self.folder}. It runs no hooks of Gemini CLI, so nothing is captured there."
        return None

    def transcripts(self) -> Iterable[tuple[str, Path]]:
        for path in self.folder.glob("tmp/*/chats/session-*.jsonl"):
            for header in lines_holding(str(path), '"projectHash"', at_start=True)[:1]:
                yield header.label("sessionId") or "", path

    def loads(self, includes: Mapping[str, Sequence[str]], folder: str | None) -> set[str]:
        return with_included(above(named(includes, "GEMINI.md"), folder), includes)

    def settings_files(self, project: Path) -> list[Path]:
        moved = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
        system = (project / each for each in ([moved] if moved else _SYSTEM_SETTINGS))
        return [*system, project / ".gemini" / "settings.json", self.hooks_file]

    def switches(self, settings: Fields) -> Mapping[str, bool | None]:
        config = settings.child("hooksConfig")
        return {
            "hooksConfig.enabled": config.is_set_to(False, "enabled"),
            "hooksConfig.disabled": any("carpeos" in each for each in config.texts("disabled")) or None,
            "tools.enableHooks": settings.child("tools").is_set_to(False, "enableHooks"),
        }


def _typed(payload: Payload) -> str | None:
    """The command that the prompt was expanded from. Empty for any other typed prompt, and None if nobody typed it."""
    from contextlib import suppress
    from datetime import datetime

    chats = os.path.dirname(payload.transcript)
    if os.path.basename(chats) != "chats" or not os.path.exists(payload.transcript):
        return ""
    log_path = os.path.join(os.path.dirname(chats), "logs.json")
    log = parsed_file(log_path) if os.path.exists(log_path) else []
    if not isinstance(log, list):
        return ""  # It is being rewritten.
    typed, prompt = [], payload.prompt.strip()
    for entry in (each for each in log if isinstance(each, dict)):
        text, is_own = str(entry.get("message")).strip(), entry.get("sessionId") == payload.session
        # After `/clear` or a resume the log may go on under an earlier id of the session.
        if is_own or (text and prompt.startswith(text)):
            with suppress(ValueError, OverflowError):
                age = payload.received_at - datetime.fromisoformat(str(entry.get("timestamp"))).timestamp()
                if age > -1 and (is_own or age < _JUST_BEFORE_SECONDS):
                    typed.append(text)
    if not typed:
        return None
    if prompt in typed or prompt.startswith(typed[-1]):
        return ""
    if typed[-1].startswith("/"):
        return typed[-1]
    # A script may resume a typed session. What is typed is rewritten only from its first file or placeholder on.
    return "" if typed[-1].partition("@")[0].partition("[")[0].strip() in prompt else None
