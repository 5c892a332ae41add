"""Which of the recorded verdicts on pairs of memories count."""

from collections import defaultdict
from collections.abc import Iterator

import attrs

from carpeos.domain.events import Event
from carpeos.domain.observation import Observation
from carpeos.domain.relation import Bearing, Comparison, Relation
from carpeos.domain.review import Rewording
from carpeos.domain.status.judgement import Judgement, Moment

_RELATION_RANK = 0


@attrs.frozen
class Link:
    one: Judgement
    other: Judgement
    verdict: Bearing
    rank: int


def links_among(judgements: list[Judgement], moment: Moment) -> list[Link]:
    """For each pair of statements the highest rank decides, and verdicts of that rank which differ are `unsure`."""
    by_statements: dict[frozenset[tuple[str | None, str]], list[Link]] = defaultdict(list)
    for link in _recorded(judgements, moment):
        ends = (link.one, link.other)
        if moment.projects.are_nested(link.one.scope_key or "", link.other.scope_key or ""):
            by_statements[frozenset((each.scope_key, each.statement) for each in ends)].append(link)
    counting: list[Link] = []
    for links in by_statements.values():
        rank = max(link.rank for link in links)
        highest = [link for link in links if link.rank == rank]
        agree = rank == _RELATION_RANK or len({link.verdict for link in highest}) == 1
        counting += highest if agree else [attrs.evolve(link, verdict="unsure") for link in highest]
    return counting


def _recorded(judgements: list[Judgement], moment: Moment) -> Iterator[Link]:
    by_id = {an_id: each for each in judgements for an_id in each.ids if each.words}
    for relation in moment.ledger.of_type(Relation):
        one, other = by_id.get(relation.first), by_id.get(relation.second)
        if one and other and not moment.coexist(relation.first, relation.second):
            yield Link(one, other, relation.relation, _RELATION_RANK)
    for event in moment.ledger.of_type(Comparison):
        one, other = by_id.get(event.first), by_id.get(event.second)
        read = [_statement_in(moment.ledger.events.get(wording)) for wording in event.wordings]
        if one and other and read == [one.statement, other.statement] and not moment.coexist(event.first, event.second):
            yield Link(one, other, event.verdict, event.rank)


def _statement_in(event: Event | None) -> str | None:
    if isinstance(event, Observation) and event.words:
        return event.words.statement
    return event.words.text if isinstance(event, Rewording) and event.words else None
