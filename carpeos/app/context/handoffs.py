"""Finds the sessions that are worth a hand-off. Each is cached until its session or the memories change."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice, permutations
from typing import Any

import attrs

from carpeos.app.batches import batches
from carpeos.app.context.handoff import MENTIONED_FOR, HandOff, latest
from carpeos.app.context.session_account import handoff_of
from carpeos.app.filters import Filters, ReadFilter
from carpeos.app.projections.catalog import Outline
from carpeos.app.zone import Zone
from carpeos.domain.evidence import Evidence
from carpeos.domain.ids import derive_id
from carpeos.domain.record import IN_FORCE
from carpeos.domain.tool_record import less_excluded, places_edited, tool_record_in
from carpeos.domain.turn import Place
from carpeos.ports import Routing

_CACHE = "handoffs-2"
_MOST_CACHED = 1000
_MOST_SESSIONS = 300
_PARALLEL_SESSIONS = 8
_FIRST_PROMPTS, _LAST_TURNS = 6, 1000


class HandOffs:
    """Of the sessions that the filters admit, less what lies in excluded folders. Use it under the store's lock."""

    def __init__(self, zone: Zone, filters: Filters, routing: Routing | None) -> None:
        self._zone, self._routing = zone, routing
        self._filter = ReadFilter(zone, filters)
        self._hidden = {*(routing.excluded(zone.ledger().places) if routing else ()), *self._filter.withheld}
        self._cached: dict[str, list[Any] | None] = json.loads(zone.cache.load(_CACHE) or b"{}")
        self._saved = len(self._cached)
        records = (row.record for row in self._filter.view.rows)
        withdrawn = (each for each in records if each.private or each.status not in IN_FORCE)
        views, place = zone.views(), self._filter.place
        neighbours = neighbours_in(zone)[views.partition_of(place)] if place else ()
        self._conditions = derive_id(
            "state",
            *(f"{each.id} {each.status}" for each in withdrawn if each.private or each.status != "held"),
            *sorted(views.versions()[each] for each in neighbours),
            *sorted(map(repr, self._hidden)),
            routing.stamp() if routing else "",
            repr(zone.ledger().tombstones.latest),
        )

    def last(self, branch: str | None, *, on_any_branch: bool = False) -> HandOff | None:
        """At any age."""
        ends = (each for each in self._ends(None) if on_any_branch or _branch_of(each[1]) == branch)
        found = latest(filter(None, (self._of(*each) for each in islice(ends, _MOST_SESSIONS))))
        self._save()
        return found

    def recent(self) -> list[HandOff]:
        """All that a session which starts now may be told, newest first: each branch's, and its own."""
        found: list[HandOff] = []
        settled: set[str | None] = set()
        since = self._zone.clock() - timedelta(seconds=MENTIONED_FOR)
        for number, (outline, end) in enumerate(islice(self._ends(since), _MOST_SESSIONS)):
            may_be_open, is_answered = number < _PARALLEL_SESSIONS, outline.size > len(outline.prompts)
            is_wanted = is_answered and _branch_of(end) not in settled
            handoff = self._of(outline, end) if may_be_open or is_wanted else None
            if handoff and handoff.state != "trivial":
                settled.add(handoff.branch)
            if handoff and (may_be_open or handoff.state != "trivial"):
                found.append(handoff)
        self._save()
        return found

    def _save(self) -> None:
        if len(self._cached) > self._saved:
            self._zone.cache.save(_CACHE, json.dumps(dict([*self._cached.items()][-_MOST_CACHED:])).encode())

    def _ends(self, since: datetime | None) -> Iterator[tuple[Outline, Evidence]]:
        """Each session in which somebody typed, with its last turn. It belongs to the branch on which it ended."""
        zone, here, projects = self._zone, self._filter.place, self._filter.projects
        places = {
            place
            for place in filter(self._filter.admits_place, zone.ledger().places - self._hidden)
            # A repository inside this one has branches of its own.
            if not (here and place.branch) or projects.key_of(place) == projects.key_of(here)
        }
        typed = (each for each in zone.catalog().outlines(places, self._hidden, since, None) if each.prompts)
        for page in batches(typed, 50) if places else ():
            ends = zone.turns([each.last for each in page])
            yield from ((each, ends[each.last]) for each in page if ends[each.last].words)

    def _of(self, outline: Outline, end: Evidence) -> HandOff | None:
        key = derive_id("handoff", end.id, str(outline.size), str(outline.marked), self._conditions)
        if key not in self._cached:
            handoff = handoff_of(self._zone, self._turns(outline, end))
            self._cached[key] = list(vars(handoff).values()) if handoff else None
        return HandOff(*fields) if (fields := self._cached[key]) else None

    def _turns(self, outline: Outline, end: Evidence) -> list[Evidence]:
        positions, opening = self._zone.catalog().distinct_in(end.session), outline.prompts[:_FIRST_PROMPTS]
        wanted = [*(at for at in positions[:-_LAST_TURNS] if at in opening), *positions[-_LAST_TURNS:]]
        turns = self._zone.turns(wanted).values()
        told = [turn for turn in turns if turn.place not in self._hidden and turn.said_at <= end.said_at]
        # Asked once for all the edits, since each time the settings are read.
        edited = {place for turn in told if turn.place for place in places_edited(turn.text, turn.place)}
        excluded = self._routing.excluded(edited) if self._routing and edited else frozenset()
        return [kept for turn in told if (kept := _less_excluded(turn, excluded)).text]


def _less_excluded(turn: Evidence, excluded: frozenset[Place]) -> Evidence:
    if not (excluded and turn.words and tool_record_in(turn)):
        return turn
    text = less_excluded(turn.text, turn.words.place, excluded)
    return attrs.evolve(turn, words=attrs.evolve(turn.words, text=text))


def neighbours_in(zone: Zone) -> defaultdict[str, set[str]]:
    """For each partition, the others that its sessions have moved to or from. A hand-off tells of those turns too."""
    neighbours, partition_of = defaultdict[str, set[str]](set), zone.views().partition_of
    for places in zone.catalog().journeys(zone.ledger().places):
        for one, other in permutations(set(map(partition_of, places)), 2):
            neighbours[one].add(other)
    return neighbours


def _branch_of(turn: Evidence) -> str | None:
    return turn.place.branch if turn.place else None
