"""How close each document's meaning is to one query."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from carpeos_adapters.arrays import Flags, Floats, Rows, best, unit
from carpeos_adapters.search.corpus import Subset
from carpeos_adapters.search.hnsw import GraphStore
from carpeos_adapters.search.vectors import Part, Vectors

_GRAPH_NEIGHBOURS = 75
_SAMPLE = 512
# The mean of a few documents is no theme, so it is pulled towards zero as if by this many more.
_THEME_DOUBT = 50


class _Span(NamedTuple):
    part: Part
    vectors: Vectors
    rows: Rows
    """Each vector's row in the corpus."""
    allowed: Flags
    """For each vector."""


class Space:
    """The vectors of a scope, and the theme that they share. It serves any number of queries."""

    def __init__(self, subset: Subset, loaded: Mapping[Part, Vectors]) -> None:
        self.subset = subset
        self.parts = set(loaded)
        starts = {name: place.start for name, _, place in subset.corpus.spans()}
        rows = {part: vectors.owners + np.int64(starts[part.segment]) for part, vectors in loaded.items()}
        self.spans = [_Span(part, loaded[part], own, subset.allowed[own]) for part, own in rows.items()]
        stride = 1 + sum(int(span.allowed.sum()) for span in self.spans) // _SAMPLE
        sample = np.concatenate([span.vectors.floats(np.flatnonzero(span.allowed)[::stride]) for span in self.spans])
        self.theme: Floats = sample.sum(axis=0) / (len(sample) + _THEME_DOUBT)


class Meaning:
    def __init__(self, query: Floats, space: Space, graphs: GraphStore | None) -> None:
        self._query = query
        self._distinctive = unit(query - space.theme)
        self._space = space
        self._graphs = graphs

    def nearest(self, count: int) -> Rows:
        """The allowed rows that are closest, in no order."""
        closeness = np.zeros(self._space.subset.corpus.size, np.float32)
        for span in self._space.spans:
            positions = self._shortlist(span, count)
            # Shifted, because cosines start at -1 and `best` takes only what is positive.
            np.maximum.at(closeness, span.rows[positions], 2 + span.vectors.scan(self._distinctive, positions))
        return best(closeness, count)

    def cosines(self, rows: Rows) -> tuple[Floats, Floats]:
        """Exact cosines of sorted rows: plain, and with the scope's theme taken out of both sides.

        A long document has those of its best passage, and one without a vector has NaN.
        """
        wanted = np.zeros(self._space.subset.corpus.size, bool)
        wanted[rows] = True
        chosen = [(span, np.flatnonzero(wanted[span.rows])) for span in self._space.spans]
        passages = np.concatenate([span.vectors.floats(positions) for span, positions in chosen])
        owners = rows.searchsorted(np.concatenate([span.rows[positions] for span, positions in chosen]))
        plain, distinctive = np.full((2, len(rows)), np.nan, np.float32)
        np.fmax.at(plain, owners, np.vecdot(passages, self._query))
        np.fmax.at(distinctive, owners, np.vecdot(unit(passages - self._space.theme), self._distinctive))
        return plain, distinctive

    def _shortlist(self, span: _Span, count: int) -> Rows:
        share = np.count_nonzero(span.allowed) / len(span.allowed)
        # A graph knows nothing of the selection, so a narrow one is scanned.
        if self._graphs and share >= 0.5:
            wanted = max(_GRAPH_NEIGHBOURS, count // 2)
            found = self._graphs.nearest(span.part, self._distinctive, int(wanted / share))
            if found is not None and np.count_nonzero(span.allowed[found]) >= wanted // 2:
                return found[span.allowed[found]]
        return np.flatnonzero(span.allowed)
