"""Grok Build's `updates.jsonl`: the stream of updates that its interface was sent, with messages in chunks."""

import os
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import attrs

from carpeos.domain.tool_record import ToolRecord
from carpeos.domain.turn import Mark, Place, Turn
from carpeos_adapters.hosts.grok import Grok, Launches, output_in, session_folder, typed_in
from carpeos_adapters.transcripts.fields import Fields
from carpeos_adapters.transcripts.lines import Line, Problem
from carpeos_adapters.transcripts.records import Format, feed
from carpeos_adapters.transcripts.session import Session, derived_id, rewound
from carpeos_adapters.transcripts.times import time_or_none
from carpeos_adapters.transcripts.tool_calls import Commands, edit_of, plan_of

_PROMPT, _REPLY = "usermessagechunk", "agentmessagechunk"
# Other updates, such as a hook's, may come between the chunks of one message.
_IN_TURN = (_PROMPT, _REPLY, "agentthoughtchunk", "toolcall", "toolcallupdate", "plan", "turncompleted", "rewindmarker")


def _is_an_update(record: Fields) -> bool:
    return record.child("params").child("update").has("sessionUpdate")


def _read(lines: Iterable[Line], path: Path) -> Iterator[Turn | Problem]:
    # Its task and its report are in its parent's file.
    if Launches(str(path.parent)).summary.kind("session_kind").startswith("subagent"):
        return
    transcript = _Transcript(path.absolute())
    yield from feed(lines, lambda line: transcript.take(_Update.of(line)))
    yield from transcript.turns()


@attrs.frozen(kw_only=True)
class _Update:
    fields: Fields
    kind: str
    session: str | None
    turn_id: str | None
    time: datetime | None
    message: tuple[object, ...]
    """The same for the chunks of one message."""

    @classmethod
    def of(cls, line: Fields) -> "_Update":
        params = line.child("params")
        fields, meta, session = params.child("update"), params.child("_meta"), params.label("sessionId")
        kind, written_in = fields.kind("sessionUpdate"), (meta.label("eventId") or "").rpartition("-")[0]
        return cls(
            fields=fields,
            kind=kind,
            # A fork's copies stay the first session's, so they are stored once, and stay off the record if they were.
            session=written_in if len(written_in) == len(session or "") else session,
            turn_id=meta.label("promptId") or fields.label("prompt_id"),
            time=time_or_none(meta.get("agentTimestampMs") or line.get("timestamp")),
            message=(kind, fields.child("_meta").get("promptIndex"), meta.get("streamStartMs")),
        )


class _Transcript:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._session = Session(provider=Grok.name)
        self._launches = cache(self._launches_of)
        self._commands = Commands()
        self._calls: dict[str | None, Fields] = {}
        self._chunks: list[_Update] = []
        self._announced: str | None = None
        self._prompt_index = 0
        self._mark: Mark | None = None
        self._said: list[tuple[int, Turn]] = []

    def turns(self) -> list[Turn]:
        self._end_message(None)
        return [turn for _, turn in self._said]

    def take(self, update: _Update) -> None:
        if update.fields.kind("event_name") == "userpromptsubmit":
            self._end_message(None)
            self._announced = update.turn_id
        if update.kind not in _IN_TURN:
            return
        if self._chunks and update.message != self._chunks[0].message:
            self._end_message(update.turn_id)
        self._follow(update)
        if update.kind in (_PROMPT, _REPLY):
            self._chunks.append(update)
        elif update.kind == "toolcall":
            self._calls[update.fields.label("toolCallId")] = update.fields.child("rawInput")
        elif update.kind == "toolcallupdate" and update.fields.kind("status") in ("completed", "failed"):
            self._keep(self._result(update, self._calls.pop(update.fields.label("toolCallId"), Fields())))
        elif update.kind == "plan":
            self._keep(self._uses(plan_of(update.fields.children("entries")), update))
        elif isinstance(target := update.fields.get("target_prompt_index"), int):
            self._said = [
                (index, rewound(turn) if index >= target and turn.session_id == update.session else turn)
                for index, turn in self._said
            ]

    def _keep(self, turns: list[Turn]) -> None:
        self._said += [(self._prompt_index, turn) for turn in turns]

    def _follow(self, update: _Update) -> None:
        self._session.turn_id = update.turn_id or self._session.turn_id
        if update.session and update.session != self._session.id:
            self._session.id = update.session
            group = unquote(self._path.parent.parent.name)
            cwd = self._launches(update.session).summary.child("info").label("cwd")
            self._session.place = Place(path=cwd or group) if cwd or os.path.isabs(group) else None

    def _launches_of(self, session: str) -> Launches:
        own = str(self._path.parent)
        sessions = os.path.dirname(os.path.dirname(own))
        return Launches(own if own.endswith(session) else session_folder(sessions, session) or own)

    def _end_message(self, next_turn_id: str | None) -> None:
        """A prompt's line has no id. The line of its hook has, and so do those that follow."""
        chunks, self._chunks = self._chunks, []
        if chunks and chunks[0].kind == _REPLY:
            text = "".join(text for chunk in chunks for text in chunk.fields.texts("content"))
            self._keep(self._session.says("assistant", [text], chunks[0].time))
        elif chunks:
            self._session.turn_id, self._announced = next_turn_id or self._announced, None
            self._keep(self._prompt([chunk.fields for chunk in chunks], chunks[0].time))

    def _prompt(self, chunks: list[Fields], time: datetime | None) -> list[Turn]:
        meta = chunks[0].child("_meta")
        if chunks[0].child("content").child("_meta").has("bash_command"):
            return []
        self._prompt_index = index if isinstance(index := meta.get("promptIndex"), int) else self._prompt_index
        launches, seconds = self._launches(self._session.id or ""), time.timestamp() if time else 0
        self._mark = "script" if launches.was_headless(seconds, is_first_prompt=index == 0) else None
        sent, typed = [text for chunk in chunks for text in chunk.texts("content")], [*map(typed_in, chunks)]
        is_the_hosts = meta.flag("hideFromScrollback") or "-completed-" in (self._session.turn_id or "")
        if is_the_hosts or self._mark or "".join(sent) == "".join(typed):
            return self._session.says("human", sent, time, mark="host" if is_the_hosts else self._mark)
        # The hook was given the expansion.
        return [*self._session.says("human", sent, time, mark="template"), *self._session.says("human", typed, time)]

    def _result(self, update: _Update, given: Fields) -> list[Turn]:
        result = update.fields.child("rawOutput")
        if result.kind("type") == "bash":
            ran = self._commands.ran(result.text("command"), output_in(result), result.integer("exit_code"))
            return self._uses(ran, update)
        if update.fields.kind("status") == "failed":
            return []
        if given.has("questions"):
            return self._answers(given, result.child("UserAnswered").text("message"), update.time)
        if result.kind("type").startswith(("subagent", "scheduler")):
            texts = [*given.texts("prompt"), *result.texts("output")]
            return [turn for text in texts for turn in self._session.says("assistant", [text], update.time)]
        paths = (each.label("path") for each in update.fields.children("content") if each.kind("type") == "diff")
        return self._uses(edit_of(filter(None, paths), self._session.place), update)

    def _uses(self, record: ToolRecord | None, update: _Update) -> list[Turn]:
        origin = derived_id(update.session or "", update.fields.label("toolCallId") or str(update.time))
        return self._session.uses(record, update.time, origin)

    def _answers(self, form: Fields, message: str, time: datetime | None) -> list[Turn]:
        """The message lists them as `"question"="answer"`."""
        turns = []
        for asked in form.children("questions"):
            question = re.escape(asked.text("question"))
            if answer := re.search(rf'(?s)"{question}"="(.*?)"(?=, "|\. You can| \w+ \w+:|\.?$)', message):
                turns += self._session.answers(asked, [answer[1]], time, mark=self._mark)
        return turns


UPDATES = Format(Grok.name, _read, _is_an_update)
