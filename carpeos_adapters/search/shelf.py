"""One shelf of the index, as parts in the cache.

    index-SHELF                       the manifest: a stamp and the live segments, in order
    index-SHELF-SEGMENT-keys          fingerprints of the ids, so that an update need not read the documents
    index-SHELF-SEGMENT-documents     a Segment
    index-SHELF-SEGMENT-...           what `vectors` derives from it

A segment holds one group of documents, so that a search in one project reads no other's turns.
A segment's name is random and its parts never change. An update writes new segments, swaps the manifest, and then
deletes whatever the manifest does not name.
"""

import json
import os
from collections.abc import Collection, Sequence
from itertools import groupby, islice
from operator import attrgetter

import attrs
import numpy as np
from numpy.typing import NDArray

from carpeos.ports import Cache, Document, Shelf
from carpeos_adapters.arrays import Arrays, among, fingerprints, pack, unpack
from carpeos_adapters.search.segment import MAX_DOCUMENTS, Segment, renumber
from carpeos_adapters.search.vectors import VectorStore

# Raise it when the parts or the terms change: a shelf of another format reads as empty, and so is rebuilt.
FORMAT = 1
# A segment of long texts counts as full sooner, so that no merge or removal rewrites more than about 8 MB of text.
_BYTES_PER_DOCUMENT = 512
_READ_ATTEMPTS = 5


@attrs.frozen
class Listed:
    name: str
    documents: int
    weight: int
    group: str = ""
    places: tuple[int, ...] = attrs.field(default=(), converter=tuple)
    """The fingerprints of its documents' places. Empty where they are not known."""


@attrs.frozen
class Manifest:
    stamp: str
    segments: tuple[Listed, ...]


class _PartLost(Exception):
    """A part was merged away by another process, or is damaged."""


class ShelfStore:
    def __init__(self, cache: Cache, shelf: Shelf) -> None:
        self.shelf = shelf
        self._cache = cache
        self._name = f"index-{shelf}"
        self._segments: dict[str, Segment] = {}
        self._keys: dict[str, NDArray[np.uint64]] = {}
        self._reported_lost: Manifest | None = None
        self._lost_unreported = False
        self.vectors = VectorStore(cache, f"{self._name}-")

    def stamp(self) -> str | None:
        self._lost_unreported = False
        manifest = self._manifest()
        for _ in range(_READ_ATTEMPTS):
            if manifest is None or self._is_whole(manifest):
                return manifest.stamp if manifest else None
            previous, manifest = manifest, self._manifest()
            if manifest == previous:
                self._reported_lost = manifest
                break
        return None

    def listed(self) -> tuple[Listed, ...]:
        manifest = self._manifest()
        return manifest.segments if manifest else ()

    def segments(self, places: Collection[str] | None = None) -> dict[str, Segment]:
        """By name and in order, all that may have a document in one of the places, or after a loss none."""
        wanted = None if places is None else set(fingerprints(places).tolist())
        for _ in range(_READ_ATTEMPTS):
            listed = self.listed()
            names = [each.name for each in listed if wanted is None or not each.places or wanted & set(each.places)]
            found = {name: segment for name in names if (segment := self.segment(name))}
            self._segments |= found
            if len(found) == len(names):
                self._retain(listed)
                return found
        return {}

    def segment(self, name: str) -> Segment | None:
        """Unlike `segments`, this keeps nothing in memory."""
        try:
            return self._segment(name)
        except _PartLost:
            return None

    def update(self, stamp: str, add: Sequence[Document], remove: Collection[str]) -> None:
        """Needs the zone's write lock.

        A caller that has not heard of a loss believes that it adds to a whole shelf, and would leave a partial one.
        So after a loss, updates are dropped until `stamp` has been asked.
        """
        if not self._lost_unreported and not self._apply(stamp, add, remove):
            self.clear()
            self._lost_unreported = True

    def clear(self) -> None:
        self._cache.delete(self._name)
        self._sweep(keep=())
        self._lost_unreported = False

    def _apply(self, stamp: str, add: Sequence[Document], remove: Collection[str]) -> bool:
        manifest = self._manifest()
        listed = [] if manifest is None or manifest == self._reported_lost else list(manifest.segments)
        try:
            if remove:
                listed = self._without(listed, fingerprints(remove))
            by_group = attrgetter("group")
            for group, fresh in groupby(sorted(self._unknown(listed, add), key=by_group), by_group):
                while documents := list(islice(fresh, MAX_DOCUMENTS)):
                    listed = self._appended(listed, Segment.build(documents), group)
        except _PartLost:
            return False
        written = Manifest(stamp, tuple(listed))
        self._cache.save(self._name, json.dumps([FORMAT, *attrs.astuple(written)]).encode())
        self._sweep(keep=listed)
        return self._manifest() == written and self._is_whole(written)

    def _without(self, listed: list[Listed], keys: NDArray[np.uint64]) -> list[Listed]:
        remaining = []
        for entry in listed:
            kept = ~among(self._keys_of(entry.name), keys)
            if kept.all():
                remaining.append(entry)
            elif kept.any():
                moves = renumber([kept])
                remaining.append(self._write(Segment.join([self._segment(entry.name)], moves), entry.group))
                self.vectors.carry({entry.name: moves[0]}, remaining[-1].name)
        return remaining

    def _unknown(self, listed: list[Listed], documents: Sequence[Document]) -> list[Document]:
        if not documents:
            return []
        keys = fingerprints(document.id for document in documents)
        firsts = np.sort(np.unique(keys, return_index=True)[1])
        for entry in listed:
            firsts = firsts[~among(keys[firsts], self._keys_of(entry.name))]
        return [documents[position] for position in firsts]

    def _appended(self, listed: list[Listed], segment: Segment, group: str) -> list[Listed]:
        """Merges a group's newest segments while they are of like size, so a document is rewritten only a few times."""
        own = [entry for entry in listed if entry.group == group]
        split, weight = len(own), _weight(segment)
        while split and own[split - 1].weight <= min(2 * weight, MAX_DOCUMENTS - weight):
            split -= 1
            weight += own[split].weight
        names = [entry.name for entry in own[split:]]
        if not names:
            return [*listed, self._write(segment, group)]
        parts = [*map(self._segment, names), segment]
        moves = renumber([np.ones(len(part), bool) for part in parts])
        merged = self._write(Segment.join(parts, moves), group)
        self.vectors.carry(dict(zip(names, moves, strict=False)), merged.name)
        return [*(entry for entry in listed if entry.name not in names), merged]

    def _write(self, segment: Segment, group: str) -> Listed:
        name = f"{self._name}-{os.urandom(8).hex()}"
        self._cache.save(f"{name}-keys", pack({"keys": segment.facts["key"]}))
        self._cache.save(f"{name}-documents", pack(segment.to_arrays()))
        return Listed(name, len(segment), _weight(segment), group, sorted(set(segment.facts["place"].tolist())))

    def _sweep(self, keep: Sequence[Listed]) -> None:
        live = tuple(f"{entry.name}-" for entry in keep)
        for name in self._cache.names(f"{self._name}-"):
            if not name.startswith(live):
                self._cache.delete(name)
        self._retain(keep)

    def _retain(self, listed: Sequence[Listed]) -> None:
        live = {entry.name for entry in listed}
        self._segments = {name: segment for name, segment in self._segments.items() if name in live}
        self._keys = {name: keys for name, keys in self._keys.items() if name in live}
        self.vectors.retain(live)

    def _manifest(self) -> Manifest | None:
        try:
            version, stamp, segments = json.loads(self._cache.load(self._name) or b"")
            return Manifest(stamp, tuple(Listed(*entry) for entry in segments)) if version == FORMAT else None
        except (ValueError, TypeError):
            return None

    def _is_whole(self, manifest: Manifest) -> bool:
        present = set(self._cache.names(f"{self._name}-"))
        return all(f"{entry.name}-{part}" in present for entry in manifest.segments for part in ("keys", "documents"))

    def _segment(self, name: str) -> Segment:
        return self._segments.get(name) or Segment.from_arrays(self._part(f"{name}-documents"))

    def _keys_of(self, name: str) -> NDArray[np.uint64]:
        if name not in self._keys:
            self._keys[name] = self._part(f"{name}-keys")["keys"]
        return self._keys[name]

    def _part(self, name: str) -> Arrays:
        arrays = unpack(self._cache.load(name))
        if arrays is None:
            # Deleting a damaged part lets every process see the loss from the names alone.
            self._cache.delete(name)
            raise _PartLost
        return arrays


def _weight(segment: Segment) -> int:
    return max(len(segment), len(segment.strings) // _BYTES_PER_DOCUMENT)
