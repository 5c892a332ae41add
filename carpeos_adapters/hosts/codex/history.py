"""Codex's rollouts, in the four layouts that it has had.

Newest first: `item_completed` events; `user_message` and `agent_message` events; bare model items under a header
line; one JSON document with `session` and `items`. Model items mix the person's words with the host's, so they are
read only where a session has no such events.
"""

import re
from collections.abc import Iterable, Iterator

import attrs

from carpeos.domain.evidence import repair
from carpeos.domain.turn import Place, Speaker, Turn
from carpeos_adapters.transcripts.fields import Fields
from carpeos_adapters.transcripts.lines import Problem
from carpeos_adapters.transcripts.records import Record
from carpeos_adapters.transcripts.session import Session, derived_id
from carpeos_adapters.transcripts.times import Clock, time_or_none

_ENVELOPES = ("sessionmeta", "eventmsg", "responseitem", "turncontext")
_EVENT_SPEAKERS: dict[str, Speaker] = {"usermessage": "human", "agentmessage": "assistant"}
_ITEM_SPEAKERS: dict[str, Speaker] = {"user": "human", "assistant": "assistant"}
_WORKING_DIRECTORY = re.compile(r"(?:<cwd>|Current working directory: )([^<\n\0]{1,4096})")
_ONE_ELEMENT = re.compile(r"\s*<([\w -]{1,60})>.*</\1>\s*", re.DOTALL)
_UUID_LENGTH = 36


def recognises(record: Fields) -> bool:
    return (
        (record.kind("type") in _ENVELOPES and record.has("payload"))
        or record.kind("record_type") == "state"
        or (record.kind("type") == "message" and record.has("role") and bool(record.children("content")))
        or (record.has("items") and _is_bare_header(record.child("session")))
        or (_is_bare_header(record) and record.has("instructions"))
    )


def _is_bare_header(record: Fields) -> bool:
    return record.has("id") and record.has("timestamp") and not record.has("type", "text")


def read(records: Iterable[Record | Problem]) -> Iterator[Turn | Problem]:
    rollout = _Rollout(Fields())
    for record in records:
        if isinstance(record, Problem):
            yield record
            continue
        if (header := _header_in(record.fields)) and not rollout.absorbs(header):
            yield from rollout.turns_without_events
            rollout = _Rollout(header)
        if not rollout.is_a_subagents:
            for entry in record.fields.children("items") or [record.fields]:
                yield from rollout.turns_in(entry)
    yield from rollout.turns_without_events


def _header_in(record: Fields) -> Fields:
    if record.kind("type") == "sessionmeta":
        return record.child("payload")
    return record if _is_bare_header(record) else record.child("session")


class _Rollout:
    def __init__(self, header: Fields) -> None:
        self.is_a_subagents = header.kind("thread_source") == "subagent" or header.child("source").has("subagent")
        self.turns_without_events: list[Turn] = []
        self._has_events = False
        self._git = header.child("git")
        self._lineage = {header.label(name) for name in ("id", "forked_from_id", "parent_thread_id")} - {None}
        # Events and model items repeat each other, so each counts positions and times by itself.
        start = time_or_none(header.get("timestamp"))
        self._events, self._items = (
            Session(provider="codex", id=header.label("id", "session_id"), clock=Clock(start)) for _ in range(2)
        )
        self._move_to(header.label("cwd"))

    def absorbs(self, header: Fields) -> bool:
        """A fork repeats the headers of the sessions that it came from; they start no new session."""
        if header.label("id") not in self._lineage:
            return False
        self._lineage.add(header.label("forked_from_id", "id"))
        return True

    def turns_in(self, entry: Fields) -> Iterator[Turn]:
        kind, payload = entry.kind("type"), entry.child("payload")
        if kind in ("eventmsg", "turncontext") and (turn_id := payload.label("turn_id")):
            self._events.turn_id = self._items.turn_id = turn_id
        if kind == "turncontext":
            self._move_to(payload.label("cwd"))
        elif kind == "eventmsg":
            yield from self._event(payload, entry.get("timestamp"))
        elif not self._has_events:
            self._model_item(payload if kind == "responseitem" else entry, entry.get("timestamp"))

    def _event(self, event: Fields, time: object) -> Iterator[Turn]:
        message = event.child("item") if event.kind("type") == "itemcompleted" else event
        speaker = _EVENT_SPEAKERS.get(message.kind("type"))
        if speaker is None:
            return
        self._has_events = True
        self.turns_without_events.clear()
        if message.kind("kind") in ("", "plain"):
            yield from map(
                _with_origin, self._events.says(speaker, message.texts("message", "content"), time_or_none(time))
            )

    def _model_item(self, item: Fields, time: object) -> None:
        speaker = _ITEM_SPEAKERS.get(item.kind("role"))
        if speaker is None:
            return
        parts = item.texts("content")
        for part in parts:
            if part.startswith("<environment_context>") and (cwd := _WORKING_DIRECTORY.search(part)):
                self._move_to(repair(cwd[1].strip()))
        spoken = [part for part in parts if not _ONE_ELEMENT.fullmatch(part)]
        self.turns_without_events += self._items.says(speaker, spoken, time_or_none(time))

    def _move_to(self, cwd: str | None) -> None:
        """The header's repository is that of the first folder only."""
        first = self._events.place
        if not cwd or (first and first.path == cwd):
            return
        git = Fields() if first and not cwd.startswith(first.path + "/") else self._git
        place = Place(path=cwd, remote=git.label("repository_url"), branch=git.label("branch"))
        self._git = git
        self._events.place = self._items.place = place


def _with_origin(turn: Turn) -> Turn:
    """A fork keeps the ids of the turns that it copies. Older versions only numbered them."""
    if turn.turn_id is None or len(turn.turn_id) != _UUID_LENGTH:
        return turn
    return attrs.evolve(turn, origin_id=derived_id(turn.turn_id, turn.speaker, turn.text))
