"""Walks the graph: why a record exists, and what lies next to it."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any
from weakref import WeakKeyDictionary

import attrs

from carpeos.app import search
from carpeos.app.excerpt import excerpt
from carpeos.app.filters import Filters, ReadFilter
from carpeos.app.graph import Edge, Graph
from carpeos.app.lookup import find, is_withheld, turn_named
from carpeos.app.records import record_of
from carpeos.app.zone import Zone
from carpeos.domain.acceptance import AcceptanceDecision
from carpeos.domain.claim import Claim
from carpeos.domain.events import Event
from carpeos.domain.evidence import Evidence
from carpeos.domain.observation import Observation
from carpeos.domain.project import PERSONAL
from carpeos.domain.record import Record, iso
from carpeos.domain.review import Coexistence, Guarding, Labelling, Rescoping, Review, Rewording, unreplaced
from carpeos.domain.status.view import View, ViewRow
from carpeos.domain.supersession import Restoration, Supersession
from carpeos.ports import SearchIndex

_MOST_TRACED = 64
_STEP_DECAY = 0.7
_graphs: WeakKeyDictionary[View, Graph] = WeakKeyDictionary()


@attrs.frozen(kw_only=True)
class Step:
    event_id: str
    record_id: str
    at: datetime
    action: str
    by: str
    """A policy's name, `person` or `agent`."""
    via: str
    reasons: tuple[str, ...] = ()
    confidence: float | None = None
    note: str | None = None

    def to_json(self) -> dict[str, Any]:
        return attrs.asdict(self) | {"at": iso(self.at), "reasons": list(self.reasons)}


@attrs.frozen
class Trace:
    """The record first, then its lineage, nearest first."""

    records: tuple[Record, ...]
    edges: tuple[Edge, ...]
    history: tuple[Step, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "results": [record.to_json() for record in self.records],
            "edges": [{"from": edge.source, "kind": edge.kind, "to": edge.target} for edge in self.edges],
            "history": [step.to_json() for step in self.history],
        }


def trace(zone: Zone, reference: str, depth: int) -> Trace:
    root, view, graph = find(zone, reference), zone.view(), _graph(zone)
    first = record_of(zone, root)
    records, edges, frontier = {first.id: first}, set(), [first]
    for _ in range(depth):
        reached = []
        for record in frontier:
            # The other memories of a cited turn are neighbours, not lineage.
            for edge in graph.lineage(record.id) if record is first or record.kind != "evidence" else ():
                other = edge.other_end(record.id)
                if (
                    other not in records
                    and len(records) < _MOST_TRACED
                    and (found := _shown(zone, view, other, record))
                ):
                    records[other] = found
                    reached.append(found)
                if other in records:
                    edges.add(edge)
        frontier = reached
    return Trace(tuple(records.values()), tuple(sorted(edges)), tuple(_history_of(zone, root)))


def related(
    zone: Zone, index: SearchIndex, reference: str, *, depth: int, limit: int, statuses: Collection[str]
) -> list[Record]:
    """Neighbours in the graph and in meaning, within the record's own project."""
    root, view = find(zone, reference), zone.view()
    record, place = record_of(zone, root), root.place
    if place is None:
        return []
    project = view.projects.key_of(place)
    allowed = {
        each.record.id: each.record
        for each in ReadFilter(zone, {"all_projects": True}).rows(statuses)
        if each.project == project or each.scope_key == PERSONAL
    }
    query = record.statement[: search.MAX_QUERY_CHARACTERS]
    alike = search.search(zone, index, query, {"all_projects": True}, limit=limit * 4, statuses=statuses)
    weights = _spread(zone, {record.id: 1.0}, depth, allowed)
    for each in alike:
        weights[each.id] = 1 - (1 - weights.get(each.id, 0)) * (1 - _STEP_DECAY * (each.score or 0))
    return _ranked(weights, {an_id: each for an_id, each in allowed.items() if an_id != record.id})[:limit]


def widen(
    zone: Zone, hits: Sequence[Record], filters: Filters, *, limit: int, statuses: Collection[str]
) -> list[Record]:
    """Search results, then what the graph ties to them."""
    allowed = {each.record.id: each.record for each in ReadFilter(zone, filters).rows(statuses)}
    seeds = {each.id: each.score or 0 for each in hits}
    weights = _spread(zone, seeds, 1, allowed)
    reached = {an_id: each for an_id, each in allowed.items() if an_id not in seeds}
    return [*hits, *_ranked(weights, reached)][:limit]


def _graph(zone: Zone) -> Graph:
    view = zone.view()
    if view not in _graphs:
        _graphs[view] = Graph(view, zone.ledger())
    return _graphs[view]


def _shown(zone: Zone, view: View, an_id: str, citing: Record) -> Record | None:
    found = view.by_id.get(an_id) or turn_named(zone, an_id)
    if found is None or is_withheld(zone, found):
        return None
    return record_of(zone, found, excerpt(found.text, citing.statement, 600) if isinstance(found, Evidence) else None)


def _spread(zone: Zone, seeds: dict[str, float], depth: int, allowed: Collection[str]) -> dict[str, float]:
    view, graph = zone.view(), _graph(zone)
    weights, frontier = dict(seeds), seeds
    for _ in range(depth):
        reached: dict[str, float] = {}
        for an_id, weight in frontier.items():
            steps = [(edge, 1.0) for edge in graph.lineage(an_id)]
            if an_id in view.by_id:
                steps += graph.sharing(view.by_id[an_id])
            for edge, strength in steps:
                other = edge.other_end(an_id)
                passable = other in allowed or other not in view.by_id
                if passable and other not in weights:
                    reached[other] = max(reached.get(other, 0), weight * strength * _STEP_DECAY)
        weights |= reached
        frontier = reached
    return weights


def _ranked(weights: dict[str, float], records: dict[str, Record]) -> list[Record]:
    found = [attrs.evolve(records[an_id], score=weight) for an_id, weight in weights.items() if an_id in records]
    return sorted(found, key=lambda record: (-(record.score or 0), record.id))


def _history_of(zone: Zone, found: ViewRow | Evidence) -> list[Step]:
    ledger = zone.ledger()
    rows = [found] if isinstance(found, ViewRow) else zone.citing(found.evidence_id)
    steps = [
        _step(event, row, ledger.about(row.ids, Review))
        for row in rows
        for event in ledger.about(row.ids, Event)
        if not isinstance(event, Claim) or event.claim_id in row.ids
    ]
    return sorted(steps, key=lambda step: (step.at, step.event_id))


def _step(event: Event, row: ViewRow, reviews: Collection[Review]) -> Step:
    step = Step(
        event_id=event.id,
        record_id=row.record.id,
        at=event.recorded_at,
        action="reopen" if isinstance(event, Review) and _reopens(event, reviews) else _action(event),
        by=event.actor.kind,
        via=event.actor.via,
    )
    if isinstance(event, Observation):
        by = event.policy if event.actor.kind == "policy" else step.by
        return attrs.evolve(step, by=by, reasons=event.reasons, confidence=event.confidence)
    if (
        isinstance(event, Supersession | Rewording | AcceptanceDecision)
        and event.words
        and row.record.status != "erased"
    ):
        return attrs.evolve(step, note=event.words.text)
    return step


def _reopens(review: Review, reviews: Collection[Review]) -> bool:
    """Whether it disagreed with a review that it left standing, which puts the memory before the person again."""
    standing = unreplaced([review, *(each for each in reviews if each.when < review.when)])
    return any(each.verdict != review.verdict for each in standing)


def _action(event: Event) -> str:
    if isinstance(event, Observation | Review):
        return event.verdict
    if isinstance(event, AcceptanceDecision):
        return event.decision
    if isinstance(event, Rescoping):
        return f"scope_{event.scope}"
    if isinstance(event, Labelling):
        return event.label if event.value else f"not_{event.label}"
    names: dict[type[Event], str] = {
        Claim: "propose",
        Supersession: "retract",
        Restoration: "restore",
        Rewording: "reword",
        Guarding: "guard",
        Coexistence: "keep_both",
    }
    return names[type(event)]
