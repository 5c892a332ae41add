"""What CarpeOS needs to know of a host. The hooks import its module, so what is slow to load is imported on use."""

from __future__ import annotations

import os

from carpeos_adapters.storage.files import read_or_none
from carpeos_adapters.transcripts.fields import edge_of, plain

TYPE_CHECKING = False  # `typing` is slow to import.
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from pathlib import Path
    from typing import Literal

    from carpeos.domain.turn import Mark, Turn
    from carpeos_adapters.home.doctor.check import Check
    from carpeos_adapters.hosts.payload import Payload
    from carpeos_adapters.hosts.setup.survey import Wiring
    from carpeos_adapters.transcripts.fields import Fields
    from carpeos_adapters.transcripts.records import Format

    Moment = Literal["start", "prompt", "reply", "close", "compact", "before_tool", "after_tool", "subagent"]
    Tool = Literal["shell", "edit", "patch", "read"]

CAPTURE, RECALL = "capture-hook", "recall-hook"
_HOOKS_AT = {"prompt": (CAPTURE, RECALL), "reply": (CAPTURE,), "close": (CAPTURE,)}
"""At every other moment there is nothing to capture, and the recall hook runs alone."""


class Host:
    """The defaults follow Claude Code's hooks, which most hosts copy. They serve for a host without a module too."""

    name = "generic"
    title = "Any other host"
    tested_with = ""
    """The release of its real client that CarpeOS was run with, if any."""

    def __init__(self, name: str | None = None) -> None:
        self.name = name or self.name

    # Hooks

    events: Mapping[str, Moment] = {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "Stop": "reply",
        "SubagentStart": "subagent",
        "PreToolUse": "before_tool",
        "PostToolUse": "after_tool",
        "PostToolUseFailure": "after_tool",
    }
    """Those that setup installs a hook for, as the host spells them."""
    other_events: Mapping[str, Moment] = {"SessionEnd": "close", "PreCompact": "close"}
    """Understood where a person has wired them by hand."""
    variables: Sequence[str] = ()
    """Those of the hook's environment that the methods below read. They are kept with each capture."""
    lends_its_hooks = False
    """Other hosts may run the hooks in its file, so its name on a hook's command line is only a claim."""
    borrows_hooks = False
    """It runs the hooks in another host's file beside its own."""
    takes_context = True
    """Whether it does at a start and at a prompt. If not, it is given the brief with a session's first tool call."""
    shows_notices = True
    longest_refusal: int | None = None
    """The characters that it passes on of the reason for refusing a call, if it cuts that."""
    keeps_brief = True
    """Whether a resumed session still has what it was told when it started."""
    interjections: Sequence[bytes] | None = None
    """What its transcript holds where the person spoke within a turn, unseen by the hooks. With these known, routine
    turns wait for each other, so name them only for a host that also reports the end of a session."""
    shares_environment = False
    """Whether a hook may get the variables of another session than its own."""
    parent_pattern = b""
    """Finds in a fork's transcript the id of the session that it came from."""

    def event_of(self, payload: Payload) -> tuple[str, Moment | None]:
        """The event as the host spells it, and what it means."""
        known = {**Host.events, **Host.other_events, **self.events, **self.other_events}
        return next(((name, known[name]) for name in reversed(known) if name.lower() == payload.event), ("", None))

    def sent(self, payload: Payload) -> bool:
        """Whether a payload that came through another host's hook is from this one."""
        return False

    def is_aside(self, payload: Payload) -> bool:
        """Whether the event is outside the person's conversation, as a subagent's is, or a stop at shutdown."""
        is_shutdown = payload.event == "stop" and payload.kind("reason") not in ("", "endturn")
        return is_shutdown or payload.get("agent_id", "subagent_type") is not None

    def folder_at(self, payload: Payload) -> str:
        """Its `folder` as the hook saw it."""
        return self._folder(payload.environment.get(self.folder_variable))

    def transcript_of(self, payload: Payload) -> str:
        """The session's file, also where the payload does not name it. Empty if there is none."""
        return payload.transcript

    def parents_of(self, payload: Payload) -> set[str]:
        """At a session's start, those that it was forked from. If they are off the record, so is it."""
        # A fork of a fork names its last parent last.
        edges = b"\n".join(edge_of(self.transcript_of(payload), at_start=each) for each in (True, False))
        if not (self.parent_pattern and edges.strip()):
            return set()
        import re

        return {found.decode() for found in re.findall(self.parent_pattern, edges)}

    def await_transcript(self, payload: Payload) -> None:
        """For a host that writes a turn down only after the hook at its end has run. No hook calls this."""

    def prompt_of(self, payload: Payload) -> str:
        """The prompt, without what the host wraps around every prompt in some mode."""
        return payload.prompt

    def mark_of(self, payload: Payload) -> Mark | None:
        """Why the prompt is not the person's, if the host shows that. The recall hook asks too, so be quick."""
        return None

    def prompts(self, payload: Payload, turns: list[Turn]) -> list[Turn]:
        """A prompt's turns, for a host that can tell more about its parts than their text does."""
        return turns

    def compacted_at(self, payload: Payload) -> float:
        """When the session's history was last compacted, for a host that reports no new start after that."""
        return 0

    def is_answered_elsewhere(self, provider: str) -> bool:
        """Whether the recall hook in that host's file can keep silent, since this one also has ours in its own."""
        if provider == self.name or not self.borrows_hooks:
            return False
        return RECALL.encode() in (read_or_none(os.path.join(self._folder(), self.hooks_name)) or b"")

    def answer(self, event: str, context: str, notice: str) -> dict[str, object]:
        """What the recall hook prints: `context` for the model, and `notice` for the person. Either may be empty."""
        told = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}} if context else {}
        return {**told, "systemMessage": notice} if notice else {**told}

    def refusal(self, event: str, reason: str, notice: str) -> dict[str, object]:
        """What the recall hook prints to keep a tool call from running."""
        decision = {"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": decision, **self.answer(event, "", notice)}

    # Tool calls

    tools: Mapping[str, Tool] = {
        "Bash": "shell",
        "Edit": "edit",
        "MultiEdit": "edit",
        "Write": "edit",
        "NotebookEdit": "edit",
        "Read": "read",
    }
    """Those whose calls run the hook, as the host spells them. A `patch` tool takes the format of `apply_patch`."""
    other_tools: Mapping[str, Tool] = {"Shell": "shell", "Grep": "read", "apply_patch": "patch"}
    """Understood where a person has wired them by hand."""
    memory_tools = ""
    """Matches our MCP tools, if it does not tell the server the session. Off the record, the hook refuses them."""
    path_arguments: Sequence[str] = ("file_path", "notebook_path", "path")
    """Where a tool that edits or reads names its file."""
    folder_arguments: Sequence[str] = ("workdir",)
    """Where the shell tool names a folder to run in."""
    has_git_bash = False
    """Whether on Windows its usual shell tool runs Git Bash, and not PowerShell."""

    @property
    def matchers(self) -> Mapping[Moment, str]:
        """The tools that setup names at each moment. After a call only the shell's outcome matters."""
        shells = (name for name, kind in self.tools.items() if kind == "shell")
        return {"before_tool": "|".join(filter(None, [*self.tools, self.memory_tools])), "after_tool": "|".join(shells)}

    def tool_of(self, payload: Payload) -> Tool | None:
        known = {**Host.tools, **Host.other_tools, **self.tools, **self.other_tools}
        return {plain(name): kind for name, kind in known.items()}.get(payload.kind("tool_name"))

    def is_memory_tool(self, payload: Payload) -> bool:
        """Whether a call is of one of our MCP tools. Grok Build calls them through a tool of its own."""
        return "carpeosmemory" in payload.kind("tool_name") + payload.child("tool_input").kind("tool_name")

    def output_of(self, payload: Payload) -> str:
        """What a shell command printed."""
        response = payload.child("tool_response")
        return "\n".join(
            [*response.texts("stdout"), *response.texts("stderr")] or payload.texts("error", "tool_response")
        )

    def has_failed(self, payload: Payload) -> bool:
        """Whether the host says that a shell command failed."""
        return payload.event == "posttoolusefailure" and not payload.flag("is_interrupt")

    def edits_in(self, line: Fields) -> Iterable[tuple[str, list[str]]]:
        """Each file that a line of its transcript edits, with the lines that the edit adds. `edits.py` has helpers."""
        return ()

    # Configuration

    programs: Sequence[str] = ()
    usual_folder = ""
    """Where that is not `~/.NAME`."""
    folder_variable = ""
    """Moves the folder."""
    hooks_name = mcp_name = "settings.json"
    timeout = 10
    """In the host's own unit. Codex's trust covers it, so it must never change."""
    groups_handlers = True
    states_version = False
    """Whether its hooks' file has `"version": 1`."""
    allows_comments = allows_trailing_commas = False
    windows_keys: Mapping[str, object] = {}
    """For each hook on Windows, where the host would not run it in PowerShell or Git Bash by itself."""
    server_table = ""
    """The key of the MCP file's servers, where it is not the usual one for that kind of file."""
    server_environment = "env"
    """The key of the variables in our MCP entry."""
    server_defaults: Mapping[str, object] = {}
    """For our MCP entry when it is first written. The person may change them."""
    server_keys: Mapping[str, object] = {}
    """For our MCP entry, beside `command` and `args`."""
    project_variable = ""
    """Names the project's folder to an MCP server that is started somewhere else."""
    approval_keys: Mapping[str, object] = {}
    """For our MCP entry, if the person lets the agent use our tools without asking."""
    tool_permission: str | None = None
    """For `permissions.allow` in the hooks' file, in the same case."""
    server_settings: Mapping[str, object] = {}
    """For the top of the MCP file, unless the person has set them. They are taken out again by their value."""

    def server_command(self, program: str, arguments: list[str]) -> dict[str, object]:
        """How our MCP entry says what to start."""
        return {"command": program, "args": arguments}

    @property
    def folder(self) -> Path:
        from pathlib import Path

        return Path(self._folder()).absolute()

    def _folder(self, moved_to: str | None = None) -> str:
        moved_to = moved_to or os.environ.get(self.folder_variable)
        return os.path.expanduser(moved_to or self.usual_folder or f"~/.{self.name}")

    @property
    def hooks_file(self) -> Path:
        return self.folder / self.hooks_name

    @property
    def mcp_file(self) -> Path:
        return self.folder / self.mcp_name

    @property
    def hooks(self) -> dict[str, list[str]]:
        """The hooks to run at each event."""
        return {event: [*_HOOKS_AT.get(moment, [RECALL])] for event, moment in self.events.items()}

    @property
    def is_on_path(self) -> bool:
        import shutil

        return any(map(shutil.which, self.programs))

    @property
    def is_present(self) -> bool:
        return (self.folder.is_dir() and not self.mistaken_identity()) or self.is_on_path

    def mistaken_identity(self) -> str | None:
        """Says so, where the host's folder is only another program's."""
        return None

    # History

    def history(self) -> list[Path]:
        """The files and folders that `carpeos import` reads, whether or not they exist."""
        return []

    def formats(self) -> Sequence[Format]:
        return ()

    def transcripts(self) -> Iterable[tuple[str, Path]]:
        """The file of each session that the host still keeps, with the session's id."""
        return ()

    def latest_turns(self, payload: Payload) -> list[Turn] | None:
        """The end of the payload's session, for a host that keeps all its sessions in one database."""
        return None

    def edits_between(self, session: str, start: float, end: float) -> Iterable[tuple[str, list[str]]]:
        """For the same kind of host, in place of `edits_in`. The times are in epoch seconds."""
        return ()

    resumes_with: Sequence[str] = ()
    """The command that continues a session, up to the session's id."""

    def resume_command(self, session_id: str, folder: str) -> str | None:
        """A line for a POSIX shell. None where the host has no such command, or the id is not one of its own."""
        import re
        import shlex

        if not self.resumes_with or not re.fullmatch(r"\w[\w.-]*", session_id):
            return None
        resume = shlex.join([*self.resumes_with, session_id])
        return f"cd {shlex.quote(folder)} && {resume}" if os.path.isabs(folder) and folder.isprintable() else resume

    # Rule files

    rule_files: Sequence[str] = ()
    """Its usual ones, by their paths in a checkout. They are looked for even where git ignores them."""

    def loads(self, includes: Mapping[str, Sequence[str]], folder: str | None) -> set[str]:
        """Which of a checkout's rule files it reads by itself, in a session that starts in that folder of it.

        `includes` has each file, with those that it names with `@`. In doubt leave one out: it is then told twice.
        """
        return set()

    def notes(self, project: str) -> list[Path]:
        """The files in which its assistant keeps notes on the project in that folder."""
        return []

    def is_notes(self, path: str) -> bool:
        """Whether a path, with slashes, is of such a file."""
        return False

    def project_of_notes(self, path: Path) -> str | None:
        """The folder of the project that such a file is on, if that can be told."""
        return None

    # Checks

    def settings_files(self, project: Path) -> list[Path]:
        """Every file whose settings hold in that folder, the one that wins first."""
        return [self.hooks_file]

    def switches(self, settings: Fields) -> Mapping[str, bool | None]:
        """Each setting that can stop our hooks: true where this file stops them, and None where it does not say."""
        return {}

    def checks(self, wiring: Wiring) -> Iterator[Check]:
        """What doctor checks beyond the usual, once our hooks are installed."""
        yield from ()

    def step_after_setup(self, wiring: Wiring, *, is_rewritten: bool) -> tuple[str, str] | None:
        """What the person still has to do before the hooks run, and the command for it."""
        return None


def named(paths: Iterable[str], *names: str) -> set[str]:
    return {path for path in paths if path.rpartition("/")[2] in names}


def above(paths: Iterable[str], folder: str | None) -> set[str]:
    """Those that lie in that folder of the checkout, or in one that holds it."""
    return {path for path in paths if f"{folder or ''}/".lstrip("/").startswith(path[: path.rfind("/") + 1])}


def with_included(paths: set[str], includes: Mapping[str, Sequence[str]]) -> set[str]:
    more = paths.union(*(includes.get(path, ()) for path in paths))
    return paths if more == paths else with_included(more, includes)
