"""Codex's rollouts, in the four layouts that it has had.

Newest first: `item_completed` events; `user_message` and `agent_message` events; bare model items under a header
line; one JSON document with `session` and `items`. Model items mix the person's words with the host's, so they are
read only where a session has no such events.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

import attrs

from carpeos.domain.evidence import repair
from carpeos.domain.turn import Mark, Place, Speaker, Turn
from carpeos_adapters.hosts.codex import Codex, is_its_own, mark_of_turn, trigger_of
from carpeos_adapters.hosts.codex.tools import Tools
from carpeos_adapters.transcripts.fields import Fields, embedded
from carpeos_adapters.transcripts.lines import Line, Problem
from carpeos_adapters.transcripts.records import Format, records_of
from carpeos_adapters.transcripts.session import Session, derived_id, rewound
from carpeos_adapters.transcripts.times import Clock, time_or_none

_ENVELOPES = ("sessionmeta", "eventmsg", "responseitem", "turncontext")
_EVENT_SPEAKERS: dict[str, Speaker] = {"usermessage": "human", "agentmessage": "assistant"}
_ITEM_SPEAKERS: dict[str, Speaker] = {"user": "human", "assistant": "assistant"}
_WORKING_DIRECTORY = re.compile(r"(?:<cwd>|Current working directory: )([^<\n\0]{1,4096})")
_ONE_ELEMENT = re.compile(r"\s*<([\w -]{1,60})>.*</\1>\s*", re.DOTALL)
_UUID_7 = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f-]{21}")
_UUID_LENGTH = 36
_COPYING, _STARTING = timedelta(seconds=1), timedelta(minutes=1)


def _is_of_a_rollout(record: Fields) -> bool:
    return (
        (record.kind("type") in _ENVELOPES and record.has("payload"))
        or record.kind("record_type") == "state"
        or (record.kind("type") == "message" and record.has("role") and bool(record.children("content")))
        or (record.has("items") and _is_bare_header(record.child("session")))
        or (_is_bare_header(record) and record.has("instructions"))
    )


def _is_bare_header(record: Fields) -> bool:
    return record.has("id") and record.has("timestamp") and not record.has("type", "text")


def _read_rollout(lines: Iterable[Line], _path: Path) -> Iterator[Turn | Problem]:
    rollout = _Rollout(Fields())
    for record in records_of(lines):
        if isinstance(record, Problem):
            yield record
            continue
        if (header := _header_in(record.fields)) and not rollout.absorbs(header):
            yield from rollout.said()
            rollout = _Rollout(header)
        if not rollout.is_a_subagents:
            for entry in record.fields.children("items") or [record.fields]:
                rollout.take(entry)
    yield from rollout.said()


def _header_in(record: Fields) -> Fields:
    if record.kind("type") == "sessionmeta":
        return record.child("payload")
    return record if _is_bare_header(record) else record.child("session")


class _Dates:
    """A fork, and a session that Codex took over from another agent, date every copied line at the copying."""

    def __init__(self, header: Fields) -> None:
        self.copied_from = _time_in(header.label("forked_from_id"))
        """When the turns that are being copied were said, at the earliest."""
        self._last: datetime | None = None

    def of(self, entry: Fields) -> datetime | None:
        written, event = time_or_none(entry.get("timestamp")), entry.child("payload")
        if written and self._last and written - self._last > _COPYING:
            self.copied_from = None
        self._last = written or self._last
        is_start = event.kind("type") in ("taskstarted", "turnstarted") or entry.kind("type") == "turncontext"
        if is_start and (began := time_or_none(event.get("started_at")) or _time_in(event.label("turn_id"))):
            self.copied_from = began if written and written - began > _STARTING else None
        return self.copied_from or written


class _Rollout:
    def __init__(self, header: Fields) -> None:
        self.is_a_subagents = header.kind("thread_source") == "subagent" or header.child("source").has("subagent")
        self.turns: list[Turn] = []
        self._header, self._git, self._dates = header, header.child("git"), _Dates(header)
        self._has_events = False
        self._tools = Tools()
        self._triggers = [""]
        self._is_undated_copy = False
        self._prompt_starts: list[int] = []
        self._questions: dict[str | None, list[Fields]] = {}
        self._lineage = {header.label(name) for name in ("id", "forked_from_id", "parent_thread_id")} - {None}
        # Events and model items repeat each other, so each counts positions and times by itself.
        start = time_or_none(header.get("timestamp"))
        self._events, self._items = (
            Session(provider=Codex.name, id=header.label("id", "session_id"), clock=Clock(start)) for _ in range(2)
        )
        self._move_to(header.label("cwd"))

    def said(self) -> Iterator[Turn]:
        """An exchange that is older than its session was copied by a fork, and stays the first session's."""
        parent, forked_at = self._header.label("forked_from_id"), _time_in(self._events.id)
        for turn in self.turns:
            began = _time_in(turn.turn_id) if parent and turn.origin_id else None
            yield (
                attrs.evolve(turn, session_id=parent) if parent and began and forked_at and began < forked_at else turn
            )

    def absorbs(self, header: Fields) -> bool:
        """A fork repeats the headers of the sessions that it came from; they start no new session."""
        if header.label("id") not in self._lineage:
            return False
        self._lineage.add(header.label("forked_from_id", "id"))
        if header.label("id") != self._events.id:
            self._dates.copied_from = time_or_none(header.get("timestamp"))
        return True

    def take(self, entry: Fields) -> None:
        kind, payload, time = entry.kind("type"), entry.child("payload"), self._dates.of(entry)
        if kind in ("eventmsg", "turncontext") and (turn_id := payload.label("turn_id")):
            self._events.turn_id = self._items.turn_id = turn_id
        session = self._events if self._has_events else self._items
        if used := self._tools.take(payload or entry, session.place):
            self.turns += session.uses(used.record, time, used.origin_id, used.place)
        if kind == "turncontext":
            self._move_to(payload.label("cwd"))
        elif kind == "eventmsg":
            self._event(payload, time)
        elif payload.kind("type").startswith("functioncall"):
            self._form(payload, time)
        elif not self._has_events:
            self._model_item(payload if kind == "responseitem" else entry, time)

    def _event(self, event: Fields, time: datetime | None) -> None:
        kind = event.kind("type")
        message = event.child("item") if kind == "itemcompleted" else event
        if kind in ("taskstarted", "turnstarted"):
            self._triggers.append(trigger_of(event))
            is_copy = (event.label("turn_id") or "").startswith("external-import")
            self._is_undated_copy = is_copy and event.get("started_at") is None
        elif kind == "threadrolledback" and (count := event.integer("num_turns") or 0) > 0:
            start = min(self._prompt_starts[-count:], default=len(self.turns))
            self.turns[start:] = map(rewound, self.turns[start:])
            del self._prompt_starts[-count:]
        elif speaker := _EVENT_SPEAKERS.get(message.kind("type")):
            if not self._has_events:
                self._has_events, self.turns, self._prompt_starts = True, [], []
            if message.kind("kind") in ("", "plain"):
                self._say(self._events, speaker, message.texts("message", "content"), time)

    def _model_item(self, item: Fields, time: datetime | None) -> None:
        blocks = item.texts("content")
        for block in blocks:
            if block.startswith("<environment_context>") and (cwd := _WORKING_DIRECTORY.search(block)):
                self._move_to(repair(cwd[1].strip()))
        spoken = [block for block in blocks if not _ONE_ELEMENT.fullmatch(block)]
        if spoken and (speaker := _ITEM_SPEAKERS.get(item.kind("role"))):
            self._say(self._items, speaker, spoken, time)

    def _form(self, item: Fields, time: datetime | None) -> None:
        """The agent's questions, and the person's answers to those that ask for no secret."""
        call = item.label("call_id")
        if item.label("name") == "request_user_input":
            self._questions[call] = embedded(item.text("arguments")).children("questions")
        elif questions := self._questions.pop(call, None):
            answers = embedded(item.text("output")).child("answers")
            for asked in questions:
                picked = answers.child(asked.label("id") or "").texts("answers")
                given = [each.removeprefix("user_note: ") for each in picked if each != "None of the above"]
                if not asked.flag("isSecret"):
                    self.turns += map(_with_origin, self._events.answers(asked, given, time, mark=self._mark_of(given)))

    def _say(self, session: Session, speaker: Speaker, blocks: list[str], time: datetime | None) -> None:
        if speaker == "human":
            self._prompt_starts.append(len(self.turns))
        turns = session.says(speaker, blocks, time, mark=self._mark_of(blocks) if speaker == "human" else None)
        self.turns += map(_with_origin, turns) if session is self._events else turns

    def _mark_of(self, prompt: list[str]) -> Mark | None:
        # A copy without its own time would outdate all that was said after it.
        if self._is_undated_copy or is_its_own("".join(prompt)):
            return "host"
        return mark_of_turn(self._header, self._triggers, self._triggers[-1])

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


def _time_in(an_id: str | None) -> datetime | None:
    """Codex's ids begin with the millisecond at which they were made."""
    found = _UUID_7.fullmatch(an_id or "")
    return time_or_none(int(found[1] + found[2], 16)) if found else None


def _is_of_the_list(record: Fields) -> bool:
    is_named_so = len(record) == 3 and all(map(record.has, ("session_id", "ts", "text")))
    return is_named_so and len(record.label("session_id") or "") == _UUID_LENGTH


def _pass_over_list(_lines: Iterable[Line], _path: Path) -> Iterator[Problem]:
    yield Problem(0, "Codex's list of prompts names no project; `carpeos import` reads them from its sessions")


ROLLOUT = Format(Codex.name, _read_rollout, _is_of_a_rollout)
PROMPT_LIST = Format("codex prompts", _pass_over_list, _is_of_the_list)
