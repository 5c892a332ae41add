"""Antigravity's transcripts, in `brain/ID/.system_generated/logs`. Each line is a step of the conversation."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

import attrs

from carpeos.domain.tool_record import ToolRecord
from carpeos.domain.turn import Turn
from carpeos_adapters.hosts.antigravity import Antigravity
from carpeos_adapters.hosts.antigravity.conversations import LOGS, Conversation
from carpeos_adapters.transcripts.chats import clock_from, taken_back, used
from carpeos_adapters.transcripts.fields import Fields, label_of, objects_in, parsed
from carpeos_adapters.transcripts.lines import Line, Problem
from carpeos_adapters.transcripts.records import Format, feed
from carpeos_adapters.transcripts.session import Session
from carpeos_adapters.transcripts.speech import without_blocks
from carpeos_adapters.transcripts.times import time_or_none
from carpeos_adapters.transcripts.tool_calls import Commands, edit_of
from carpeos_adapters.transcripts.workspaces import path_of, window_of

_FILES = ("transcript_full.jsonl", "transcript.jsonl")
"""The second cuts long steps short. `chunks` has both again, in pieces."""
_REQUEST = r"(?ms)^<USER_REQUEST>(.*?)(?:</USER_REQUEST>|\Z)"
_CONTEXT = "[A-Z]+_[A-Z_]+"
_EXITED = r"(?s)The command (?:completed successfully|(?:failed with exit code:|exited with code) (-?\d{1,10}))\.?(.*)"
_EDITORS = ("writetofile", "replacefilecontent", "multireplacefilecontent")


def places() -> list[Path]:
    logs = (Path.home() / ".gemini").glob(f"antigravity*/brain/*/{LOGS}")
    return sorted(filter(None, map(_file_in, logs)))


def _file_in(logs: Path) -> Path | None:
    return next((logs / name for name in _FILES if (logs / name).is_file()), None)


def _file_for(path: Path) -> Path | None:
    logs = next((folder for folder in path.parents[:3] if folder.match(LOGS)), None)
    return _file_in(logs) if logs and path.suffix == ".jsonl" else None


def _is_a_step(record: Fields) -> bool:
    return record.kind("source") == "userexplicit" or (record.has("step_index") and record.has("source"))


def _read(lines: Iterable[Line], path: Path) -> Iterator[Turn | Problem]:
    is_in_place = path.match(f"brain/*/{LOGS}/*")
    conversation_id = label_of(path.parents[2].name) if is_in_place else None
    conversation = Conversation(path.parents[4], conversation_id) if conversation_id else None
    if conversation and conversation.is_a_subagents:
        return
    steps = _Steps(Session(provider=Antigravity.name, id=conversation_id, clock=clock_from(path)))
    yield from feed(lines, steps.add)
    prompts = [turn for turn in steps.turns if turn.speaker == "human"]
    place = window_of(conversation.folders(prompts) if conversation else [], steps.session_id)
    is_scripted = conversation and conversation.is_scripted(prompts)
    for turn in (*steps.turns, *taken_back(steps.rewound, steps.turns)):
        mark = "script" if is_scripted and turn.speaker == "human" else turn.mark
        yield attrs.evolve(turn, place=place, mark=mark)


class _Steps:
    def __init__(self, session: Session) -> None:
        self.turns: list[Turn] = []
        self.rewound: list[Turn] = []
        self._session, self._commands = session, Commands()
        self._starts: dict[int, int] = {}
        """For the index of each prompt's step, how many turns came before it."""
        self._calls: list[Fields] = []
        """The last reply's. No id joins them to their results, which are the next steps."""

    @property
    def session_id(self) -> str:
        return self._session.id or ""

    def add(self, step: Fields) -> None:
        source, kind, at = step.kind("source"), step.kind("type"), time_or_none(step.get("created_at"))
        text, index = step.text("content"), step.integer("step_index")
        # A file that the person opens and a command that they run have their source too, and another type.
        if source == "userexplicit" and kind in ("", "userinput"):
            self._prompt(text, index, at)
        elif source == "model" and kind in ("", "plannerresponse"):
            self.turns += self._session.says("assistant", [text], at)
            self._calls = step.children("tool_calls")
        elif self._calls and (source == "model" or kind == "errormessage"):
            call = self._calls.pop(0)
            if source == "model" and step.kind("status") == "done":
                self._answers(call, text, at)
                self.turns += used(self._session, self._record_of(call, text), at, f"{index} {at}")

    def _prompt(self, text: str, index: int | None, at: datetime | None) -> None:
        if index is not None:
            # After a rewind the steps are numbered again from there.
            kept = min((count for each, count in self._starts.items() if each >= index), default=len(self.turns))
            self.rewound += self.turns[kept:]
            del self.turns[kept:]
            self._starts = {each: count for each, count in self._starts.items() if each < index} | {index: kept}
            self._session.turn_id = f"{index}@{at.timestamp():.0f}" if at else str(index)
        request = re.search(_REQUEST, text)
        typed = without_blocks(request[1], "ADDITIONAL_METADATA|USER_SETTINGS_CHANGE") if request else None
        self.turns += self._session.says("human", [without_blocks(text, _CONTEXT) if typed is None else typed], at)
        self._calls = []

    def _answers(self, call: Fields, result: str, at: datetime | None) -> None:
        if call.kind("name") != "askquestion" or not re.match(r"(?:\w+ At: .*\n)*\s*A1:", result):
            return
        forms = objects_in(_argument(call, "questions"))
        for form, answer in zip(forms, re.split(r"(?m)^A\d+: ?", result)[1:], strict=False):
            if not answer.startswith("User Skipped"):
                self.turns += self._session.answers(form, [answer.strip()], at)

    def _record_of(self, call: Fields, result: str) -> ToolRecord | None:
        if call.kind("name") == "runcommand" and (exited := re.search(_EXITED, result)):
            command = _argument(call, "CommandLine")
            output = exited[2].strip().removeprefix("Output:")
            return self._commands.ran(command, output, int(exited[1] or 0)) if isinstance(command, str) else None
        path = path_of(_argument(call, "TargetFile")) if call.kind("name") in _EDITORS else None
        # The agent's plans and notes are files in the conversation's own folder.
        return edit_of([path], None) if path and not (self._session.id and self._session.id in path) else None


def _argument(call: Fields, name: str) -> object:
    """`transcript.jsonl` has each as a string of JSON."""
    value = call.child("args").get(name)
    decoded = parsed(value) if isinstance(value, str) else None
    return decoded if isinstance(decoded, str | list) else value


TRANSCRIPT = Format("antigravity transcript", _read, _is_a_step, file_for=_file_for)
