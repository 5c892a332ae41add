"""How one project's memories bear on each other: a later one may contradict, repeat or resemble an earlier one.

A link depends on its two statements alone, so the order of arrival cannot matter. Two statements are compared only
when one holds every word of a handle of the other, which an inverted index finds without trying all pairs.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import product
from typing import Literal

import attrs

from carpeos.domain.policies.text.quantities import with_quantities
from carpeos.domain.policies.text.reversal import handles, overturns, restates
from carpeos.domain.policies.text.stance import Force, Stance, stance_of
from carpeos.domain.policies.text.tokens import Token, mentioning, tokens

Relation = Literal["contradicts", "repeats", "resembles"]
_LONGEST = 1000
"""Past this many characters a text is a document, which no one remark overturns."""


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
    """The links of every pair with a fresh member, except between statements that are the same to the letter.

    Of two statements made at the same moment, the one with the lower id counts as the earlier.
    """
    fresh_ids = set(fresh)
    sayings: defaultdict[str, list[Stated]] = defaultdict(list)
    for stated in statements if fresh_ids else ():
        if len(stated.statement) <= _LONGEST:
            sayings[stated.statement].append(stated)
    new = {text for text, said in sayings.items() if any(stated.id in fresh_ids for stated in said)}
    stances, keys = _read(sayings, new)
    for one, other in sorted(_comparable(stances, keys, new)):
        for first, second in ((one, other), (other, one)):
            pairs = [
                (earlier, later)
                for earlier, later in product(sayings[first], sayings[second])
                if (earlier.said_at, earlier.id) < (later.said_at, later.id) and {earlier.id, later.id} & fresh_ids
            ]
            if pairs and (relation := _relation(stances[first], stances[second])):
                yield from (Link(earlier.id, later.id, relation) for earlier, later in pairs)


def _read(texts: Iterable[str], new: set[str]) -> tuple[dict[str, Stance], dict[str, set[str]]]:
    """The stance and index keys of each text that is new, or may have a key in common with a new one."""
    rows = {text: list(with_quantities(tokens(text))) for text in new}
    wanted = {key for row in rows.values() for key in _keys(row)}
    rows |= {text: list(with_quantities(tokens(text))) for text in mentioning(set(texts) - new, wanted)}
    return {text: stance_of(row) for text, row in rows.items()}, {text: _keys(row) for text, row in rows.items()}


def _keys(row: Iterable[Token]) -> set[str]:
    return {key for token in row if token.role in ("word", "choice", "shift") for key in (token.form, *token.families)}


def _comparable(stances: Mapping[str, Stance], keys: Mapping[str, set[str]], new: set[str]) -> set[tuple[str, str]]:
    among_all = _index(keys)
    among_new = _index({text: keys[text] for text in new})
    pairs = set()
    for text, stance in stances.items():
        index = among_all if text in new else among_new
        for handle in handles(stance):
            holders = set.intersection(*sorted((index[key] for key in handle), key=len))
            pairs |= {(min(text, other), max(text, other)) for other in holders if other != text}
    return pairs


def _index(keys: Mapping[str, set[str]]) -> defaultdict[str, set[str]]:
    index = defaultdict(set)
    for text, found in keys.items():
        for key in found:
            index[key].add(text)
    return index


def _relation(earlier: Stance, later: Stance) -> Relation | None:
    if restates(later, earlier):
        if any(position.force is Force.SWITCH for position in later.positions):
            return None  # "Back to npm" follows a change, so it has to stand as a memory of its own.
        return "repeats" if later.explanation <= earlier.explanation else "resembles"
    return "contradicts" if overturns(later, earlier) else None
