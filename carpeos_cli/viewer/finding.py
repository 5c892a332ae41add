"""Search as the person types. The index knows whole words only, so what holds the letters so far is found by a scan."""

import re
from typing import NamedTuple

import attrs

from carpeos.app.filters import STATUSES, Filters
from carpeos.domain.record import IN_FORCE, Record
from carpeos.memory import Memory

TURNS_SCANNED = 3000
"""The newest. Older turns are found by whole words."""
_RANKED = 30
_SEARCHED = set(STATUSES) - {"erased", "evidence"}
_BEFORE_A_MATCH, _PASSAGE = 40, 300


class Found(NamedTuple):
    literal: list[Record]
    close: list[Record]
    """In meaning."""


def memories_for(memory: Memory, query: str, filters: Filters) -> Found:
    """Of any status, with the lessons and the lines of rule files."""
    ranked = memory.search(query, limit=_RANKED, include_held=True, include_outdated=True, **filters)
    literal = _holding(query, memory.list(status=_SEARCHED, include_files=True, **filters), ranked)
    literal.sort(key=lambda record: (record.status not in IN_FORCE, record.status == "rejected"))
    ids = {record.id for record in literal}
    return Found(literal, [record for record in ranked if record.id not in ids])


def turns_for(memory: Memory, query: str, filters: Filters) -> Found:
    """Each from just before the match. The index also ranks a match's neighbours, so it is only a fallback."""
    of_turns = filters | {"kind": "evidence"}
    ranked = memory.search(query, limit=_RANKED, **of_turns)
    turns = {turn.id: turn for turn in memory.list(limit=TURNS_SCANNED, **of_turns)}
    turns |= {turn.id: memory.get(turn.id) for turn in ranked if turn.id not in turns}
    literal = [_from_the_match(turn, query) for turn in _holding(query, [*turns.values()], ranked)]
    return Found(literal, [] if literal else ranked)


def _holding(query: str, records: list[Record], ranked: list[Record]) -> list[Record]:
    words, rank = query.casefold().split(), {record.id: at for at, record in enumerate(ranked)}
    found = [each for each in records if all(map(each.statement.casefold().__contains__, words))]
    return sorted(found, key=lambda record: rank.get(record.id, _RANKED))


def _from_the_match(turn: Record, query: str) -> Record:
    found = re.search(re.escape(max(query.split(), key=len, default="")), turn.statement, re.IGNORECASE)
    start = max(found.start() - _BEFORE_A_MATCH, 0) if found else 0
    passage = f"{'…' if start else ''}{turn.statement[start : start + _PASSAGE]}"
    return attrs.evolve(turn, statement=passage, source=attrs.evolve(turn.source, quote=""))
