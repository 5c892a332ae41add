"""Embeds the documents that have no vectors yet, while other processes may be merging and removing."""

from functools import lru_cache

import numpy as np

from carpeos.errors import ModelUnavailable
from carpeos.ports import Embedder
from carpeos_adapters.arrays import Floats, Rows
from carpeos_adapters.search.embedders import LocalEmbedder
from carpeos_adapters.search.passages import passages
from carpeos_adapters.search.segment import Segment
from carpeos_adapters.search.shelf import ShelfStore
from carpeos_adapters.search.vectors import Vectors, model_tag

BATCH = 256


class Enricher:
    def __init__(self, shelf: ShelfStore, embedder: Embedder) -> None:
        self._shelf = shelf
        self._embedder = embedder
        self._model = model_tag(embedder.name)
        # One at a time, so that embedding a long history takes no more memory than a short one.
        self._segment = lru_cache(maxsize=1)(shelf.segment)

    def waiting(self) -> dict[str, int]:
        """By segment, oldest first. Reads names only."""
        parts = self._shelf.vectors.current(self._model)
        done = {name: part.documents for name, part in parts.items()}
        counts = {entry.name: entry.documents - done.get(entry.name, 0) for entry in self._shelf.listed()}
        return {name: count for name, count in counts.items() if count}

    def step(self, limit: int) -> int:
        """Embed one batch of the newest waiting documents, and return its size."""
        for name in reversed(self.waiting()):
            segment = self._segment(name)
            rows = self._unembedded(name, segment)[::-1][: min(limit, BATCH)] if segment else []
            if segment and len(rows):
                self._publish(name, self._vectors(segment, rows), segment)
                return len(rows)
        return 0

    def _vectors(self, segment: Segment, rows: list[int]) -> Vectors:
        skimmer = self._embedder.skimmer if isinstance(self._embedder, LocalEmbedder) else None
        read: list[tuple[int, str]] = []
        skimmed: list[tuple[int, str]] = []
        for row in rows:
            for text, may_be_skimmed in passages(segment, row, is_a_memory=self._shelf.shelf == "memories"):
                (skimmed if skimmer and may_be_skimmed else read).append((row, text))
        parts = [embed(self._embedder, [text for _, text in read])] if read else []
        if skimmer and skimmed:
            parts.append(skimmer.skim([text for _, text in skimmed]))
        return Vectors.build([row for row, _ in read + skimmed], np.concatenate(parts))

    def _publish(self, name: str, fresh: Vectors, segment: Segment) -> None:
        if self._is_live(name):
            self._attach(name, fresh, segment)
            return
        # Merged meanwhile: follow each document, unless it was removed, or replaced by another text.
        for successor_name in self.waiting():
            if successor := self._segment(successor_name):
                self._attach(successor_name, fresh.moved(_follow(segment, fresh.owners, successor)), successor)

    def _attach(self, name: str, fresh: Vectors, segment: Segment) -> None:
        held = self._held(name)
        moves = np.arange(len(segment))
        if held:
            moves[held.owners] = -1
        fresh = fresh.moved(moves)
        if not fresh.documents:
            return
        part = self._shelf.vectors.save(name, self._model, Vectors.join([held, fresh]) if held else fresh)
        # An update swaps the manifest and then sweeps; this writes and then looks. One of the two sees the other.
        if not self._is_live(name):
            self._shelf.vectors.delete(part)

    def _is_live(self, name: str) -> bool:
        return any(entry.name == name for entry in self._shelf.listed())

    def _held(self, name: str) -> Vectors | None:
        part = self._shelf.vectors.current(self._model).get(name)
        return self._shelf.vectors.load(part) if part else None

    def _unembedded(self, name: str, segment: Segment) -> list[int]:
        held = self._held(name)
        return sorted(set(range(len(segment))).difference(held.owners.tolist() if held else ()))


def embed(embedder: Embedder, texts: list[str], *, as_query: bool = False) -> Floats:
    vectors = np.asarray(embedder.embed(texts, as_query=as_query), np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
        raise ModelUnavailable(f"The embedder {embedder.name} did not give one vector for each text.")
    return vectors


def _follow(old: Segment, rows: Rows, new: Segment) -> Rows:
    moves = np.full(len(old), -1)
    for row in set(rows.tolist()):
        for found in np.flatnonzero(new.facts["key"] == old.facts["key"][row]).tolist():
            if all(new.read(found, field) == old.read(row, field) for field in ("text", "name")):
                moves[row] = found
    return moves
