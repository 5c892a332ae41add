"""The int8 vectors of a shelf's segments, and their parts in the cache, which are written without the zone's lock.

    SEGMENT-MODEL-COUNT          the vectors of COUNT of the segment's documents; the highest COUNT is current
    SEGMENT-MODEL-COUNT-graph    an HNSW graph over exactly those

Vectors belong to a segment, and removing a document retires its segment, so a late write can only land on a name
that no reader follows and that the writer itself, or the next update, deletes.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from carpeos.ports import Cache
from carpeos_adapters.arrays import Floats, Rows, fingerprints, pack, quantise_rows, unpack

# Small enough that a block's floats stay in the processor's cache.
_BLOCK = 256


@attrs.frozen(eq=False)
class Vectors:
    owners: Rows
    """The row of each vector's document. A long document has several vectors, and one not yet embedded has none."""
    codes: NDArray[np.int8]
    scales: Floats

    @classmethod
    def build(cls, owners: Sequence[int], vectors: Floats) -> "Vectors":
        return cls(np.array(owners, np.int32), *quantise_rows(vectors))

    @classmethod
    def join(cls, parts: Sequence["Vectors"]) -> "Vectors":
        return cls(
            np.concatenate([part.owners for part in parts]),
            np.concatenate([part.codes for part in parts]),
            np.concatenate([part.scales for part in parts]),
        )

    def moved(self, moves: Rows) -> "Vectors":
        """With each owner renumbered, and without the vectors of those that move to -1."""
        owners = moves[self.owners].astype(np.int32)
        kept = owners >= 0
        return Vectors(owners[kept], self.codes[kept], self.scales[kept])

    @cached_property
    def documents(self) -> int:
        return int(np.count_nonzero(np.bincount(self.owners)))

    def floats(self, positions: Rows | slice) -> Floats:
        floats = self.codes[positions].astype(np.float32)
        floats *= self.scales[positions, None]
        return floats

    def scan(self, query: Floats, positions: Rows) -> Floats:
        """The dot products of the vectors at those positions with the query."""
        products = np.empty(len(positions), np.float32)
        for start in range(0, len(positions), _BLOCK):
            block = self.codes.take(positions[start : start + _BLOCK], axis=0)
            # Unlike `@`, this starts no BLAS threads, which stall on a busy machine.
            products[start : start + _BLOCK] = np.vecdot(block.astype(np.float32), query)
        return products * self.scales[positions]


_NAME = re.compile(r"(.+)-([0-9a-f]{16})-(\d+)")


class Part(NamedTuple):
    segment: str
    model: str
    documents: int

    @property
    def name(self) -> str:
        return f"{self.segment}-{self.model}-{self.documents}"

    @property
    def graph_name(self) -> str:
        return f"{self.name}-graph"


def model_tag(embedder_name: str) -> str:
    return f"{fingerprints([embedder_name])[0]:016x}"


class VectorStore:
    def __init__(self, cache: Cache, prefix: str) -> None:
        self._cache = cache
        self._prefix = prefix
        self._loaded: dict[str, tuple[Part, Vectors]] = {}

    def current(self, model: str) -> dict[str, Part]:
        """By segment. Reads names only."""
        return {part.segment: part for part in self._parts() if part.model == model}

    def load(self, part: Part) -> Vectors | None:
        held = self._loaded.get(part.segment)
        if held and held[0] == part:
            return held[1]
        arrays = unpack(self._cache.load(part.name))
        if arrays is None:
            self.delete(part)
            return None
        vectors = Vectors(**arrays)
        self._loaded[part.segment] = part, vectors
        return vectors

    def save(self, segment: str, model: str, vectors: Vectors) -> Part:
        saved = Part(segment, model, vectors.documents)
        self._cache.save(saved.name, pack(attrs.asdict(vectors)))
        for part in [part for part in self._parts() if part[:2] == saved[:2]][:-1]:
            self.delete(part)
        return saved

    def delete(self, part: Part) -> None:
        self._cache.delete(part.name)
        self._cache.delete(part.graph_name)

    def carry(self, moves: Mapping[str, Rows], target: str) -> None:
        """Copy every model's vectors from segments that are being replaced into their successor."""
        for model in {part.model for part in self._parts() if part.segment in moves}:
            parts = [part for part in self.current(model).values() if part.segment in moves]
            moved = [vectors.moved(moves[part.segment]) for part in parts if (vectors := self.load(part))]
            if any(vectors.documents for vectors in moved):
                self.save(target, model, Vectors.join(moved))

    def retain(self, segments: Collection[str]) -> None:
        self._loaded = {name: held for name, held in self._loaded.copy().items() if name in segments}

    def _parts(self) -> list[Part]:
        matches = map(_NAME.fullmatch, self._cache.names(self._prefix))
        return sorted(Part(match[1], match[2], int(match[3])) for match in matches if match)
