"""Has a judge compare new memories with the rest, and records the verdicts that bear on a status.

A rule that was changed 300 times contradicts 299 others, but only the next of them outdates it. So only that link
is recorded, and when it stops counting the memory's status changes, which makes it new again.
"""

import hashlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import permutations, product
from typing import get_args

import attrs

from carpeos.app.author import Author
from carpeos.app.bookmarks import Bookmarks
from carpeos.app.zone import Zone
from carpeos.domain.disjoint_sets import DisjointSets
from carpeos.domain.events import When
from carpeos.domain.ids import derive_id
from carpeos.domain.policies.weighed_signs import PERMITTED
from carpeos.domain.relation import Bearing, Comparison
from carpeos.domain.status.judgement import Judgement
from carpeos.domain.status.links import KEPT_BOTH, Link
from carpeos.domain.status.view import View, ViewRow
from carpeos.errors import ModelUnavailable
from carpeos.ports import RelationJudge

_LIVE = ("active", "outdated", "held", "expired")


@attrs.define(eq=False)
class _Statement:
    """One wording in one scope, however often it was said."""

    lead: Judgement
    topic: str
    waits_on: str | None
    """The unmerged branch that it keeps to."""
    said: list[When] = attrs.Factory(list)
    in_force_at: list[When] = attrs.Factory(list)
    """The occasions on which it can outdate another."""
    is_promoted: bool = False
    is_current: bool = False
    can_expire: bool = False


Pair = tuple[_Statement, _Statement]
"""The one that was said first, and the other."""


Verdicts = dict[tuple[str, str], Bearing]
"""What a judge has said so far, by earlier and later text."""


def relate(zone: Zone, author: Author, *judges: RelationJudge, everything: bool = False) -> int:
    """Returns how many verdicts were recorded."""
    verdicts: list[Verdicts] = [{} for _ in judges]
    recorded = at = 0
    while at < len(judges):
        new = _run(zone, author, judges[at], verdicts[at], everything=everything and not recorded)
        # New links change statuses, and those may call for further links, from any of the judges.
        recorded, at = recorded + new, 0 if new else at + 1
    return recorded


def _run(zone: Zone, author: Author, judge: RelationJudge, verdicts: Verdicts, *, everything: bool) -> int:
    bookmarks, views = Bookmarks(zone, derive_id("compared", judge.policy.name)), zone.views()
    events: list[Comparison] = []
    notes = {}
    for partition in bookmarks.partitions if everything else bookmarks.behind:
        rows, compared = views.rows_in(partition), set() if everything else bookmarks.notes(partition)
        digests = _digests(rows)
        notes[partition] = set(digests.values())
        if notes[partition] != compared:
            statements = _statements_in(rows)
            fresh = {each for each in statements.values() if digests[each.topic] not in compared}
            events += _Round(views.of([partition]), statements, fresh, judge, verdicts).comparisons(author)
    zone.commit(events)
    bookmarks.advance(notes)
    return len(events)


def _is_compared(row: ViewRow) -> bool:
    return row.record.status in _LIVE or any(map(_lifts_a_ban, row.judgements))


def _lifts_a_ban(judgement: Judgement) -> bool:
    """The reader names the memory that its reversals undo. The rules leave that to a judge."""
    return judgement.overturns and PERMITTED in judgement.winner.reasons


def _digests(rows: list[ViewRow]) -> dict[str, str]:
    """One for each topic, since a link to any wording in it counts for all."""
    states: dict[str, list[object]] = defaultdict(list)
    for row in rows:
        if row.topic and _is_compared(row):
            record = row.record
            clauses = [(each.clause.id, each.twin_key, each.stands, len(each.occasions)) for each in row.judgements]
            states[row.topic].append(
                (record.status, record.replaced_by, record.replaced_on, record.conflicts_with, clauses)
            )
    return {topic: hashlib.blake2b(ascii(each).encode(), digest_size=8).hexdigest() for topic, each in states.items()}


def _statements_in(rows: list[ViewRow]) -> dict[str, _Statement]:
    statements: dict[str, _Statement] = {}
    for row in reversed(rows):
        for judgement in row.judgements if _is_compared(row) else ():
            each = statements.setdefault(
                judgement.twin_key,
                _Statement(judgement, row.topic or "", row.waits_on.branch if row.waits_on else None),
            )
            each.said += judgement.occasions
            each.in_force_at += judgement.occasions if judgement.stands or _lifts_a_ban(judgement) else ()
            each.is_promoted |= judgement.stands
            each.can_expire |= judgement.valid_until is not None
            each.is_current |= judgement.stands and row.record.status != "outdated"
    for each in statements.values():
        each.said.sort()
    return statements


@attrs.define
class _Round:
    _view: View
    _statements: dict[str, _Statement]
    _fresh: set[_Statement]
    _judge: RelationJudge
    _verdicts: Verdicts

    def comparisons(self, author: Author) -> Iterator[Comparison]:
        policy, known = self._judge.policy, self._known()
        open_to_review = [
            pair for pair, links in known.items() if links[0].rank < policy.rank and self._fresh.intersection(pair)
        ]
        judged = self._judged([*open_to_review, *(pair for pair in self._shortlist() if pair not in known)])
        standing = {pair: links[0].verdict for pair, links in known.items()} | judged
        kept = [pair for pair, links in known.items() if links[0].rank == KEPT_BOTH]
        needed = _needed(self._statements.values(), standing, known.keys(), kept)
        for pair, verdict in judged.items():
            if all(link.verdict != verdict for link in known[pair]) if pair in known else pair in needed:
                first, second = (each.lead for each in pair)
                yield Comparison(
                    **author.as_policy(),
                    first=first.clause.id,
                    second=second.clause.id,
                    wordings=(first.wording_id, second.wording_id),
                    verdict=verdict,
                    policy=policy.name,
                    rank=policy.rank,
                )

    def _known(self) -> dict[Pair, list[Link]]:
        """The links of one pair have one rank."""
        known: dict[Pair, list[Link]] = {}
        for link in self._view.links:
            one, other = (self._statements.get(each.twin_key) for each in (link.one, link.other))
            if one and other:
                known.setdefault(_in_order(one, other), []).append(link)
        return known

    def _shortlist(self) -> Iterator[Pair]:
        projects = self._view.projects
        families: dict[str, dict[str, list[_Statement]]] = defaultdict(lambda: defaultdict(list))
        for each in self._statements.values():
            families[projects.family_of(each.lead.scope_key or "")][each.lead.statement].append(each)
        for by_text in families.values():
            fresh = {text for text, each in by_text.items() if self._fresh.intersection(each)}
            for texts in self._judge.shortlist(list(by_text), fresh) if fresh and len(by_text) > 1 else ():
                for one, other in product(*(by_text[text] for text in texts)):
                    is_beside = projects.are_nested(one.lead.scope_key or "", other.lead.scope_key or "")
                    if is_beside and one is not other and not _are_one_breath(one, other):
                        yield _in_order(one, other)

    def _judged(self, pairs: list[Pair]) -> dict[Pair, Bearing]:
        verdicts = dict(zip(pairs, self._compare(pairs), strict=True))
        # Each may have been said after the other.
        both_ways = [
            (a, b) for (a, b), verdict in verdicts.items() if verdict == "unrelated" and a.said[-1] > b.said[0]
        ]
        return verdicts | dict(zip(both_ways, self._compare([(b, a) for a, b in both_ways]), strict=True))

    def _compare(self, pairs: list[Pair]) -> list[Bearing]:
        texts = [(earlier.lead.statement, later.lead.statement) for earlier, later in pairs]
        if asked := [each for each in dict.fromkeys(texts) if each not in self._verdicts]:
            answers = self._judge.compare(asked)
            if len(answers) != len(asked) or not set(answers).issubset(get_args(Bearing)):
                raise ModelUnavailable(f"{self._judge.policy.name} did not give one known verdict for each pair.")
            self._verdicts.update(zip(asked, answers, strict=True))
        return [self._verdicts[each] for each in texts]


def _in_order(one: _Statement, other: _Statement) -> Pair:
    return (one, other) if (one.said[0], one.lead.clause.id) < (other.said[0], other.lead.clause.id) else (other, one)


def _are_one_breath(one: _Statement, other: _Statement) -> bool:
    """What is given in one turn is meant together."""
    return one.lead.winner.evidence_id == other.lead.winner.evidence_id and one.said == other.said


def _needed(
    statements: Collection[_Statement], verdicts: dict[Pair, Bearing], recorded: Collection[Pair], kept: Iterable[Pair]
) -> set[Pair]:
    """The fewest pairs that give every memory the status which all of them would."""
    bearing = (pair for pair, verdict in verdicts.items() if verdict != "unrelated")
    pairs = sorted(bearing, key=lambda pair: (pair not in recorded, pair[0].said[0], pair[1].said[0]))
    needed, joined = set[Pair](), DisjointSets()
    for one, other in (pair for pair in pairs if verdicts[pair] == "repeats"):
        if one.is_promoted and other.is_promoted and joined.find(one.topic) != joined.find(other.topic):
            joined.join(one.topic, other.topic)
            needed.add((one, other))
    topics = {each: joined.find(each.topic) for each in statements}
    # One pair speaks for its two topics, and none does for two that the person has kept side by side.
    side_by_side = {frozenset(map(topics.get, pair)) for pair in kept}
    expiring = {topics[each] for each in statements if each.can_expire}
    speaking: dict[Bearing, dict[object, Pair]] = defaultdict(dict)
    for pair in pairs:
        ends, verdict = frozenset(map(topics.get, pair)), verdicts[pair]
        if len(ends) == 1 or ends in side_by_side:
            continue
        if not expiring.isdisjoint(ends):
            # No event marks an expiry, so nothing would be compared again then.
            needed.add(pair)
        elif verdict == "contradicts" or (pair[0].is_current and pair[1].is_current):
            # A near-duplicate is held by any one earlier memory.
            speaking[verdict].setdefault({"contradicts": ends, "resembles": pair[1]}.get(verdict, pair), pair)
    needed.update(speaking["unsure"].values(), speaking["resembles"].values())
    return needed | _next_contradictions(speaking["contradicts"].values(), topics)


def _next_contradictions(pairs: Iterable[Pair], topics: dict[_Statement, str]) -> set[Pair]:
    """For each time that a thing was said: the first word against it that came later, and one at the same moment."""
    said: dict[str, list[When]] = defaultdict(list)
    in_force_at: dict[str, list[When]] = defaultdict(list)
    for each, topic in topics.items():
        said[topic] += each.said
        in_force_at[topic] += each.in_force_at
    in_force_at = {topic: sorted(set(times)) for topic, times in in_force_at.items()}
    # A word from an unmerged branch settles nothing elsewhere, so it does not stand in for the next one.
    branches = {topic: each.waits_on for each, topic in topics.items() if each.waits_on}
    nearest: dict[tuple[str, When, bool, str | None], tuple[When, Pair]] = {}
    for pair in pairs:
        for one, other in permutations(topics[each] for each in pair):
            for when in said[one]:
                start = bisect_left(in_force_at[other], when)
                for against in in_force_at[other][start : start + 2]:
                    key = (one, when, against == when, branches.get(other))
                    if key not in nearest or against < nearest[key][0]:
                        nearest[key] = (against, pair)
    return {pair for _, pair in nearest.values()}
