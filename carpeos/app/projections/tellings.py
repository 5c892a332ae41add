"""Which turns gave which instruction, so that a new turn is set beside its like and not beside the whole log.

It is split over many cache entries by subject, so a new turn reads and writes a small part of it.
"""

import json
import zlib
from collections.abc import Iterable

from carpeos.domain.policies.retelling import RETOLD
from carpeos.domain.project import place_key
from carpeos.domain.turn import Place
from carpeos.ports import Cache

_PREFIX = f"tellings-{RETOLD.name}-"
_STAMP = f"{_PREFIX}head"
_PARTS = 128
_KEPT = 40
"""How many of its latest turns are kept for a subject in one place."""

_Part = dict[str, dict[str, list[int]]]
"""Positions in the log, by subject and by the key of the place."""


class Tellings:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._parts: dict[str, _Part] = {}

    @property
    def stamp(self) -> str | None:
        """Of the last turn that was taken in."""
        return (self._cache.load(_STAMP) or b"").decode() or None

    def add(self, subject: str, position: int, place: Place) -> None:
        positions = self._part(subject).setdefault(subject, {}).setdefault(place_key(place), [])
        if position not in positions:
            positions.append(position)

    def positions(self, subject: str, places: Iterable[str]) -> list[int]:
        by_place = self._part(subject).get(subject, {})
        return [position for place in by_place.keys() & set(places) for position in by_place[place]]

    def save(self, stamp: str) -> None:
        """The stamp goes last, so after a crash the same turns are added again, which changes nothing."""
        for name, part in self._parts.items():
            kept = {subject: {key: at[-_KEPT:] for key, at in each.items()} for subject, each in part.items()}
            self._cache.save(name, json.dumps(kept).encode())
        self._cache.save(_STAMP, stamp.encode())

    def clear(self) -> None:
        for name in self._cache.names(_PREFIX):
            self._cache.delete(name)

    def _part(self, subject: str) -> _Part:
        name = f"{_PREFIX}{zlib.crc32(subject.encode()) % _PARTS}"
        if name not in self._parts:
            self._parts[name] = json.loads(self._cache.load(name) or b"{}")
        return self._parts[name]
