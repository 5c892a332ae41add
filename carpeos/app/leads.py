"""Leads: what the person said on a subject that never became a memory in force. They are places to read on from."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import attrs

from carpeos.app import search
from carpeos.app.excerpt import excerpt
from carpeos.app.filters import Filters
from carpeos.app.retired import quoted_in, typed_sentences
from carpeos.app.zone import Zone
from carpeos.domain import ids
from carpeos.domain.candidate import Span
from carpeos.domain.policies.text.tokens import content
from carpeos.domain.record import Record
from carpeos.domain.turn import Place
from carpeos.ports import SearchIndex

MOST_LEADS = 3
_OPEN = ("held", "draft")
_CANDIDATES = 24
_FEWEST_WORDS = 2
# With this much of a turn's length, a passage is taken to be what the turn matched by.
_MOST_OF_A_TURN = 0.9
_SHARE_OF_THE_MATCH = 0.5


def leads(
    zone: Zone, index: SearchIndex, query: str, filters: Filters, beside: Collection[Record], asked_in: str | None
) -> list[Record]:
    """Best first. None repeats a record in `beside`, or the prompt that session `asked_in` is working on."""
    if filters.get("kind") or any(record.kind == "evidence" for record in beside):
        return []
    turns = search.own_turns(zone, index, query, filters, _CANDIDATES)
    found = (
        attrs.evolve(turn, statement=passage, source=attrs.evolve(turn.source, quote=passage), unconfirmed=True)
        for turn, place in turns
        if (passage := _passage(zone, turn, place, query, {record.id for record in beside}))
        and not _was_erased_elsewhere(zone, turn)
        and not _is_being_answered(zone, turn, asked_in)
    )
    return list(islice(_distinct(found), MOST_LEADS))


def _passage(zone: Zone, turn: Record, place: Place, query: str, shown: Collection[str]) -> str | None:
    """The part of a turn that matches, if that is the person's own, still stands and is not a memory already."""
    text = turn.statement
    if any(each.sighting_id for each in zone.ledger().attributions_of(turn.id)):
        return None
    known = [row for row in zone.citing(turn.id) if row.record.status not in _OPEN or row.record.id in shown]
    stated = [span for row in known for span in quoted_in(row, text)]
    free = [span for span in typed_sentences(zone, text, turn.id, place) if not any(map(span.overlaps, stated))]
    runs = [run for run in _runs(text, free) if len(content(run)) >= _FEWEST_WORDS]
    asked = _words(query)
    best = max(runs, key=lambda run: len(asked & _words(run)), default="")
    if len(best) < _MOST_OF_A_TURN * len(text):
        # The turn may have matched by the very words that were left out.
        shared = asked & _words(best)
        if not shared or len(shared) < _SHARE_OF_THE_MATCH * len(asked & _words(text)):
            return None
    return excerpt(best, query)


def _runs(text: str, sentences: Sequence[Span]) -> Iterator[str]:
    """Sentences with no word between them are one passage."""
    runs: list[Span] = []
    for span in sentences:
        if runs and not any(map(str.isalpha, text[runs[-1].end : span.start])):
            span = Span(runs.pop().start, span.end)
        runs.append(span)
    return (run.of(text) for run in runs)


def _words(text: str) -> set[str]:
    return {token.form for token in content(text)}


def _was_erased_elsewhere(zone: Zone, turn: Record) -> bool:
    """Only the id of an erased turn is left, and the same words give the same id in its session."""
    tombstones = zone.ledger().tombstones
    sessions = zone.turns(zone.catalog().one_erased_per_session()).values() if tombstones else ()
    return any(ids.evidence_id(each.session or "", "human", turn.statement) in tombstones for each in sessions)


def _is_being_answered(zone: Zone, turn: Record, session_id: str | None) -> bool:
    if session_id is None or turn.source.session_id != session_id:
        return False
    catalog = zone.catalog()
    own = zone.turns(catalog.sightings_of(turn.id)[-1:])
    return any(catalog.is_last_prompt(each.session, at) for at, each in own.items())


def _distinct(found: Iterator[Record]) -> Iterator[Record]:
    seen = set()
    for lead in found:
        if (words := ids.normalise(lead.statement).casefold()) not in seen:
            seen.add(words)
            yield lead
