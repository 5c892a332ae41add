"""Qwen Code. It began as a fork of Gemini CLI, whose tools it has kept, and its hooks are like Claude Code's."""
# ruff: noqa: RUF012 (`Host` declares its mappings read-only)

from __future__ import annotations

import os

from carpeos_adapters.hosts.host import Host, above, named, with_included
from carpeos_adapters.transcripts.fields import Fields, lines_holding, parsed_file, seconds_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from pathlib import Path

    from carpeos.domain.turn import Mark, Turn
    from carpeos_adapters.hosts.gemini.prompt_log import PromptLog
    from carpeos_adapters.hosts.host import Moment
    from carpeos_adapters.hosts.payload import Payload
    from carpeos_adapters.transcripts.records import Format

PROMPT_NUMBER = "########"
"""Stands between a session's id and a prompt's number, in the prompt's id."""
_SYSTEM_SETTINGS = (
    "/etc/qwen-code/settings.json",
    "/Library/Application Support/QwenCode/settings.json",
    "C:/ProgramData/qwen-code/settings.json",
)
_JUST_BEFORE_SECONDS = 10


class Qwen(Host):
    name, title, programs = "qwen", "Qwen Code", ("qwen",)
    tested_with = "0.24.4"
    rule_files = ("QWEN.md", ".qwen/QWEN.local.md")
    resumes_with = ("qwen", "--resume")
    events = {**Host.events, "PreCompact": "close", "SessionEnd": "close"}
    tools = {
        "run_shell_command": "shell",
        "monitor": "shell",
        "edit": "edit",
        "write_file": "edit",
        "notebook_edit": "edit",
        "read_file": "read",
    }
    other_tools = {"grep_search": "read"}
    memory_tools = "mcp__carpeos__.*"
    folder_arguments = ("directory",)
    parent_pattern = rb'"forkedFrom": ?\{"sessionId": ?"([\w-]+)"'
    keeps_brief = shows_notices = False
    folder_variable = "QWEN_HOME"
    allows_comments = True
    windows_keys = {"shell": "powershell"}  # Its default is cmd.exe.
    approval_keys = {"trust": True}

    def event_of(self, payload: Payload) -> tuple[str, Moment | None]:
        """It reports an empty prompt after each tool call."""
        event, moment = super().event_of(payload)
        return event, None if moment == "prompt" and not payload.prompt.strip() else moment

    def sent(self, payload: Payload) -> bool:
        return PROMPT_NUMBER in (payload.turn_id or "")

    def mark_of(self, payload: Payload) -> Mark | None:
        from carpeos_adapters.hosts.gemini.prompt_log import is_a_command

        log = log_of(payload.transcript, payload.folder or "", payload.session)
        typed = log.typed(payload.session, payload.prompt, payload.received_at) if log else ""
        if typed is None and not _is_from_an_editor(payload):
            return "script" if payload.has("submitted_prompt") else "host"
        return "template" if is_a_command(_submitted(payload) or typed or "", payload.prompt) else None

    def prompts(self, payload: Payload, turns: list[Turn]) -> list[Turn]:
        from carpeos_adapters.hosts.gemini.chat import as_typed

        return as_typed(turns, _submitted(payload))

    def output_of(self, payload: Payload) -> str:
        from carpeos_adapters.hosts.gemini.tools import outcome_in

        outcome = outcome_in("".join(payload.texts("error") or payload.child("tool_response").texts("llm_content")))
        return outcome[0] if outcome else ""

    def edits_in(self, line: Fields) -> Iterable[tuple[str, list[str]]]:
        from carpeos_adapters.hosts.gemini.tools import edits_by

        return edits_by(part.child("functionCall") for part in line.child("message").children("parts"))

    def history(self) -> list[Path]:
        from pathlib import Path

        settings = Fields(parsed_file(str(self.hooks_file))).child("advanced")
        moved = os.environ.get("QWEN_RUNTIME_DIR") or settings.label("runtimeOutputDir")
        projects = (Path(moved).expanduser().absolute() if moved else self.folder) / "projects"
        return sorted(projects.glob("*/chats")) or [projects / "*" / "chats"]

    def formats(self) -> Sequence[Format]:
        from carpeos_adapters.hosts.qwen.history import CHAT

        return (CHAT,)

    def transcripts(self) -> Iterable[tuple[str, Path]]:
        return ((path.stem, path) for folder in self.history() for path in folder.glob("*.jsonl"))

    def loads(self, includes: Mapping[str, Sequence[str]], folder: str | None) -> set[str]:
        own = above(named(includes, "QWEN.md", "AGENTS.md"), folder)
        own |= {each for each in includes if each == ".qwen/QWEN.local.md"}
        return with_included(own, includes) | {each for each in includes if each.startswith(".qwen/rules/")}

    def settings_files(self, project: Path) -> list[Path]:
        moved = os.environ.get("QWEN_CODE_SYSTEM_SETTINGS_PATH")
        system = (project / each for each in ([moved] if moved else _SYSTEM_SETTINGS))
        return [*system, project / ".qwen" / "settings.json", self.hooks_file]

    def switches(self, settings: Fields) -> Mapping[str, bool | None]:
        return {"disableAllHooks": settings.is_set_to(True, "disableAllHooks")}


def log_of(transcript: str, project: str, session: str) -> PromptLog | None:
    """The list of what was typed in that project. None where a prompt's absence from it would show nothing."""
    from hashlib import sha256

    from carpeos_adapters.hosts.gemini.prompt_log import PromptLog

    chats = os.path.dirname(transcript)
    logs = os.path.normpath(os.path.join(chats, "..", "..", "..", "tmp"))
    if os.path.basename(chats) != "chats" or not os.path.isdir(logs):
        return None
    log = PromptLog(os.path.join(logs, sha256(os.fsencode(os.path.normcase(project))).hexdigest()))
    # Both its terminal interfaces leave this file, and only one of them keeps the list.
    is_in_a_terminal = os.path.exists(os.path.join(chats, f"{session}.runtime.json"))
    return None if is_in_a_terminal and not log.knows(session) else log


def _submitted(payload: Payload) -> str:
    """What stood in the input box. It is left out in Vim mode."""
    return payload.text("submitted_prompt").strip()


def _is_from_an_editor(payload: Payload) -> bool:
    """Only a prompt that an editor sends is in the transcript before the hooks run."""
    return any(
        0 <= payload.received_at - seconds_of(line.get("timestamp")) < _JUST_BEFORE_SECONDS
        and line.child("message").texts("parts") == [payload.prompt]
        for line in lines_holding(payload.transcript, '"real_user"')
    )
