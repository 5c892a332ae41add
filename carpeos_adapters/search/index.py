"""The `SearchIndex` that CarpeOS ships: BM25 and embeddings over two shelves, kept in a sealed cache."""

import logging
import threading
from collections.abc import Collection, Mapping, Sequence
from typing import get_args

from carpeos.errors import ModelUnavailable
from carpeos.ports import Cache, Document, Embedder, Match, Progress, Selection, Shelf
from carpeos_adapters.arrays import Floats
from carpeos_adapters.search import hnsw
from carpeos_adapters.search.corpus import Corpus, Subset
from carpeos_adapters.search.enrichment import Enricher, embed
from carpeos_adapters.search.ranking import rank
from carpeos_adapters.search.semantic import Meaning, Space
from carpeos_adapters.search.shelf import ShelfStore
from carpeos_adapters.search.vectors import model_tag

MAX_QUERY_CHARACTERS = 4000


class HybridIndex:
    """Without an embedder, or while it fails, the index works on words alone. Threads may share it.

    The first failure of a model is logged as a warning.
    """

    def __init__(self, cache: Cache, embedder: Embedder | None = None) -> None:
        self._shelves: dict[Shelf, ShelfStore] = {shelf: ShelfStore(cache, shelf) for shelf in get_args(Shelf)}
        self._embedder = embedder
        self._graphs = hnsw.GraphStore(cache)
        self._corpora: dict[bool, Corpus] = {}
        self._space: Space | None = None
        self._last_query: tuple[str, Floats] | None = None
        self._large_searches = 0
        self._has_warned = False
        self._lock = threading.RLock()

    def stamp(self, shelf: Shelf) -> str | None:
        """Damage inside an evidence part shows here once a search, update or `contents` has read that part."""
        with self._lock:
            if shelf == "memories":
                self._shelves[shelf].segments()
            return self._shelves[shelf].stamp()

    def contents(self, shelf: Shelf) -> Mapping[str, str]:
        with self._lock:
            segments = self._shelves[shelf].segments().values()
            if not segments:
                # If that was a loss, the caller has now heard of it.
                self._shelves[shelf].stamp()
        return {each.read(row, "id"): each.read(row, "text") for each in segments for row in range(len(each))}

    def update(self, shelf: Shelf, stamp: str, add: Sequence[Document] = (), remove: Collection[str] = ()) -> None:
        with self._lock:
            self._shelves[shelf].update(stamp, add, remove)

    def clear(self) -> None:
        with self._lock:
            for shelf in self._shelves.values():
                shelf.clear()
            self._corpora, self._space = {}, None

    def enrich(self, limit: int | None = None, progress: Progress | None = None, *, shelf: Shelf | None = None) -> int:
        """When the embedder fails, the documents keep waiting. Graphs are built only when there is no limit."""
        if self._embedder is None:
            return 0
        stores = [self._shelves[shelf]] if shelf else list(self._shelves.values())
        enrichers = [Enricher(store, self._embedder) for store in stores]

        def waiting() -> int:
            return sum(sum(enricher.waiting().values()) for enricher in enrichers)

        # Fixed at the start, so that a cache which cannot be written to does not keep this busy for ever.
        done, total = 0, waiting() if limit is None else min(limit, waiting())
        if limit and not total:
            return 0
        try:
            for enricher in enrichers:
                while done < total and (count := enricher.step(total - done)):
                    done += count
                    if progress:
                        progress(done, total)
        except ModelUnavailable as error:
            self._warn(error)
            return waiting()
        if limit is None:
            for store in stores:
                self._graphs.build_missing(store, model_tag(self._embedder.name))
        return waiting()

    def search(self, query: str, selection: Selection, limit: int) -> list[Match]:
        query = query.strip()[:MAX_QUERY_CHARACTERS]
        if limit < 1 or not any(character.isalnum() for character in query):
            return []
        with self._lock:
            subset = self._corpus(selection).subset(selection)
            if not subset.size:
                return []
            ranked = rank(query, subset, self._meaning(query, subset), limit, strict=selection.strict)
        return [subset.corpus.match(row, score) for row, score in ranked]

    def _warn(self, error: ModelUnavailable) -> None:
        if not self._has_warned:
            logging.getLogger(__name__).warning("Search goes on without a model. %s", error)
        self._has_warned = True

    def _corpus(self, selection: Selection) -> Corpus:
        with_evidence = selection.evidence
        memories = self._shelves["memories"].segments()
        evidence = self._shelves["evidence"].segments(selection.places) if with_evidence else {}
        held = self._corpora.get(with_evidence)
        if held is None or list(held.segments) != [*memories, *evidence]:
            self._corpora[with_evidence] = Corpus(memories, evidence)
        return self._corpora[with_evidence]

    def _meaning(self, query: str, subset: Subset) -> Meaning | None:
        if self._embedder is None:
            return None
        model = model_tag(self._embedder.name)
        loaded, current = {}, []
        for shelf in self._shelves.values():
            for name, part in shelf.vectors.current(model).items():
                current.append(part)
                if name in subset.corpus.segments and (vectors := shelf.vectors.load(part)):
                    loaded[part] = vectors
        self._graphs.retain(current)
        if not loaded:
            return None
        try:
            # A search asks twice, for its results and for its leads.
            if self._last_query is None or self._last_query[0] != query:
                self._last_query = query, embed(self._embedder, [query], as_query=True)[0]
        except ModelUnavailable as error:
            self._warn(error)
            return None
        self._large_searches += subset.size >= hnsw.MIN_SEGMENT
        long_lived = self._large_searches > hnsw.SEARCHES_BEFORE_LOADING
        if self._space is None or self._space.subset is not subset or self._space.parts != set(loaded):
            self._space = Space(subset, loaded)
        return Meaning(self._last_query[1], self._space, self._graphs if long_lived else None)
