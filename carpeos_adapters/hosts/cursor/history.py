"""Cursor's two stores: the editor's database, and the transcripts that both the CLI and the editor write."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path

from carpeos.domain.regexes import lazy_regex
from carpeos.domain.tool_record import Plan, ToolRecord
from carpeos.domain.turn import Mark, Turn
from carpeos.errors import InvalidInput
from carpeos_adapters.hosts.cursor import Cursor, is_cursors_own
from carpeos_adapters.hosts.cursor.cli import CliChat
from carpeos_adapters.hosts.cursor.editor import TABLE, Editor
from carpeos_adapters.hosts.cursor.projects import folder_of_project
from carpeos_adapters.transcripts.chats import clock_from, used
from carpeos_adapters.transcripts.database import Database, database_format
from carpeos_adapters.transcripts.fields import Fields, label_of
from carpeos_adapters.transcripts.lines import Line, Problem
from carpeos_adapters.transcripts.records import Format, Record, records_of
from carpeos_adapters.transcripts.session import Session
from carpeos_adapters.transcripts.speech import without_blocks
from carpeos_adapters.transcripts.times import parse_time
from carpeos_adapters.transcripts.tool_calls import edit_of, step_of
from carpeos_adapters.transcripts.workspaces import user_folders, window_of

_TRANSCRIPTS = "agent-transcripts"
_TIMESTAMP = lazy_regex(r"<timestamp>(?:\w+day, )?([^<>()]{8,40}) \(UTC(?:([+-])(\d\d?)(?::?(\d\d))?)?\)</timestamp>")
_CONTEXT = r"rules|(?!user_query)[a-z]+_[a-z_]+"
_REASONING = "[REDACTED]"
_EDITORS = ("write", "strreplace", "edit", "multiedit", "delete", "editnotebook")


def places(folder: Path) -> list[Path]:
    moved = (os.environ.get(name) for name in ("CURSOR_DATA_DIR", "CURSOR_CONFIG_DIR"))
    roots = dict.fromkeys([folder, *map(Path, filter(None, moved))])
    return [*_databases(), *(each for root in roots for each in sorted(root.glob(f"projects/*/{_TRANSCRIPTS}")))]


def _databases() -> list[Path]:
    return [folder / "globalStorage" / "state.vscdb" for folder in user_folders("Cursor")]


def _is_of_a_transcript(record: Fields) -> bool:
    return len(record) == 2 and record.has("role") and bool(record.child("message").children("content"))


def _transcript_for(path: Path) -> Path | None:
    return path if path.suffix == ".jsonl" and _TRANSCRIPTS in path.parts[-4:] else None


def _read_transcript(lines: Iterable[Line], path: Path) -> Iterator[Turn | Problem]:
    if path.parent.name == "subagents":
        return
    session_id = label_of(path.stem) or "transcript"
    if (from_the_editor := _in_the_editor(session_id)) is not None:
        yield from from_the_editor
        return
    project = next((each.parent for each in path.parents if each.name == _TRANSCRIPTS), None)
    chat = CliChat(project.parent.parent if project else Cursor().folder, session_id)
    place = window_of([chat.folder or (folder_of_project(project) if project else None)], session_id)
    mark: Mark | None = "script" if chat.is_scripted else None
    session = Session(provider=Cursor.name, id=session_id, place=place, clock=clock_from(path))
    for record in records_of(lines):
        yield from _turns_in(record, session, mark) if isinstance(record, Record) else [record]


def _in_the_editor(chat_id: str) -> list[Turn | Problem] | None:
    """The editor's version of a chat stands for its transcript, which lacks times, outcomes and rewinds."""
    for path in _databases():
        with suppress(OSError), closing(Database(path, [TABLE])) as database:
            if (editor := Editor(database)).has(chat_id):
                return list(editor.read_chat(chat_id))
    return None


def _turns_in(record: Record, session: Session, mark: Mark | None) -> Iterator[Turn]:
    role, message = record.fields.kind("role"), record.fields.child("message")
    text = "\n".join(message.texts("content"))
    if role == "user":
        # The context goes first, since an attached file may quote the tags that are looked for.
        before, opening, query = without_blocks(text, _CONTEXT).partition("<user_query>")
        typed = query.rsplit("</user_query>", 1)[0] if opening else without_blocks(before, "timestamp")
        is_notice = "<system_notification>" in text.partition("<user_query>")[0]
        mark = "host" if is_notice or is_cursors_own(typed) else mark
        yield from session.says("human", [typed], _time_in(before), mark=mark)
    elif role == "assistant":
        yield from session.says("assistant", [text.strip().removesuffix(_REASONING)])
        for number, call in enumerate(message.children("content")):
            yield from used(session, _record_of(call, session), None, f"{record.line}.{number}")


def _time_in(context: str) -> datetime | None:
    """Newer versions tell the model the time, to the minute: `Monday, Mar 2, 2026, 6:14 PM (UTC+9)`."""
    for local, sign, hours, minutes in _TIMESTAMP.findall(context)[-1:]:
        offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
        with suppress(ValueError, InvalidInput):
            return parse_time(local, zone=timezone(-offset if sign == "-" else offset))
    return None


def _record_of(call: Fields, session: Session) -> ToolRecord | None:
    """A transcript has no results. So commands, whose outcome is their point, get no record."""
    tool, given = call.kind("name"), call.child("input")
    if tool in _EDITORS:
        return edit_of(given.texts("path", "file_path", "target_notebook"), session.place)
    if tool == "todowrite" and (todos := given.children("todos")):
        return Plan(tuple(step_of(each, each.label("id") or "") for each in todos), is_whole=not given.flag("merge"))
    return None


DATABASE = database_format("cursor editor", [TABLE], lambda each: Editor(each).read())._replace(has_own_ids=True)
TRANSCRIPT = Format(
    "cursor transcript",
    _read_transcript,
    _is_of_a_transcript,
    file_for=_transcript_for,
    has_own_ids=True,
    time_step=timedelta(minutes=1),
)
