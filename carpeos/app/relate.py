"""Has a judge compare new memories with the rest, and records the verdicts that bear on a status.

A rule that was changed 300 times contradicts 299 others, but only the next of them outdates it. So only that link
is recorded, and when it stops counting the memory's status changes, which makes it new again.
"""

import hashlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import product
from typing import get_args

import attrs

from carpeos.app.author import Author
from carpeos.app.zone import Zone
from carpeos.domain.disjoint_sets import DisjointSets
from carpeos.domain.events import When
from carpeos.domain.ids import derive_id
from carpeos.domain.relation import Bearing, Comparison
from carpeos.domain.status.judgement import Judgement
from carpeos.domain.status.links import Link
from carpeos.domain.status.view import View, ViewRow
from carpeos.errors import ModelUnavailable
from carpeos.ports import RelationJudge

_LIVE = ("active", "outdated", "held")
# New links change statuses, and those rarely call for further links.
_MOST_ROUNDS = 3


@attrs.define(eq=False)
class _Statement:
    """One wording in one scope, however often it was said."""

    lead: Judgement
    rows: list[ViewRow] = attrs.Factory(list)
    said: list[When] = attrs.Factory(list)
    in_force_at: list[When] = attrs.Factory(list)
    """The occasions on which it was promoted, and so can outdate another."""

    @property
    def digest(self) -> str:
        rows = [(row.record.status, row.record.replaced_by, row.ids) for row in self.rows]
        state = (self.lead.scope_key, self.lead.statement, rows, len(self.said), len(self.in_force_at))
        return hashlib.blake2b(ascii(state).encode(), digest_size=8).hexdigest()

    @property
    def is_current(self) -> bool:
        return bool(self.in_force_at) and any(row.record.status != "outdated" for row in self.rows)


Pair = tuple[_Statement, _Statement]
"""The one that was said first, and the other."""


def relate(zone: Zone, author: Author, judge: RelationJudge, *, everything: bool = False) -> int:
    """Returns how many verdicts were recorded."""
    # What this device has compared. Losing it only means comparing again.
    name = derive_id("compared", judge.policy.name)
    compared = set() if everything else set((zone.cache.load(name) or b"").decode().split())
    verdicts: dict[tuple[str, str], Bearing] = {}
    recorded = 0
    for _ in range(_MOST_ROUNDS):
        view = zone.view()
        statements = _statements_in(view)
        digests = {each: each.digest for each in statements.values()}
        fresh = {each for each, digest in digests.items() if digest not in compared}
        events = list(_Round(view, statements, fresh, judge, verdicts).comparisons(author)) if fresh else []
        zone.commit(events)
        recorded += len(events)
        if set(digests.values()) != compared:
            compared = set(digests.values())
            zone.cache.save(name, " ".join(compared).encode())
        if not events:
            break
    return recorded


def _statements_in(view: View) -> dict[tuple[str | None, str], _Statement]:
    statements: dict[tuple[str | None, str], _Statement] = {}
    for row in reversed(view.rows):
        for judgement in row.judgements if row.record.status in _LIVE else ():
            each = statements.setdefault((judgement.scope_key, judgement.statement), _Statement(judgement))
            each.rows.append(row)
            each.said += judgement.occasions
            each.in_force_at += judgement.occasions if judgement.stands else ()
    for each in statements.values():
        each.said.sort()
        each.in_force_at.sort()
    return statements


@attrs.define
class _Round:
    _view: View
    _statements: dict[tuple[str | None, str], _Statement]
    _fresh: set[_Statement]
    _judge: RelationJudge
    _verdicts: dict[tuple[str, str], Bearing]
    """What the judge has said so far, by earlier and later text."""

    def comparisons(self, author: Author) -> Iterator[Comparison]:
        policy, known = self._judge.policy, self._known()
        open_to_review = [
            pair for pair, link in known.items() if link.rank < policy.rank and self._fresh.intersection(pair)
        ]
        judged = self._judged([*open_to_review, *(pair for pair in self._shortlist() if pair not in known)])
        standing = {pair: link.verdict for pair, link in known.items()} | judged
        needed = _needed(standing, known.keys())
        for pair, verdict in judged.items():
            if (verdict != known[pair].verdict) if pair in known else pair in needed:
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

    def _known(self) -> dict[Pair, Link]:
        known = {}
        for link in self._view.links:
            one, other = (self._statements.get((each.scope_key, each.statement)) for each in (link.one, link.other))
            if one and other and one is not other:
                known[_in_order(one, other)] = link
        return known

    def _shortlist(self) -> Iterator[Pair]:
        projects = self._view.projects
        families: dict[str, dict[str, list[_Statement]]] = defaultdict(lambda: defaultdict(list))
        for (scope_key, text), each in self._statements.items():
            families[projects.family_of(scope_key or "")][text].append(each)
        for by_text in families.values():
            fresh = {text for text, each in by_text.items() if self._fresh.intersection(each)}
            for texts in self._judge.shortlist(list(by_text), fresh) if fresh and len(by_text) > 1 else ():
                for one, other in product(*(by_text[text] for text in texts)):
                    is_beside = projects.are_nested(one.lead.scope_key or "", other.lead.scope_key or "")
                    if is_beside and not _are_meant_together(one, other, self._view):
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


def _are_meant_together(one: _Statement, other: _Statement, view: View) -> bool:
    """Given in one turn, or kept side by side by the person."""
    is_one_breath = one.lead.winner.evidence_id == other.lead.winner.evidence_id and one.said == other.said
    return is_one_breath or view.coexist(one.lead.clause.id, other.lead.clause.id)


def _needed(verdicts: dict[Pair, Bearing], recorded: Collection[Pair]) -> set[Pair]:
    """The fewest pairs that give every memory the status which all of them would."""
    by_verdict: dict[Bearing, list[Pair]] = defaultdict(list)
    for pair in sorted(verdicts, key=lambda pair: (pair not in recorded, pair[0].said[0], pair[1].said[0])):
        by_verdict[verdicts[pair]].append(pair)
    needed = _next_contradictions(by_verdict["contradicts"])
    needed.update(pair for pair in by_verdict["unsure"] if pair[0].is_current and pair[1].is_current)
    needed.update({pair[1]: pair for pair in reversed(by_verdict["resembles"]) if pair[0].is_current}.values())
    topics = DisjointSets()
    for pair in by_verdict["repeats"]:
        one, other = (each.lead.clause.id for each in pair)
        if pair[0].in_force_at and pair[1].in_force_at and topics.find(one) != topics.find(other):
            topics.join(one, other)
            needed.add(pair)
    return needed


def _next_contradictions(pairs: list[Pair]) -> set[Pair]:
    """For each time that a thing was said: the first word against it that came later, and one at the same moment."""
    nearest: dict[tuple[_Statement, When, bool], tuple[When, Pair]] = {}
    for pair in pairs:
        for one, other in (pair, pair[::-1]):
            for when in one.said:
                start = bisect_left(other.in_force_at, when)
                for against in other.in_force_at[start : start + 2]:
                    key = (one, when, against == when)
                    if key not in nearest or against < nearest[key][0]:
                        nearest[key] = (against, pair)
    return {pair for _, pair in nearest.values()}
