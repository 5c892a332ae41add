"""Which of the recorded verdicts on pairs of memories count."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import attrs

from carpeos.domain.events import Event
from carpeos.domain.observation import Observation
from carpeos.domain.relation import Bearing, Comparison, Relation
from carpeos.domain.review import Coexistence, Rewording
from carpeos.domain.status.judgement import Judgement, Moment

_RELATION_RANK = 0
KEPT_BOTH = math.inf
"""The rank of the person's word that two memories stand side by side."""


@attrs.frozen
class Link:
    """It holds for the twins of both ends too."""

    one: Judgement
    other: Judgement
    verdict: Bearing
    rank: float


def links_among(judgements: list[Judgement], moment: Moment) -> list[Link]:
    """For each pair of statements the highest rank decides, and verdicts of that rank which differ are `unsure`."""
    by_statements: dict[frozenset[str], list[Link]] = defaultdict(list)
    for link in _recorded(judgements, moment):
        ends = frozenset((link.one.twin_key, link.other.twin_key))
        if len(ends) > 1 and moment.projects.are_nested(link.one.scope_key or "", link.other.scope_key or ""):
            by_statements[ends].append(link)
    counting: list[Link] = []
    for links in by_statements.values():
        rank = max(link.rank for link in links)
        highest = [*{link.verdict: link for link in links if link.rank == rank}.values()]
        agree = rank == _RELATION_RANK or len(highest) == 1
        counting += highest if agree else [attrs.evolve(highest[0], verdict="unsure")]
    return counting


def _recorded(judgements: list[Judgement], moment: Moment) -> Iterator[Link]:
    ledger = moment.ledger
    by_id = {an_id: each for each in judgements for an_id in each.ids if each.words}
    for relation in ledger.of_type(Relation):
        one, other = by_id.get(relation.first), by_id.get(relation.second)
        if one and other and not any(_is_later(ledger.events[each.wording_id], relation) for each in (one, other)):
            yield Link(one, other, relation.relation, _RELATION_RANK)
    for event in ledger.of_type(Comparison):
        one, other = by_id.get(event.first), by_id.get(event.second)
        read = [_statement_in(ledger.events.get(wording)) for wording in event.wordings]
        if one and other and read == [one.statement, other.statement]:
            yield Link(one, other, event.verdict, event.rank)
    for act in ledger.of_type(Coexistence):
        for one, other in product(map(by_id.get, act.targets), map(by_id.get, act.others)):
            if one and other:
                yield Link(one, other, "unrelated", KEPT_BOTH)


def _is_later(wording: Event, relation: Relation) -> bool:
    """A Relation names no wording, so only the time shows that a person has reworded one of its ends."""
    return isinstance(wording, Rewording) and wording.when > relation.when


def _statement_in(event: Event | None) -> str | None:
    if isinstance(event, Observation) and event.words:
        return event.words.statement
    return event.words.text if isinstance(event, Rewording) and event.words else None
