"""Remembers which files were imported whole, so that an import resumes and a repeat is quick.

The receipts name the last event of each zone that they fed, and are void once a zone lacks it: after a restore, say.
"""

import json
import os
from importlib.metadata import version
from pathlib import Path

from carpeos.domain.ids import derive_id
from carpeos.errors import CarpeOSError
from carpeos_adapters.home import zones_in
from carpeos_adapters.transcripts.routing import Router

_NAME = "imports-1"

Mark = tuple[int, str]


class Receipts:
    def __init__(self, router: Router) -> None:
        self._router = router
        # A later release may find turns that this one passes over.
        self._conditions = f"{version('carpeos')} {router.rules}"
        self._marks: dict[str, Mark] = {}
        self._turns: dict[str, tuple[str, int]] = {}
        if saved := router.here.cache.load(_NAME):
            marks, turns = json.loads(saved)
            if all(self._still_holds(zone, mark) for zone, mark in marks.items()):
                self._marks, self._turns = marks, turns

    def stamp(self, status: os.stat_result) -> str:
        parts = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino, self._conditions)
        return derive_id("stamp", *map(str, parts))

    def turns_in(self, path: Path, stamp: str) -> int | None:
        """How many turns the file had, if it was imported just as it is now."""
        known, turns = self._turns.get(_key(path), ("", 0))
        return turns if known == stamp else None

    def add(self, path: Path, stamp: str, turns: int) -> None:
        self._turns[_key(path)] = (stamp, turns)

    def save(self) -> None:
        """Only once every turn of the added files is stored."""
        for name, zone in self._router.opened.items():
            position = zone.store.head().position
            if entry := zone.store.fetch([position]).get(position):
                self._marks[name] = (position, entry.event_id)
        self._router.here.cache.save(_NAME, json.dumps([self._marks, self._turns]).encode())

    def _still_holds(self, zone: str, mark: Mark) -> bool:
        position, event_id = mark
        if zone not in zones_in(self._router.here.folder.home):
            return False
        try:
            entry = self._router.zone(zone).store.fetch([position]).get(position)
        except CarpeOSError:
            return False  # If this import needs that zone, storing will say what is wrong with it.
        return entry is not None and entry.event_id == event_id


def _key(path: Path) -> str:
    return derive_id("file", os.fsencode(path).hex())
