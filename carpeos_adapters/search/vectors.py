"""The int8 vectors of one segment's passages, and the exact scan over them."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np
from numpy.typing import NDArray

from carpeos_adapters.models.onnx.quantise import quantise_rows
from carpeos_adapters.search.arrays import Floats, Rows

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
