"""Remembers which files were imported whole, so that an import resumes and a repeat is quick.

The receipts name the last event of each zone that they fed, and are void once a zone lacks it: after a restore, say.
"""

import json
import os
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from carpeos.codec import VOCABULARY
from carpeos.domain.ids import derive_id
from carpeos.domain.project import place_key
from carpeos.errors import CarpeOSError
from carpeos_adapters.home.importer.zones import Destinations
from carpeos_adapters.home.layout import zones_in
from carpeos_adapters.transcripts.database import version_of

_NAME = "imports-2"

Mark = tuple[int, str]


class Receipt(NamedTuple):
    stamp: str
    turns: int
    problems: Sequence[tuple[int, str]]
    """The lines that were skipped, and why."""


class Receipts:
    def __init__(self, zones: Destinations) -> None:
        self._zones = zones
        # A later release may find turns that this one passes over.
        self._conditions = f"{version('carpeos')} {VOCABULARY} {zones.rules}"
        self._marks: dict[str, Mark] = {}
        self._files: dict[str, Receipt] = {}
        if saved := zones.here.storage.cache.load(_NAME):
            marks, files = json.loads(saved)
            if all(self._still_holds(zone, mark) for zone, mark in marks.items()):
                self._marks, self._files = marks, {key: Receipt(*fields) for key, fields in files.items()}

    def stamp(self, path: Path) -> str:
        return derive_id("stamp", str(version_of(path)), self._conditions)

    def in_this_project(self, stamp: str) -> str:
        """For a file whose turns name no folder, and so go to whichever project imports it."""
        return derive_id("stamp", stamp, place_key(self._zones.here.memory.place))

    def find(self, path: Path, stamp: str) -> Receipt | None:
        """None unless the file was imported just as it is now."""
        receipt = self._files.get(_key(path))
        return receipt if receipt and receipt.stamp in (stamp, self.in_this_project(stamp)) else None

    def add(self, path: Path, receipt: Receipt) -> None:
        self._files[_key(path)] = receipt

    def save(self) -> None:
        """Only once every turn of the added files is stored."""
        for name, zone in self._zones.opened.items():
            position = zone.storage.store.head().position
            if entry := zone.storage.store.fetch([position]).get(position):
                self._marks[name] = (position, entry.event_id)
        self._zones.here.storage.cache.save(_NAME, json.dumps([self._marks, self._files]).encode())

    def _still_holds(self, zone: str, mark: Mark) -> bool:
        position, event_id = mark
        if zone not in zones_in(self._zones.here.storage.folder.home):
            return False
        try:
            entry = self._zones.named(zone).storage.store.fetch([position]).get(position)
        except CarpeOSError:
            return False  # If this import needs that zone, storing will say what is wrong with it.
        return entry is not None and entry.event_id == event_id


def _key(path: Path) -> str:
    return derive_id("file", os.fsencode(path).hex())
