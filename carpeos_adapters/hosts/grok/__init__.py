"""Grok Build. It runs the hooks in Claude Code's and Cursor's files beside its own."""
# ruff: noqa: RUF012 (`Host` declares its mappings read-only)

from __future__ import annotations

import os

from carpeos_adapters.hosts.host import Host, above, named
from carpeos_adapters.storage.files import read_or_none
from carpeos_adapters.transcripts.fields import Fields, lines_holding, parsed_file, seconds_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from pathlib import Path

    from carpeos.domain.turn import Mark
    from carpeos_adapters.home.doctor.check import Check
    from carpeos_adapters.hosts.host import Moment
    from carpeos_adapters.hosts.payload import Payload
    from carpeos_adapters.hosts.setup.survey import Wiring
    from carpeos_adapters.transcripts.records import Format

TRANSCRIPT_NAME = "updates.jsonl"
_RULE_FILES = ("AGENTS.md", "AGENT.md", "Agents.md", "CLAUDE.md", "CLAUDE.local.md", "Claude.md")


class Grok(Host):
    name, title, programs = "grok", "Grok Build", ("grok",)
    tested_with = "1.0.41"
    resumes_with = ("grok", "--resume")
    variables = ("GROK_HOOK_EVENT", "GROK_HOME")
    events = {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "Stop": "reply",
        "PreToolUse": "before_tool",
        "PostToolUse": "after_tool",
        "PostCompact": "compact",
        "SessionEnd": "close",
    }
    borrows_hooks, takes_context = True, False
    longest_refusal = 256
    parent_pattern = rb'"eventId": ?"([\w-]{36})-'
    tools = {"run_terminal_command": "shell"}
    other_tools = {"monitor": "shell", "search_replace": "edit", "read_file": "read"}
    path_arguments = ("file_path", "target_file", "path")
    folder_variable, hooks_name, mcp_name = "GROK_HOME", "hooks/carpeos.json", "config.toml"

    def sent(self, payload: Payload) -> bool:
        """It alone dates its events and names them in snake case, or names a workspace's root."""
        is_its_style = (payload.label("hook_event_name") or "").islower() or payload.has("workspace_root")
        return "GROK_HOOK_EVENT" in payload.environment or (
            is_its_style and payload.has("timestamp") and not payload.has("generation_id")
        )

    def transcript_of(self, payload: Payload) -> str:
        """A session's first prompt names none."""
        if payload.transcript:
            return payload.transcript
        folder = session_folder(os.path.join(self.folder_at(payload), "sessions"), payload.session)
        return folder and os.path.join(folder, TRANSCRIPT_NAME)

    def mark_of(self, payload: Payload) -> Mark | None:
        transcript = self.transcript_of(payload)
        if "-completed-" in (payload.turn_id or ""):
            return "host"
        if transcript and Launches(os.path.dirname(transcript)).was_headless(payload.received_at):
            return "script"
        # The transcript gets the prompt's line only after the hooks have run. Grok's own commands open with a heading.
        shown = (line.child("params").child("update") for line in lines_holding(transcript, '"displayText"'))
        is_expanded = any(each.texts("content") == [payload.prompt] != [typed_in(each)] for each in shown)
        return "template" if is_expanded or payload.prompt.startswith("# /") else None

    @property
    def matchers(self) -> Mapping[Moment, str]:
        """None before a call, so that the brief comes with the first, whichever tool that is."""
        return {"after_tool": super().matchers["after_tool"]}

    def output_of(self, payload: Payload) -> str:
        return output_in(payload.child("tool_result"))

    def has_failed(self, payload: Payload) -> bool:
        return bool(payload.child("tool_result").get("exit_code"))

    def edits_in(self, line: Fields) -> Iterable[tuple[str, list[str]]]:
        from carpeos_adapters.hosts.edits import added_by_replacement

        applied = line.child("params").child("update").child("rawOutput").child("EditsApplied")
        yield applied.label("absolute_path") or "", added_by_replacement(applied)

    def history(self) -> list[Path]:
        return [self.folder / "sessions"]

    def formats(self) -> Sequence[Format]:
        from carpeos_adapters.hosts.grok.history import UPDATES

        return (UPDATES,)

    def transcripts(self) -> Iterable[tuple[str, Path]]:
        return ((path.parent.name, path) for path in self.folder.glob(f"sessions/*/*/{TRANSCRIPT_NAME}"))

    def loads(self, includes: Mapping[str, Sequence[str]], folder: str | None) -> set[str]:
        """Those from the root down to the session's folder, if the person trusts it. It does not follow `@`."""
        if not self._trusts(os.getcwd()):
            return set()
        own = named((each for each in includes if not os.path.isabs(each)), *_RULE_FILES)
        in_folders = {each for each in includes if each.startswith((".grok/rules/", ".claude/rules/"))}
        return above(own, folder) | (own & {".claude/CLAUDE.md"}) | in_folders

    def _trusts(self, folder: str) -> bool:
        import tomllib

        try:
            decided = tomllib.loads((self.folder / "trusted_folders.toml").read_text("utf-8"))["folders"].items()
        except (OSError, ValueError, KeyError, AttributeError):
            return False
        return any(Fields(each).flag("trusted") for path, each in decided if f"{folder}/".startswith(f"{path}/"))

    def settings_files(self, project: Path) -> list[Path]:
        folders = (project / "/etc/grok", self.folder)
        return [folder / name for folder in folders for name in ("requirements.toml", "managed_config.toml")]

    def switches(self, settings: Fields) -> Mapping[str, bool | None]:
        """No file can undo it once another has set it."""
        return {"allow_managed_hooks_only": settings.flag("allow_managed_hooks_only") or None}

    def checks(self, wiring: Wiring) -> Iterator[Check]:
        from carpeos_adapters.home.doctor.check import Check

        listed = self.folder / "disabled-hooks"
        if b"global/carpeos:" in (read_or_none(str(listed)) or b""):
            message = f"{listed} switches some of ours off. Switch them on again with `/hooks` in Grok Build."
            yield Check(f"{self.title} switches", "warning", message, "grok")


class Launches:
    """How a session's client was started: the first time, and the latest, since a session may be resumed either way."""

    def __init__(self, folder: str) -> None:
        self.summary = Fields(parsed_file(os.path.join(folder, "summary.json")))
        self._latest = Fields(parsed_file(os.path.join(folder, "prompt_context.json")))

    def was_headless(self, seconds: float, *, is_first_prompt: bool = False) -> bool:
        first, latest = self.summary.kind("session_kind") == "headless", self._latest.get("is_non_interactive")
        if latest in (first, None) or is_first_prompt:
            return first
        if not (began_at := seconds_of(self._latest.get("build_timestamp_utc"))):
            return first
        # Between the two nothing tells, and a person's words must not be taken from them on a guess.
        return latest is True and seconds >= began_at


def session_folder(sessions: str, session: str) -> str:
    """Empty if it has none. Sessions are grouped in a folder for each working directory."""
    groups = os.listdir(sessions) if session and os.path.isdir(sessions) else ()
    return next(filter(os.path.isdir, (os.path.join(sessions, group, session) for group in groups)), "")


def typed_in(chunk: Fields) -> str:
    """What the person saw of a prompt's part, which for a command is not what the model got."""
    return "".join(chunk.child("content").child("_meta").texts("displayText") or chunk.texts("content"))


def output_in(result: Fields) -> str:
    """A command's, without the line that Grok puts first."""
    output = result.text("output_for_prompt")
    return output.partition("\n")[2] if output.startswith("exit: ") else output
