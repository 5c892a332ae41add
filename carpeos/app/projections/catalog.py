"""Where each turn lies in the log, and which policies have read it.

A log holds millions of turns, so this keeps columns of 64-bit numbers in place of objects, and no text.
"""

import json
import math
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from io import BytesIO
from itertools import compress, count
from typing import ClassVar, NamedTuple, Self

from carpeos.domain.attribution import Attribution
from carpeos.domain.candidate import Policy
from carpeos.domain.events import Event
from carpeos.domain.evidence import Evidence, Reading
from carpeos.domain.ids import key_of, keys_starting
from carpeos.domain.project import facet_of
from carpeos.domain.turn import Place

_HUMAN, _ASSISTANT, _TOOL, _ERASED = range(4)
_ROLES = {"human": _HUMAN, "assistant": _ASSISTANT, "tool": _TOOL}
_COLUMNS = ("position", "event", "evidence", "sighting", "origin", "session", "said_at", "role", "place")
# Building a lookup table costs about as much as this many scans.
_SCANS_BEFORE_TABLE = 80


def _place_key(place: Place | None) -> int:
    return key_of(facet_of(place)) if place else 0


def _microseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1e6)


class Outline(NamedTuple):
    """The positions that tell what a session was."""

    first: int
    last: int
    prompts: list[int]
    size: int
    marked: int
    """How many of its turns were taken back, or found not to be the person's, after they were stored."""


class _Column:
    def __init__(self) -> None:
        self.values = array("q")
        self._scans = 0
        self._first: dict[int, int] | None = None
        self._more: dict[int, list[int]] = defaultdict(list)

    def append(self, value: int) -> None:
        if self._first is not None:
            self._note(self._first, value, len(self.values))
        self.values.append(value)

    def rows(self, value: int) -> list[int]:
        if self._first is None:
            self._scans += 1
            if self._scans <= _SCANS_BEFORE_TABLE:
                return list(self._scan(value))
            self._first = {}
            for row, each in enumerate(self.values):
                self._note(self._first, each, row)
        return [self._first[value], *self._more.get(value, ())] if value in self._first else []

    def rows_among(self, values: Collection[int]) -> Iterator[int]:
        return compress(count(), map(values.__contains__, self.values))

    def _scan(self, value: int) -> Iterator[int]:
        """As bytes, which is many times quicker than number by number."""
        data, wanted, at = self.values.tobytes(), array("q", [value]).tobytes(), -1
        while value and (at := data.find(wanted, at + 1)) >= 0:
            if at % len(wanted) == 0:
                yield at // len(wanted)

    def _note(self, first: dict[int, int], value: int, row: int) -> None:
        if value and first.setdefault(value, row) != row:
            self._more[value].append(row)


class Catalog:
    """Answers are positions in the log."""

    LAYOUT: ClassVar[str] = "c12"

    def __init__(self) -> None:
        self._columns = {name: _Column() for name in _COLUMNS}
        self._read: dict[Policy, set[int]] = defaultdict(set)
        self._visits: set[tuple[int, int]] = set()
        """Each session with each place that it has a turn in."""
        self._marks: list[tuple[int, int]] = []
        """The position of each attribution that is about a whole sighting, with that sighting."""
        self.cut_turns = 0

    @property
    def size(self) -> int:
        return len(self._values("position")) + sum(map(len, self._read.values())) + len(self._marks)

    def advance(self, position: int, event: Event) -> None:
        if isinstance(event, Reading):
            self._read[Policy(event.policy, event.rank, event.lane)].update(map(key_of, event.sightings))
        elif isinstance(event, Evidence):
            keys = map(key_of, (event.id, event.evidence_id, event.sighting_id, event.origin, event.session))
            role = _ROLES[event.speaker] if event.words else _ERASED
            row = (position, *keys, _microseconds(event.said_at), role, _place_key(event.place))
            for column, value in zip(self._columns.values(), row, strict=True):
                column.append(value)
            self._visits.add((key_of(event.session), _place_key(event.place)))
            self.cut_turns += event.cut
        elif isinstance(event, Attribution) and event.sighting_id:
            self._marks.append((position, key_of(event.sighting_id)))

    def holds(self, column: str, an_id: str) -> bool:
        """Whether an evidence id, sighting id or origin key is there."""
        return bool(self._columns[column].rows(key_of(an_id)))

    def sightings_of(self, evidence_id: str) -> list[int]:
        return self._positions(self._in_order(self._columns["evidence"].rows(key_of(evidence_id))))

    def starting_with(self, column: str, digits: str) -> list[int]:
        """Of evidence ids or event ids. Only the leading digits are kept, so the caller checks the rest."""
        keys = keys_starting(digits)
        return self._positions(row for row, value in enumerate(self._values(column)) if value in keys)

    def session(self, session: str | None) -> list[int]:
        return self._positions(self._in_order(self._columns["session"].rows(key_of(session))))

    def distinct_in(self, session: str | None) -> list[int]:
        """A session without its erased turns, and with one sighting where a hook and a transcript each gave one."""
        return self._distinct_in(key_of(session))

    def work_since(self, position: int) -> Iterator[list[int]]:
        """The distinct turns of each session that has used a tool, and has grown after that position."""
        role = self._values("role")
        for key in self._grown_since(position):
            if any(role[row] == _TOOL for row in self._columns["session"].rows(key)):
                yield self._distinct_in(key)

    def active_since(self, position: int, places: Iterable[Place]) -> list[Place]:
        """Those of the places that have a turn of a session which has grown, or got a mark, after that position."""
        marked = {sighting for at, sighting in self._marks if at > position}
        rows = self._columns["sighting"].rows_among(marked) if marked else ()
        changed = {*self._grown_since(position), *map(self._values("session").__getitem__, rows)}
        active = {place for session, place in self._visits if session in changed}
        return [each for each in places if _place_key(each) in active]

    def journeys(self, places: Iterable[Place]) -> list[list[Place]]:
        """For each session with turns in several of the places, those places."""
        known, visited = {_place_key(each): each for each in places}, defaultdict(list)
        for session, place in self._visits:
            if place in known:
                visited[session].append(known[place])
        return [each for each in visited.values() if len(each) > 1]

    def _grown_since(self, position: int) -> Collection[int]:
        return dict.fromkeys(self._values("session")[bisect_right(self._values("position"), position) :])

    def _distinct_in(self, session: int) -> list[int]:
        evidence, sighting, role = map(self._values, ("evidence", "sighting", "role"))
        rows: dict[int, int] = {}
        last = last_spoken = None
        for row in self._in_order(self._columns["session"].rows(session)):
            if role[row] != _ERASED and sighting[row] not in rows and evidence[row] not in (last, last_spoken):
                rows[sighting[row]], last = row, evidence[row]
                last_spoken = last_spoken if role[row] == _TOOL else last
        return self._positions(rows.values())

    def outlines(
        self, places: Collection[Place], hidden: Collection[Place], since: datetime | None, until: datetime | None
    ) -> Iterator[Outline]:
        """The sessions with a turn in those places and times, by the last such turn, the latest first."""
        wanted, unseen = set(map(_place_key, places)), {*map(_place_key, hidden), _place_key(None)}
        start, end = _microseconds(since) if since else -math.inf, _microseconds(until) if until else math.inf
        place, said_at, role, session = map(self._values, ("place", "said_at", "role", "session"))
        matching = self._in_order(
            row for row in self._columns["place"].rows_among(wanted) if start <= said_at[row] <= end
        )
        latest = {session[row]: row for row in matching}
        visible: dict[int, list[int]] = defaultdict(list)
        for row in self._columns["session"].rows_among(latest):
            if place[row] not in unseen:
                visible[session[row]].append(row)
        sighting, marked = self._values("sighting"), {key for _, key in self._marks}
        for row in reversed(self._in_order(latest.values())):
            rows = self._in_order(visible[session[row]] or [row])
            first, last = self._positions((rows[0], row))
            prompts = self._positions(each for each in rows if role[each] == _HUMAN)
            yield Outline(first, last, prompts, len(rows), sum(sighting[each] in marked for each in rows))

    def prompts_in(self, session: str | None) -> list[int]:
        """The person's turns alone. Hundreds of tool records may lie between two of them."""
        rows, role = self._columns["session"].rows(key_of(session)), self._values("role")
        return self._positions(self._in_order(row for row in rows if role[row] == _HUMAN))

    def erased_in(self, session: str | None) -> list[int]:
        role = self._values("role")
        return self._positions(row for row in self._columns["session"].rows(key_of(session)) if role[row] == _ERASED)

    def one_erased_per_session(self) -> list[int]:
        session, role = self._values("session"), self._values("role")
        return self._positions({session[row]: row for row, each in enumerate(role) if each == _ERASED}.values())

    def is_last_prompt(self, session: str | None, position: int) -> bool:
        role = self._values("role")
        prompts = self._in_order(row for row in self._columns["session"].rows(key_of(session)) if role[row] == _HUMAN)
        return self._positions(prompts[-1:]) == [position]

    def latest_human(self, most: int) -> list[int]:
        return self._positions(reversed(self._in_order(self._human_rows())[-most:]))

    def humans_after(self, position: int) -> list[int]:
        """People's turns that came into the log after that position, in that order."""
        role, start = self._values("role"), bisect_right(self._values("position"), position)
        return self._positions(row for row in range(start, len(role)) if role[row] == _HUMAN)

    def said_between(self, since: datetime | None, until: datetime | None) -> list[int]:
        """Everybody's turns, the latest said first."""
        start, end = _microseconds(since) if since else -math.inf, _microseconds(until) if until else math.inf
        rows = (row for row, said_at in enumerate(self._values("said_at")) if start <= said_at <= end)
        return self._positions(reversed(self._in_order(rows)))

    def unread_by(self, policy: Policy) -> list[int]:
        """People's turns that neither this policy nor a higher one in its lane has read, the latest said first."""
        higher = (read for other, read in self._read.items() if other.lane == policy.lane and other.rank >= policy.rank)
        sightings, role = self._values("sighting"), self._values("role")
        waiting = set(compress(sightings, map(_HUMAN.__eq__, role))).difference(*higher)
        rows = [row for row in self._columns["sighting"].rows_among(waiting) if role[row] == _HUMAN] if waiting else []
        unread = {sightings[row]: row for row in reversed(rows)}
        return self._positions(reversed(self._in_order(unread.values())))

    def by_session(self, positions: Iterable[int]) -> list[list[int]]:
        """Each session's in the order of speech, and the sessions in the order of their first."""
        sessions = defaultdict(list)
        for row in self._in_order(self._columns["position"].rows_among(set(positions))):
            sessions[self._values("session")[row]].append(row)
        return [self._positions(rows) for rows in sessions.values()]

    def readers_of(self, sighting_id: str) -> list[Policy]:
        key = key_of(sighting_id)
        return sorted((policy for policy, read in self._read.items() if key in read), key=lambda each: each.rank)

    def replies_before(self, sessions: Iterable[str | None]) -> dict[int, int]:
        """For each person's turn in these sessions, the assistant's turn that it follows directly."""
        position, evidence, role = map(self._values, ("position", "evidence", "role"))
        answered: dict[int, int] = {}
        for session in set(sessions):
            reply = answer = None
            for row in self._in_order(self._columns["session"].rows(key_of(session))):
                if role[row] == _ASSISTANT:
                    reply, answer = row, None
                elif role[row] == _HUMAN and reply is not None and answer in (None, evidence[row]):
                    answered[position[row]], answer = position[reply], evidence[row]
                elif role[row] != _TOOL:
                    reply = None
        return answered

    def kept_turns(self) -> dict[int, int]:
        """The role of each distinct turn that is not erased, by a key for the turn."""
        turns = zip(self._values("evidence"), self._values("role"), strict=True)
        return {key: role for key, role in turns if role != _ERASED}

    def turn_counts(self) -> tuple[int, int]:
        """Distinct turns that are not erased, and how many of them are people's."""
        kept = self.kept_turns()
        return len(kept), sum(role == _HUMAN for role in kept.values())

    def read_counts(self) -> dict[str, int]:
        return {policy.name: len(read) for policy, read in self._read.items()}

    def read_at(self, ranks: range) -> int:
        """How many readings of a turn the policies of those ranks have made."""
        return sum(len(read) for policy, read in self._read.items() if policy.rank in ranks)

    def last_said(self) -> float | None:
        return max(self._values("said_at")) / 1e6 if self._values("said_at") else None

    def dump(self) -> bytes:
        read = [(policy.name, policy.rank, policy.lane, len(keys)) for policy, keys in self._read.items()]
        header = [len(self._values("position")), self.cut_turns, read, list(self._visits), self._marks]
        arrays = [*map(self._values, _COLUMNS), *(array("q", keys) for keys in self._read.values())]
        return b"".join([json.dumps(header).encode(), b"\n", *arrays])

    @classmethod
    def load(cls, data: bytes) -> Self:
        catalog, stream = cls(), BytesIO(data)
        rows, catalog.cut_turns, read, visits, marks = json.loads(stream.readline())
        catalog._visits.update(map(tuple, visits))
        catalog._marks += map(tuple, marks)
        for column in catalog._columns.values():
            column.values.fromfile(stream, rows)
        for name, rank, lane, turns in read:
            (keys := array("q")).fromfile(stream, turns)
            catalog._read[Policy(name, rank, lane)].update(keys)
        return catalog

    def _values(self, column: str) -> "array[int]":
        return self._columns[column].values

    def _human_rows(self) -> Iterator[int]:
        return self._columns["role"].rows_among({_HUMAN})

    def _in_order(self, rows: Iterable[int]) -> list[int]:
        return sorted(sorted(rows), key=self._values("said_at").__getitem__)

    def _positions(self, rows: Iterable[int]) -> list[int]:
        return list(map(self._values("position").__getitem__, rows))
