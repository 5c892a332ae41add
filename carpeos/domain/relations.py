"""How one project's memories bear on each other: a later one may contradict, repeat or resemble an earlier one."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Literal

import attrs

from carpeos.domain.language.comparison import overturns, restates
from carpeos.domain.language.stance import Force, Stance, stance_of
from carpeos.domain.language.tokens import tokens

Relation = Literal["contradicts", "repeats", "resembles"]
_LONGEST = 1000


@attrs.frozen
class Stated:
    id: str
    statement: str
    said_at: datetime


@attrs.frozen
class Link:
    earlier: str
    later: str
    relation: Relation


def find_links(statements: Sequence[Stated], fresh: Collection[str]) -> Iterator[Link]:
    """The links of every pair with a fresh member. A link depends on its two statements alone."""
    fresh = set(fresh)
    stances = {s.id: stance_of(tokens(s.statement[:_LONGEST])) for s in statements}
    index = defaultdict(list)
    for s in statements:
        for key in {k for p in stances[s.id].positions for k in (*p.words, *p.values)}:
            index[key].append(s)
    pairs = {(a, b) for group in index.values() for a in group if a.id in fresh for b in group if a.id != b.id}
    for a, b in {tuple(sorted(pair, key=lambda s: (s.said_at, s.id))) for pair in pairs}:
        if relation := _relation(stances[a.id], stances[b.id]):
            yield Link(a.id, b.id, relation)


def _relation(earlier: Stance, later: Stance) -> Relation | None:
    if restates(later, earlier):
        if later.force is Force.SWITCH:
            return None  # "Back to npm" follows a change, so it has to stand as a memory of its own.
        return "repeats" if later.explanation <= earlier.explanation else "resembles"
    return "contradicts" if overturns(later, earlier) else None
