"""Gemini CLI."""
# ruff: noqa: RUF012 (`Host` declares its mappings read-only)

from __future__ import annotations

import os

from carpeos_adapters.hosts.host import Host, above, named, with_included
from carpeos_adapters.transcripts.fields import Fields, lines_holding, seconds_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from pathlib import Path

    from carpeos.domain.turn import Mark, Turn
    from carpeos_adapters.hosts.gemini.prompt_log import PromptLog
    from carpeos_adapters.hosts.payload import Payload
    from carpeos_adapters.transcripts.records import Format

_SYSTEM_SETTINGS = (
    "/etc/gemini-cli/settings.json",
    "/Library/Application Support/GeminiCli/settings.json",
    "C:/ProgramData/gemini-cli/settings.json",
)
_AFTER_A_SUMMARY = '"text":"Got it. Thanks for the additional context!"'


class Gemini(Host):
    name, title, programs = "gemini", "Gemini CLI", ("gemini",)
    tested_with = "0.72.0"
    rule_files = ("GEMINI.md",)
    project_variable = "GEMINI_PROJECT_DIR"
    resumes_with = ("gemini", "--resume")
    events = {
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "AfterAgent": "reply",
        "BeforeTool": "before_tool",
        "AfterTool": "after_tool",
    }
    tools = {"run_shell_command": "shell", "replace": "edit", "write_file": "edit", "read_file": "read"}
    memory_tools = "mcp_carpeos_.*"
    folder_arguments = ("dir_path",)
    other_events = {"PreCompress": "close"}
    keeps_brief = False
    folder_variable = "GEMINI_CLI_HOME"  # It stands for `~`.
    timeout = 10_000
    allows_comments = True
    approval_keys = {"trust": True}

    def sent(self, payload: Payload) -> bool:
        return payload.event in ("beforeagent", "afteragent", "beforetool", "aftertool")

    def refusal(self, event: str, reason: str, notice: str) -> dict[str, object]:
        return {"decision": "deny", "reason": reason, **self.answer(event, "", notice)}

    def output_of(self, payload: Payload) -> str:
        return _outcome_of(payload)[0]

    def has_failed(self, payload: Payload) -> bool:
        return _outcome_of(payload)[1] != 0

    def edits_in(self, line: Fields) -> Iterable[tuple[str, list[str]]]:
        from carpeos_adapters.hosts.gemini.tools import edits_by

        return edits_by(line.children("toolCalls"))

    def mark_of(self, payload: Payload) -> Mark | None:
        typed = _typed(payload)
        if typed is None:
            return "script"
        return "template" if typed.startswith("/") else None

    def compacted_at(self, payload: Payload) -> float:
        lines = lines_holding(payload.transcript, _AFTER_A_SUMMARY, '"type":"gemini"')
        return max((seconds_of(line.get("timestamp")) for line in lines), default=0)

    def prompts(self, payload: Payload, turns: list[Turn]) -> list[Turn]:
        from carpeos_adapters.hosts.gemini.chat import as_typed

        return as_typed(turns, _typed(payload) or "")

    @property
    def folder(self) -> Path:
        from pathlib import Path

        return Path(os.environ.get(self.folder_variable) or "~", ".gemini").expanduser().absolute()

    def mistaken_identity(self) -> str | None:
        if any(self.folder.glob("antigravity*")) and not self.is_on_path and not any(self.folder.glob("tmp/*/chats")):
            return f"Only Antigravity uses {self.folder}. It runs no hooks of Gemini CLI, so nothing is captured there."
        return None

    def history(self) -> list[Path]:
        return sorted(self.folder.glob("tmp/*/chats")) or [self.folder / "tmp" / "*" / "chats"]

    def formats(self) -> Sequence[Format]:
        from carpeos_adapters.hosts.gemini.history import SESSION

        return (SESSION,)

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


def log_beside(transcript: str) -> PromptLog | None:
    """The list of what was typed in a session's project. None for a file that is not where Gemini CLI wrote it."""
    from carpeos_adapters.hosts.gemini.prompt_log import PromptLog

    chats = os.path.dirname(transcript)
    is_in_place = os.path.basename(chats) == "chats" and os.path.exists(transcript)
    return PromptLog(os.path.dirname(chats)) if is_in_place else None


def _typed(payload: Payload) -> str | None:
    log = log_beside(payload.transcript)
    return log.typed(payload.session, payload.prompt, payload.received_at) if log else ""


def _outcome_of(payload: Payload) -> tuple[str, int]:
    from carpeos_adapters.hosts.gemini.tools import outcome_in

    return outcome_in(payload.child("tool_response").text("llm_content")) or ("", 0)
