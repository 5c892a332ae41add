"""Copilot CLI. Its hooks get no reply, and are not told whose a prompt is: both come from its history."""
# ruff: noqa: RUF012 (`Host` declares its mappings read-only)

from __future__ import annotations

import os

from carpeos_adapters.hosts.host import Host, above, named, with_included
from carpeos_adapters.transcripts.fields import Fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from pathlib import Path

    from carpeos.domain.turn import Mark, Turn
    from carpeos_adapters.hosts.host import Moment, Tool
    from carpeos_adapters.hosts.payload import Payload
    from carpeos_adapters.transcripts.records import Format

TRANSCRIPT_NAME = "events.jsonl"
_AT_THE_ROOT = {"CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"}
# How the prompts open that it writes itself. The history shows them all, but only after the hook has run.
_OWN_PROMPTS: Mapping[str, Mark] = {
    "[Scheduled prompt #": "scheduled",
    "<system_notification>": "host",
    "The user explicitly invoked the ": "template",
    "The user has requested a ": "template",
    "Analyze this codebase and create a .github/copilot-instructions.md": "template",
}


class Copilot(Host):
    name, title, programs = "copilot", "Copilot CLI", ("copilot",)
    tested_with = "1.0.102"
    rule_files = (".github/copilot-instructions.md",)
    resumes_with = ("copilot", "--resume")
    variables = ("COPILOT_HOME", "COPILOT_PROJECT_DIR")
    events = {event: moment for event, moment in Host.events.items() if event != "PostToolUseFailure"}
    events |= {"PreCompact": "compact", "SessionEnd": "close"}
    other_events = {}
    lends_its_hooks = True  # To VS Code's Copilot Chat.
    borrows_hooks = True  # Those in a project's `.claude/settings.json`.
    shows_notices = False
    parent_pattern = rb'"message": ?"Forked from .*?\(([\w-]{36})\) as '
    # A matcher's names are Claude Code's, where it has the tool.
    tools = {"Bash": "shell", "read_bash": "shell", "Edit": "edit", "Write": "edit", "Read": "read"}
    other_tools = {"powershell": "shell"}
    memory_tools = "carpeos-.*"
    path_arguments = ("path", "paths")
    folder_variable, hooks_name, mcp_name = "COPILOT_HOME", "hooks/carpeos.json", "mcp-config.json"
    states_version = True
    server_keys = {"type": "local"}
    server_defaults = {"tools": ["*"]}

    def event_of(self, payload: Payload) -> tuple[str, Moment | None]:
        """One event does not name itself."""
        is_subagents = not payload.event and payload.has("agentName")
        return ("SubagentStart", "subagent") if is_subagents else super().event_of(payload)

    def sent(self, payload: Payload) -> bool:
        """`COPILOT_CLI` would prove nothing: its shell passes that on to any host that it starts."""
        if not payload.has("timestamp"):
            return False
        return "COPILOT_PROJECT_DIR" in payload.environment or os.path.isdir(os.path.dirname(self._events_of(payload)))

    def transcript_of(self, payload: Payload) -> str:
        return payload.transcript or self._events_of(payload)

    def _events_of(self, payload: Payload) -> str:
        session = payload.label("parent_agent_id") or payload.session
        return session and os.path.join(self.folder_at(payload), "session-state", session, TRANSCRIPT_NAME)

    def await_transcript(self, payload: Payload) -> None:
        from carpeos_adapters.hosts.copilot.history import await_turn

        if payload.event == "stop":
            await_turn(self.transcript_of(payload), payload)

    def prompt_of(self, payload: Payload) -> str:
        return without_plan_request(payload.prompt)

    def mark_of(self, payload: Payload) -> Mark | None:
        return mark_by_opening(payload.prompt)

    def prompts(self, payload: Payload, turns: list[Turn]) -> list[Turn]:
        from carpeos_adapters.hosts.copilot.history import prompt_turns

        return prompt_turns(self.transcript_of(payload), payload, turns)

    def answer(self, event: str, context: str, notice: str) -> dict[str, object]:
        """It takes Claude Code's form only before a tool call."""
        if event == "PreToolUse" or not context:
            return super().answer(event, context, "")
        return {"additionalContext": context}

    def tool_of(self, payload: Payload) -> Tool | None:
        """It calls `apply_patch` by the name `Edit` too."""
        is_patch = payload.kind("tool_name") == "edit" and not payload.child("tool_input").has("path")
        return "patch" if is_patch else super().tool_of(payload)

    def output_of(self, payload: Payload) -> str:
        return outcome_of(payload.child("tool_result").text("text_result_for_llm"))[0]

    def has_failed(self, payload: Payload) -> bool:
        return bool(outcome_of(payload.child("tool_result").text("text_result_for_llm"))[1])

    def edits_in(self, line: Fields) -> Iterable[tuple[str, list[str]]]:
        from carpeos_adapters.hosts.edits import added_by_patch, added_by_replacement

        call = line.child("data")
        given = call.child("arguments")
        edit = {"old_string": given.get("old_str"), "new_string": given.get("new_str", "file_text")}
        yield given.label("path") or "", added_by_replacement(Fields(edit))
        yield from added_by_patch(call.text("arguments"))

    def history(self) -> list[Path]:
        return [self.folder / "session-state"]

    def formats(self) -> Sequence[Format]:
        from carpeos_adapters.hosts.copilot.history import EVENTS

        return (EVENTS,)

    def transcripts(self) -> Iterable[tuple[str, Path]]:
        return ((path.parent.name, path) for path in self.folder.glob(f"session-state/*/{TRANSCRIPT_NAME}"))

    def loads(self, includes: Mapping[str, Sequence[str]], folder: str | None) -> set[str]:
        """A file in `.github/instructions` may be for some paths only, so it is left out."""
        own = above(named((each for each in includes if not os.path.isabs(each)), "AGENTS.md"), folder)
        return with_included(own, includes) | _AT_THE_ROOT.intersection(includes)

    def settings_files(self, project: Path) -> list[Path]:
        own = (project / ".github" / "copilot" / name for name in ("settings.local.json", "settings.json"))
        return [*own, self.hooks_file]

    def switches(self, settings: Fields) -> Mapping[str, bool | None]:
        return {"disableAllHooks": settings.is_set_to(True, "disableAllHooks")}


def mark_by_opening(prompt: str) -> Mark | None:
    return next((mark for opening, mark in _OWN_PROMPTS.items() if prompt.startswith(opening)), None)


def without_plan_request(prompt: str) -> str:
    """In plan mode it puts a request of its own before each prompt."""
    if not prompt.startswith("[[PLAN]] "):
        return prompt
    return prompt.partition("\n\nMy request: ")[2] or prompt.removeprefix("[[PLAN]] ")


def outcome_of(result: str) -> tuple[str, int | None]:
    """A command's output and exit code, which is None while it runs. What hooks added follows the code."""
    import re

    ended = re.fullmatch(r"(?s)(.*)<[^<>\n]{0,100}with exit code (-?\d{1,10})>.*", result)
    return (ended[1], int(ended[2])) if ended else (result, None)
