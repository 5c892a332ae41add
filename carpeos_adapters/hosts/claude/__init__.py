"""Claude Code."""
# ruff: noqa: RUF012 (`Host` declares its mappings read-only)

from __future__ import annotations

import os

from carpeos_adapters.hosts.host import Host, above, named, with_included
from carpeos_adapters.transcripts.fields import Fields, lines_holding, parsed_file, plain, seconds_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from pathlib import Path

    from carpeos.domain.turn import Mark
    from carpeos_adapters.hosts.payload import Payload
    from carpeos_adapters.transcripts.records import Format

PLUGINS_ONLY = "strictPluginOnlyCustomization"
"""The setting under which only a plugin's hooks run."""
_MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode")
# The editors and the desktop app are built on the SDK, and a person types into them.
_APPS = ("claudevscode", "claudedesktop", "claudejetbrains", "remote", "localagent")
_SCRIPTS = ("sdk", "claudecodegithubaction", "mcp")
_READS_AGENTS_MD = (2, 1, 358)  # The oldest release that was seen to.
_SCHEDULING_TOOLS = ("CronCreate", "ScheduleWakeup")
_HOOK_DELAY_SECONDS = 10


class Claude(Host):
    name, title, programs = "claude", "Claude Code", ("claude",)
    tested_with = "2.1.358"
    rule_files = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
    project_variable = "CLAUDE_PROJECT_DIR"
    resumes_with = ("claude", "--resume")
    variables = ("CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID")
    events = {**Host.events, "PreCompact": "close", "SessionEnd": "close"}
    tools = {**Host.tools, "PowerShell": "shell"} if os.name == "nt" else Host.tools
    interjections = (b'"queued_command"', b"the user said:", b'"AskUserQuestion"')
    parent_pattern = rb'"forkedFrom": ?\{"sessionId": ?"([\w-]+)"'
    lends_its_hooks = has_git_bash = True
    folder_variable = "CLAUDE_CONFIG_DIR"
    tool_permission = "mcp__carpeos"
    server_keys = {"type": "stdio"}

    def sent(self, payload: Payload) -> bool:
        """A host that it has started inherits the variable, but has a session and a transcript of its own."""
        folder, _, name = payload.transcript.replace("\\", "/").rpartition("/")
        is_its_file = "/.claude/projects/" in folder and name == f"{payload.session}.jsonl"
        is_its_session = bool(payload.session) and payload.environment.get("CLAUDE_CODE_SESSION_ID") == payload.session
        return is_its_session or (is_its_file and not payload.has("timestamp", "cursor_version", "generation_id"))

    def mark_of(self, payload: Payload) -> Mark | None:
        """The transcript knows best, but gets the prompt's line only after the hooks have run."""
        for line in lines_holding(payload.transcript, payload.turn_id) if payload.turn_id else ():
            if line.label("promptId") == payload.turn_id and line.has("promptSource", "turnOrigin"):
                return mark_of_line(line)
        attended, entrypoint, _ = (plain(payload.environment.get(name, "")) for name in self.variables)
        is_unattended = attended == "0" or (not attended and entrypoint.startswith(_SCRIPTS))
        if not entrypoint.startswith(_APPS) and (is_unattended or payload.kind("source") == "sdk"):
            return "script"
        if payload.kind("source").endswith("wakeup") or _was_scheduled(payload):
            return "scheduled"
        return "host" if payload.kind("source") in ("system", "pollevent") else None

    def parents_of(self, payload: Payload) -> set[str]:
        """With `--fork-session` there is no transcript yet. The payload only says when the parent last replied."""
        named, ago = super().parents_of(payload), payload.get("seconds_since_last_response")
        if named or payload.kind("source") != "fork" or not isinstance(ago, int | float):
            return named
        latest = payload.received_at - ago + 1
        return {an_id for an_id, path in self.transcripts() if _replied(path, latest - _HOOK_DELAY_SECONDS, latest)}

    def session_of_server(self) -> str | None:
        """In an MCP server, the session that it serves now. Its variable has the first, even after `/clear`."""
        if not (first := os.environ.get("CLAUDE_CODE_SESSION_ID")):
            return None
        # Each running client notes its session here. A launcher may stand between it and us, so its socket counts too.
        socket = os.environ.get("CLAUDE_CODE_MESSAGING_SOCKET", "")
        for client in (Fields(parsed_file(str(path))) for path in self.folder.glob("sessions/*.json")):
            if client.get("pid") == os.getppid() or client.get("messagingSocketPath") == socket:
                return client.label("sessionId") or first
        return first

    def edits_in(self, line: Fields) -> Iterable[tuple[str, list[str]]]:
        from carpeos_adapters.hosts.edits import added_by_replacement

        for given in (call.child("input") for call in line.child("message").children("content")):
            for edit in given.children("edits") or [given]:
                yield given.label("file_path") or "", added_by_replacement(edit)

    @property
    def mcp_file(self) -> Path:
        return (self.folder if os.environ.get(self.folder_variable) else self.folder.parent) / ".claude.json"

    def history(self) -> list[Path]:
        return [self.folder / "projects", self.folder / "history.jsonl"]

    def formats(self) -> Sequence[Format]:
        from carpeos_adapters.hosts.claude.history import PROMPT_LIST, TRANSCRIPT

        return TRANSCRIPT, PROMPT_LIST

    def transcripts(self) -> Iterable[tuple[str, Path]]:
        return ((path.stem, path) for path in self.folder.glob("projects/*/*.jsonl"))

    def loads(self, includes: Mapping[str, Sequence[str]], folder: str | None) -> set[str]:
        """A nested file loads when the work reaches it. An included one must lie in the session's folder."""
        reached = [each for each in includes if "/.claude/" in each or not os.path.isabs(each)]
        own = named(reached, "CLAUDE.md", "CLAUDE.local.md")
        in_use = above((each.replace(".claude/", "") for each in own), folder)
        release = os.environ.get("AI_AGENT", "").removeprefix("claude-code_").partition("_")[0].split("-")
        if not in_use and all(map(str.isdecimal, release)) and tuple(map(int, release)) >= _READS_AGENTS_MD:
            own |= above(named(includes, "AGENTS.md"), folder)
        inside = {each for each in with_included(own, includes) if each.startswith(f"{folder or ''}/".lstrip("/"))}
        return own | inside | {each for each in includes if ".claude/rules/" in each or self.is_notes(each)}

    def notes(self, project: str) -> list[Path]:
        return sorted((self.folder / "projects" / _dashed(project) / "memory").glob("*.md"))

    def is_notes(self, path: str) -> bool:
        folder, projects, _, memory, name = ["", "", "", "", *path.split("/")][-5:]
        is_its_folder = folder in (".claude", os.path.basename(os.environ.get(self.folder_variable, "/.").rstrip("/")))
        return is_its_folder and (projects, memory) == ("projects", "memory") and name.endswith(".md")

    def project_of_notes(self, path: Path) -> str | None:
        """The name of the folder above has lost its punctuation, but the transcripts in it have the path."""
        own = path.parents[1]
        lines = (line for each in own.glob("*.jsonl") for line in lines_holding(str(each), '"cwd"', at_start=True))
        return next((cwd for line in lines if _dashed(cwd := line.label("cwd") or "") == own.name), None)

    def settings_files(self, project: Path) -> list[Path]:
        managed = [
            path
            for folder in (project / each for each in _MANAGED_FOLDERS)
            for path in (*sorted(folder.glob("managed-settings.d/*.json"))[::-1], folder / "managed-settings.json")
        ]
        own = (project / ".claude" / name for name in ("settings.local.json", "settings.json"))
        return [self.folder / "remote-settings.json", *managed, *own, self.hooks_file]

    def switches(self, settings: Fields) -> Mapping[str, bool | None]:
        return {
            "disableAllHooks": settings.is_set_to(True, "disableAllHooks"),
            "allowManagedHooksOnly": settings.is_set_to(True, "allowManagedHooksOnly"),
            PLUGINS_ONLY: "hooks" in settings.texts(PLUGINS_ONLY) or settings.is_set_to(True, PLUGINS_ONLY),
            "env.CLAUDE_CODE_SIMPLE": settings.child("env").label("CLAUDE_CODE_SIMPLE") in ("1", "true") or None,
        }


def _dashed(folder: str) -> str:
    return "".join(each if each.isascii() and each.isalnum() else "-" for each in folder)


def _replied(transcript: Path, start: float, end: float) -> bool:
    """Whether the session's last reply came between those times."""
    if not transcript.is_file() or transcript.stat().st_mtime < start:
        return False
    replies = (line for line in lines_holding(str(transcript), '"assistant"') if line.kind("type") == "assistant")
    return start <= max((seconds_of(line.get("timestamp")) for line in replies), default=0) <= end


def mark_of_line(line: Fields) -> Mark | None:
    """Whose prompt a transcript's line holds. Older versions name only the session's entry point."""
    source, origin = line.kind("promptSource"), line.kind("turnOrigin") or line.child("origin").kind("kind")
    if any(word in origin for word in ("schedule", "loop", "cron")):
        return "scheduled"
    if source == "system" or line.flag("isMeta") or origin not in ("", "human", "user", "sdk"):
        return "host"
    if source == "typed" or origin in ("human", "user") or line.kind("entrypoint").startswith(_APPS):
        return None
    return "script" if "sdk" in (source, origin) or line.kind("entrypoint").startswith(_SCRIPTS) else None


def _was_scheduled(payload: Payload) -> bool:
    """Whether the model has lately scheduled these very words."""
    return any(
        call.label("name") == tool and call.child("input").texts("prompt") == [payload.prompt]
        for tool in _SCHEDULING_TOOLS
        for line in lines_holding(payload.transcript, f'"{tool}"', '"tool_use"')
        for call in line.child("message").children("content")
    )
