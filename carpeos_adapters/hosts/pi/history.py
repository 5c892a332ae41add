"""pi's session files. The entries form a tree, and the path to the last one is the conversation."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

import attrs

from carpeos.domain.regexes import lazy_regex
from carpeos.domain.tool_record import ToolRecord
from carpeos.domain.turn import Mark, Place, Turn
from carpeos_adapters.hosts.extension.history import Prompts, templates_among
from carpeos_adapters.hosts.pi import Pi
from carpeos_adapters.transcripts.fields import Fields
from carpeos_adapters.transcripts.lines import Line, Problem
from carpeos_adapters.transcripts.records import Format, feed
from carpeos_adapters.transcripts.session import Session, derived_id, rewound, turns_in
from carpeos_adapters.transcripts.times import time_or_none
from carpeos_adapters.transcripts.tool_calls import Commands, edit_of

# Any other error is of a command that was refused or stopped, and says nothing about it.
_FAILURE = lazy_regex(r"(.*)Command (?:exited with code (-?\d{1,10})|timed out after \S+ seconds)\s*", re.DOTALL)
_TOO_SOON_TO_TYPE = timedelta(seconds=1)


def _is_the_header(record: Fields) -> bool:
    return record.kind("type") == "session" and all(map(record.has, ("id", "cwd", "timestamp")))


def _read(lines: Iterable[Line], _path: Path) -> Iterator[Turn | Problem]:
    tree = _Tree()
    yield from feed(lines, tree.take)
    yield from tree.turns()


class _Tree:
    def __init__(self) -> None:
        self._session, self._id = Session(provider=Pi.name), ""
        self._prompts, self._commands = Prompts(_templates_in), Commands()
        self._note = Fields()
        self._calls: dict[str | None, Fields] = {}
        self._numbers: dict[str | None, int] = {}
        self._parents: list[int] = []
        """For each entry in the file's order, the number of the one it hangs from. A root has -1."""
        self._said: list[tuple[int, Turn]] = []
        self._ready_at: datetime | None = None
        self._is_attended = False
        """pi does not record a headless run. But there each prompt comes as soon as pi is ready for it."""

    def turns(self) -> Iterator[Turn]:
        kept, number = set(), len(self._parents) - 1
        while number >= 0:
            kept.add(number)
            number = self._parents[number]
        for number, turn in self._said:
            if turn.speaker == "human" and not (self._is_attended or turn.mark):
                turn = attrs.evolve(turn, mark="script")
            yield turn if number in kept else rewound(turn)

    def take(self, entry: Fields) -> None:
        self._follow_pace(entry)
        if _is_the_header(entry):
            self._session.id = self._id = entry.label("id") or ""
            self._session.place = Place(path=cwd) if (cwd := entry.label("cwd")) else None
            return
        number, is_a_root = len(self._parents), entry.has("parentId") and entry.get("parentId") is None
        # The first format had no tree, and a line that was lost takes nothing back.
        self._parents.append(-1 if is_a_root else self._numbers.get(entry.label("parentId") or "", number - 1))
        self._numbers[entry.label("id")] = number
        if entry.kind("type") == "custom" and entry.label("customType") == "carpeos":
            self._note = entry.child("data")
        elif entry.kind("type") == "message":
            self._said += [(number, turn) for turn in self._turns_in(entry)]

    def _follow_pace(self, entry: Fields) -> None:
        """Where our extension has left a note, the note tells who spoke."""
        role, time = entry.child("message").kind("role"), time_or_none(entry.get("timestamp"))
        if role == "user":
            is_at_once = time and self._ready_at and time - self._ready_at < _TOO_SOON_TO_TYPE
            self._is_attended |= bool(self._note) or not is_at_once
        elif role == "assistant" or entry.kind("type") in ("session", "modelchange", "thinkinglevelchange"):
            self._ready_at = time

    def _turns_in(self, entry: Fields) -> list[Turn]:
        message, session, time = entry.child("message"), self._session, time_or_none(entry.get("timestamp"))
        # An entry's id is short, and so may be another session's too.
        origin = derived_id(entry.label("id") or message.label("toolCallId") or "", entry.label("timestamp") or "")
        if message.kind("role") == "user":
            typed, attached = _typed_and_attached("\n".join(message.texts("content")))
            mark, self._note = self._prompts.begin(session, self._id, origin, self._note, typed), Fields()
            turns = session.says("human", [typed], time, origin, mark=mark)
            return turns + session.says("human", [attached], time, origin, mark="file")
        if message.kind("role") == "assistant":
            self._calls |= {call.label("id"): call.child("arguments") for call in message.children("content")}
            return session.says("assistant", message.texts("content"), time, origin)
        record = self._record_of(message) if message.kind("role") == "toolresult" else None
        return session.uses(record, time, origin)

    def _record_of(self, result: Fields) -> ToolRecord | None:
        given, tool = self._calls.pop(result.label("toolCallId"), Fields()), Pi.tools.get(result.kind("toolName"))
        if tool == "edit" and not result.flag("isError"):
            return edit_of((path.removeprefix("@") for path in given.texts("path")), self._session.place)
        # Extensions add their text in further blocks.
        command, output = given.text("command"), "".join(result.texts("content")[:1])
        if tool != "shell" or not command:
            return None
        if not result.flag("isError"):
            return self._commands.ran(command, output, 0)
        failure = _FAILURE.fullmatch(output)
        return (
            self._commands.ran(command, failure[1] if failure[2] else output, int(failure[2] or 1)) if failure else None
        )


def without_attached(turns: list[Turn], prompt: str, mark: Mark | None) -> list[Turn]:
    """A hook's turns for that prompt, as its entry in the file will give them."""
    typed, attached = _typed_and_attached(prompt)
    return turns_in(attrs.evolve(turns[0], mark=mark, message=None), [typed]) if turns and attached else turns


def _typed_and_attached(prompt: str) -> tuple[str, str]:
    """pi puts the text of a skill, or of the files on its command line, before what was typed."""
    if prompt.startswith('<skill name="') and "\n</skill>" in prompt:
        name, arguments = prompt.split('"', 2)[1], prompt.rpartition("\n</skill>")[2]
        return f"/skill:{name} {arguments.strip()}", ""
    files, closing, typed = prompt.rpartition("</file>\n")
    return (typed, files + closing) if prompt.startswith('<file name="') else (prompt, "")


def _templates_in(project: Path) -> Iterable[str]:
    return templates_among(path for folder in (Pi().folder, project / ".pi") for path in folder.glob("prompts/*.md"))


SESSION = Format(Pi.name, _read, _is_the_header)
