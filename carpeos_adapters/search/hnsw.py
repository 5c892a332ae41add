"""Approximate nearest neighbours through hnswlib, for large shelves in processes that search many times.

A graph is saved as hnswlib's own state, scalars and arrays, because `save_index` would write it unsealed.
hnswlib holds floats, so it is given only the vectors' principal components: it shortlists, and the scan decides.
"""

import json
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from carpeos.ports import Cache
from carpeos_adapters.arrays import Floats, Rows, pack, unpack
from carpeos_adapters.search.shelf import ShelfStore
from carpeos_adapters.search.vectors import Part, Vectors

# Below these sizes the scan is quick enough that building and loading a graph do not pay.
MIN_SHELF, MIN_SEGMENT = 30_000, 4_000
# Loading the graphs costs about as much as they save in this many searches.
SEARCHES_BEFORE_LOADING = 30
_LINKS, _BUILD_EFFORT, _COMPONENTS = 16, 100, 128


class _Graph(NamedTuple):
    index: Any
    basis: Floats


class GraphStore:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._loaded: dict[Part, _Graph | None] = {}

    def build_missing(self, shelf: ShelfStore, model: str) -> None:
        """For the large, fully embedded segments of a large shelf. Does nothing where hnswlib is not installed."""
        sizes = {entry.name: entry.documents for entry in shelf.listed()}
        if sum(sizes.values()) < MIN_SHELF or find_spec("hnswlib") is None:
            return
        for name, part in shelf.vectors.current(model).items():
            due = part.documents == sizes.get(name) and part.documents >= MIN_SEGMENT
            if due and not self._cache.names(part.graph_name) and (vectors := shelf.vectors.load(part)):
                self._build(part, vectors)
                if name not in [entry.name for entry in shelf.listed()]:
                    # The segment was retired meanwhile, and the graph holds copies of its vectors.
                    shelf.vectors.delete(part)

    def _build(self, part: Part, vectors: Vectors) -> None:
        import hnswlib

        floats = vectors.floats(slice(None))
        basis = np.linalg.eigh(np.cov(floats.T))[1].T[-_COMPONENTS:].astype(np.float32)
        graph = hnswlib.Index(space="ip", dim=len(basis))
        graph.init_index(len(vectors.codes), M=_LINKS, ef_construction=_BUILD_EFFORT)
        graph.add_items((floats - floats.mean(axis=0)) @ basis.T, num_threads=1)
        state = graph.__getstate__()[0]
        arrays = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
        scalars = json.dumps({name: value for name, value in state.items() if name not in arrays}).encode()
        self._cache.save(part.graph_name, pack(arrays | {"basis": basis, "scalars": np.frombuffer(scalars, np.uint8)}))

    def nearest(self, part: Part, query: Floats, count: int) -> Rows | None:
        """Positions among the part's vectors, or None when there is no graph to ask."""
        if part.documents >= MIN_SEGMENT and part not in self._loaded and self._cache.names(part.graph_name):
            self._loaded[part] = self._load(part)
        graph = self._loaded.get(part)
        if graph is None:
            return None
        try:
            positions: Rows = graph.index.knn_query(np.vecdot(graph.basis, query), k=count, num_threads=1)[0][0].astype(
                np.int64
            )
        except RuntimeError:  # Fewer than `count` are reachable, as among many copies of one text.
            return None
        return positions

    def retain(self, parts: list[Part]) -> None:
        self._loaded = {part: graph for part, graph in self._loaded.items() if part in parts}

    def _load(self, part: Part) -> _Graph | None:
        arrays = unpack(self._cache.load(part.graph_name))
        if arrays is None:
            self._cache.delete(part.graph_name)
            return None
        try:
            import hnswlib

            basis, scalars = arrays.pop("basis"), json.loads(arrays.pop("scalars").tobytes())
            return _Graph(hnswlib.Index(scalars | arrays), basis)
        except (ImportError, RuntimeError):
            return None
