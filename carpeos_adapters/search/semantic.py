"""How close each document's meaning is to one query."""

from collections.abc import Mapping
from functools import cached_property

import attrs
import numpy as np

from carpeos_adapters.search.arrays import Flags, Floats, Rows, best, unit
from carpeos_adapters.search.corpus import Scope
from carpeos_adapters.search.hnsw import GraphStore
from carpeos_adapters.search.vector_store import Part
from carpeos_adapters.search.vectors import Vectors

_GRAPH_NEIGHBOURS = 100
_SAMPLE = 512
# The mean of a few documents is no theme, so it is pulled towards zero as if by this many more.
_THEME_DOUBT = 50


@attrs.frozen(eq=False)
class Meaning:
    query: Floats
    scope: Scope
    vectors: Mapping[str, tuple[Part, Vectors]]
    """By segment."""
    graphs: GraphStore | None

    def nearest(self, count: int) -> Rows:
        """The allowed rows that are closest, in no order."""
        # Cosines start at -1, and `best` takes only what is positive.
        closeness = np.zeros(self.scope.corpus.size, np.float32)
        for part, vectors, place, allowed in self._spans:
            positions = self._shortlist(part, allowed, count)
            np.maximum.at(closeness[place], vectors.owners[positions], 2 + vectors.scan(self._distinctive, positions))
        return best(closeness, count)

    def cosines(self, rows: Rows) -> tuple[Floats, Floats]:
        """Exact cosines: plain, and with the theme that the whole scope shares taken out of both sides.

        A long document has those of its best passage, and one without a vector has NaN.
        """
        wanted = np.zeros(self.scope.corpus.size, bool)
        wanted[rows] = True
        plain, distinctive = np.full((2, self.scope.corpus.size), np.nan, np.float32)
        for _, vectors, place, _ in self._spans:
            positions = np.flatnonzero(wanted[place][vectors.owners])
            passages, owners = vectors.floats(positions), vectors.owners[positions]
            np.fmax.at(plain[place], owners, np.vecdot(passages, self.query))
            np.fmax.at(distinctive[place], owners, np.vecdot(unit(passages - self._theme), self._distinctive))
        return plain[rows], distinctive[rows]

    @cached_property
    def _spans(self) -> list[tuple[Part, Vectors, slice, Flags]]:
        embedded = [
            (*self.vectors[name], place) for name, _, place in self.scope.corpus.spans() if name in self.vectors
        ]
        return [(part, vectors, place, self.scope.allowed[place][vectors.owners]) for part, vectors, place in embedded]

    @cached_property
    def _theme(self) -> Floats:
        stride = 1 + self.scope.size // _SAMPLE
        samples = [
            vectors.floats(np.flatnonzero(allowed)[stride - 1 :: stride]) for _, vectors, _, allowed in self._spans
        ]
        sample = np.concatenate(samples)
        theme: Floats = sample.sum(axis=0) / (len(sample) + _THEME_DOUBT)
        return theme

    @cached_property
    def _distinctive(self) -> Floats:
        return unit(self.query - self._theme)

    def _shortlist(self, part: Part, allowed: Flags, count: int) -> Rows:
        share = np.count_nonzero(allowed) / len(allowed)
        # A graph knows nothing of the selection, so a narrow one is scanned.
        if self.graphs and share >= 0.5:
            wanted = max(_GRAPH_NEIGHBOURS, count // 2)
            found = self.graphs.nearest(part, self._distinctive, int(wanted / share))
            if found is not None and np.count_nonzero(allowed[found]) >= wanted // 2:
                return found[allowed[found]]
        return np.flatnonzero(allowed)
