"""OpenCode's database. A session has messages, a message has parts, and a subagent has a session of its own."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from carpeos.domain.tool_record import ToolRecord
from carpeos.domain.turn import Mark, Place, Turn
from carpeos_adapters.hosts.edits import added_by_patch, added_by_replacement
from carpeos_adapters.hosts.extension.history import Prompts, templates_among
from carpeos_adapters.hosts.opencode import OpenCode
from carpeos_adapters.hosts.tool_call import files_in_patch
from carpeos_adapters.transcripts.database import Database, database_format
from carpeos_adapters.transcripts.fields import Fields, embedded, objects_in, parsed, texts_in
from carpeos_adapters.transcripts.lines import Problem
from carpeos_adapters.transcripts.session import Session, derived_id, rewound
from carpeos_adapters.transcripts.times import time_or_none
from carpeos_adapters.transcripts.tool_calls import Commands, edit_of, place_of, plan_of

_TABLES = ("session", "message", "part")
_LATEST_PROMPTS = 5
_BUILT_IN_TEMPLATES = (
    "Create or update `AGENTS.md` for this repository.$1The goal is a compact instruction file",
    "Please analyze this codebase and create an AGENTS.md file containing:",
    "You are a code reviewer. Your job is to review code changes and provide actionable feedback.",
)
_BEFORE_REASON = "The user rejected permission to use this specific tool call with the following feedback:"
_BEFORE_A_TYPED_COMMAND = "The following tool was executed by the user"
_STOPPED = "<shell_metadata>\nUser aborted the command"


class _Message(NamedTuple):
    id: str
    fields: Fields
    is_a_subagents: bool


def _read(database: Database) -> Iterator[Turn | Problem]:
    prompts = Prompts(_templates_in)
    for (session,) in database.rows("SELECT id FROM session WHERE parent_id IS NULL ORDER BY time_created, id"):
        yield from _Conversation(database, session, prompts).read()


def latest_turns(paths: Iterable[Path], session: str) -> list[Turn]:
    """The last few exchanges of one session. None from a database that cannot be read now: `import` finds them."""
    for path in paths:
        with suppress(OSError), closing(Database(path, _TABLES)) as database:
            if database.rows("SELECT id FROM session WHERE id = ?", session):
                read = _Conversation(database, session, Prompts(_templates_in)).read(_LATEST_PROMPTS)
                return [each for each in read if isinstance(each, Turn)]
    return []


def edits_between(paths: Iterable[Path], session: str, start: float, end: float) -> Iterator[tuple[str, list[str]]]:
    query = "SELECT data FROM part WHERE session_id = ? AND time_updated >= ? AND time_created <= ? ORDER BY id"
    for path in paths:
        with suppress(OSError), closing(Database(path, _TABLES)) as database:
            rows = [
                row
                for each in _family_of(database, session)
                for row in database.rows(query, each, start * 1e3, end * 1e3)
            ]
            for state in (embedded(data).child("state") for (data,) in rows):
                if state.kind("status") == "completed":
                    given = state.child("input")
                    yield given.label("filePath") or "", added_by_replacement(given)
                    yield from added_by_patch(given.text("patchText"))


class _Conversation:
    """A session together with those of its subagents, so that what holds for the one holds for them too."""

    def __init__(self, database: Database, session: str, prompts: Prompts) -> None:
        self._database, self._id, self._prompts, self._commands = database, session, prompts, Commands()
        [(folder, permission, revert)] = database.rows(
            "SELECT directory, permission, revert FROM session WHERE id = ?", session
        )
        self._session = Session(provider=OpenCode.name, id=session, place=Place(path=str(folder)) if folder else None)
        self._undone_from = embedded(revert).label("messageID")
        rules = objects_in(parsed(str(permission)))
        # `opencode run` forbids the agent to ask questions, since nobody is there.
        self._is_scripted = any(
            (each.kind("permission"), each.kind("action")) == ("question", "deny") for each in rules
        )

    def read(self, last_prompts: int | None = None) -> Iterator[Turn | Problem]:
        messages = self._messages()
        starts = [number for number, each in enumerate(messages) if _is_a_prompt(each) and not each.is_a_subagents]
        first = starts[-last_prompts] if last_prompts and len(starts) > last_prompts else 0
        typed_commands = set()
        undone = next((number for number, each in enumerate(messages) if each.id == self._undone_from), len(messages))
        # A session can be continued in another folder. Only a reply says where it was, and it names its prompt.
        folders = {
            an_id: folder
            for each in messages
            if (folder := each.fields.child("path").label("cwd"))
            for an_id in (each.id, each.fields.label("parentID"))
        }
        for number, message in enumerate(messages[first:], first):
            if message.id in folders:
                self._session.place = Place(path=folders[message.id])
            rows = self._database.rows("SELECT data FROM part WHERE message_id = ? ORDER BY id", message.id)
            parts = [embedded(data) for (data,) in rows]
            if not (message.fields and all(parts)):
                yield Problem(0, f"the message {message.id} is not valid JSON")
            elif parts and parts[0].flag("synthetic") and parts[0].texts("text") == [_BEFORE_A_TYPED_COMMAND]:
                typed_commands.add(message.id)
            elif message.fields.label("parentID") not in typed_commands:
                turns = self._prompt(message, parts) if _is_a_prompt(message) else self._reply(message, parts)
                yield from map(rewound, turns) if number >= undone else turns

    def _messages(self) -> list[_Message]:
        query = "SELECT time_created, id, session_id, data FROM message WHERE session_id = ?"
        rows = [row for each in _family_of(self._database, self._id) for row in self._database.rows(query, each)]
        rows.sort(key=lambda row: (row[0] if isinstance(row[0], int) else 0, str(row[1])))
        return [_Message(an_id, embedded(data), session != self._id) for _, an_id, session, data in rows]

    def _prompt(self, message: _Message, parts: list[Fields]) -> list[Turn]:
        (time, origin), session = _time_and_origin(message), self._session
        texts = [part for part in parts if part.kind("type") == "text" and not part.flag("ignored")]
        typed, added = (
            "\n".join(text for part in texts if part.flag("synthetic") == is_added for text in part.texts("text"))
            for is_added in (False, True)
        )
        note = next(filter(None, (part.child("metadata").child("carpeos") for part in parts)), Fields())
        time = time_or_none(note.get("time")) or time
        mark: Mark | None = "host"
        if (typed or note) and not message.is_a_subagents:
            mark = self._prompts.begin(session, self._id, origin, note, typed)
            mark = "script" if self._is_scripted and not note else mark
        has_files = any(part.kind("type") == "file" for part in parts)
        turns = session.says("human", [typed], time, origin, mark=mark)
        return turns + session.says("human", [added], time, origin, mark="file" if has_files else "host")

    def _reply(self, message: _Message, parts: list[Fields]) -> list[Turn]:
        """A summary repeats the conversation, and whatever was injected into it."""
        if message.fields.flag("summary"):
            return []
        time, origin = _time_and_origin(message)
        texts = [part for part in parts if part.kind("type") == "text" and not part.flag("synthetic", "ignored")]
        turns = self._session.says("assistant", [text for part in texts for text in part.texts("text")], time, origin)
        for call in (part for part in parts if part.kind("type") == "tool"):
            state, call_origin = call.child("state"), derived_id(origin, call.label("callID") or "")
            ended = time_or_none(state.child("time").get("end")) or time
            if record := self._record_of(call.label("tool") or "", state):
                place = place_of(state.child("input").label("workdir"), self._session.place)
                turns += self._session.uses(record, ended, call_origin, place)
            else:
                turns += self._said_to_a_tool(call.label("tool") or "", state, ended, call_origin)
        return turns

    def _record_of(self, tool: str, state: Fields) -> ToolRecord | None:
        """A call that was refused has the status `error`. A command that failed is `completed`."""
        given, kind, output = state.child("input"), OpenCode.tools.get(tool), state.text("output")
        if state.kind("status") != "completed":
            return None
        if kind == "shell" and _STOPPED not in output:
            return self._commands.ran(given.text("command"), output, state.child("metadata").integer("exit"))
        if kind in ("edit", "patch"):
            return edit_of([*given.texts("filePath"), *files_in_patch(given.text("patchText"))], self._session.place)
        return plan_of(given.children("todos")) if tool == "todowrite" else None

    def _said_to_a_tool(self, tool: str, state: Fields, time: datetime | None, origin: str) -> list[Turn]:
        """The person's answers to questions, and their reason for turning a step down. Neither reaches a hook."""
        error = state.text("error").removeprefix("Error: ")
        if error.startswith(_BEFORE_REASON) and tool in OpenCode.tools:
            return self._session.says("human", [error.removeprefix(_BEFORE_REASON)], time, origin)
        answers, turns = state.child("metadata").get("answers"), []
        if tool == "question" and isinstance(answers, list):
            for asked, answer in zip(state.child("input").children("questions"), answers, strict=False):
                turns += self._session.answers(asked, texts_in(answer), time, origin)
        return turns


def _family_of(database: Database, session: str) -> Sequence[str]:
    family = [session]
    for member in family:
        children = database.rows("SELECT id FROM session WHERE parent_id = ?", member)
        family += [child for (child,) in children if child not in family]
    return family


def _is_a_prompt(message: _Message) -> bool:
    return message.fields.kind("role") == "user"


def _time_and_origin(message: _Message) -> tuple[datetime | None, str]:
    """A fork gives its copies new ids, and keeps their times."""
    created = message.fields.child("time").label("created")
    return time_or_none(created), derived_id(OpenCode.name, created or message.id)


def _templates_in(project: Path) -> Iterable[str]:
    folders = (OpenCode().folder, *(each / ".opencode" for each in (project, *project.parents)))
    files = (path for folder in folders for name in ("command", "commands") for path in (folder / name).rglob("*.md"))
    return [*_BUILT_IN_TEMPLATES, *templates_among(files)]


DATABASE = database_format(OpenCode.name, _TABLES, _read)
