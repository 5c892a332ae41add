import sys

import numpy as np
import pytest

from carpeos.app.projections.search_index import GATHERED
from carpeos.errors import ModelUnavailable
from carpeos.ports import Selection
from carpeos_adapters import in_memory
from carpeos_adapters.arrays import quantise_rows
from carpeos_adapters.search import hnsw
from carpeos_adapters.search.index import HybridIndex
from tests.search.support import BagEmbedder, all_bytes, document, documents, found


def vector_bytes(text):
    return quantise_rows(np.array([BagEmbedder.vector(text)], np.float32))[0].tobytes()


def refuse(*_, **__):
    raise ModelUnavailable("The model is down.")


def test_words_work_at_once_and_meaning_after_enriching(cache):
    index = HybridIndex(cache, BagEmbedder())
    index.update("evidence", "1", documents("red car", "good doctor"))
    assert (found(index, "car"), found(index, "automobile")) == (["red car"], [])
    assert index.enrich() == 0
    assert found(HybridIndex(cache, BagEmbedder()), "automobile") == ["red car"]


def test_enriching_takes_memories_first_and_keeps_to_its_limit(cache):
    embedder, reports = BagEmbedder(), []
    index = HybridIndex(cache, embedder)
    index.update("evidence", "1", documents("older turn", "newer turn"))
    index.update("memories", "1", documents("a memory"))
    assert index.enrich(2, lambda *report: reports.append(report)) == 1
    assert (embedder.embedded, reports[-1]) == (["a memory", "newer turn"], (2, 2))


def test_vectors_survive_merges_and_removals_by_a_process_without_the_model(cache):
    embedder = BagEmbedder()
    index = HybridIndex(cache, embedder)
    index.update("evidence", "1", documents("good doctor", "red car"))
    index.enrich()
    HybridIndex(cache).update("evidence", "2", documents("one", "two"), remove=["good doctor"])
    assert found(index, "automobile") == ["red car"]
    index.enrich()
    assert sorted(embedder.embedded) == ["good doctor", "one", "red car", "two"]
    assert vector_bytes("red car") in all_bytes(cache)
    assert vector_bytes("good doctor") not in all_bytes(cache)


def test_a_document_removed_while_it_is_embedded_leaves_no_vector(cache):
    index = HybridIndex(cache, BagEmbedder(lambda: HybridIndex(cache).update("evidence", "2", remove=["good doctor"])))
    index.update("evidence", "1", documents("good doctor", "red car"))
    assert index.enrich() == 0
    assert found(index, "automobile") == ["red car"]
    assert vector_bytes("good doctor") not in all_bytes(cache)


def test_a_document_removed_just_before_its_vector_is_saved_leaves_none(cache, monkeypatch):
    index = HybridIndex(cache, BagEmbedder())
    index.update("evidence", "1", documents("good doctor"))

    def remove_then_save(name, data):
        monkeypatch.delattr(cache, "save")
        HybridIndex(cache).update("evidence", "2", remove=["good doctor"])
        cache.save(name, data)

    monkeypatch.setitem(vars(cache), "save", remove_then_save)
    index.enrich()
    assert cache.names() == ["index-evidence"]


def test_a_text_replaced_while_it_is_embedded_does_not_get_the_old_vector(cache):
    def replace():
        HybridIndex(cache).update("evidence", "2", [document("a", "red car")], remove=["a"])

    index = HybridIndex(cache, BagEmbedder(replace))
    index.update("evidence", "1", [document("a", "good doctor")])
    assert (index.enrich(), index.enrich()) == (1, 0)
    assert (found(index, "physician"), found(index, "automobile")) == ([], ["a"])


def test_damaged_vectors_are_made_again(cache):
    HybridIndex(cache).update("evidence", "1", documents("red car"))
    before = cache.names()
    HybridIndex(cache, BagEmbedder()).enrich()
    (vectors,) = set(cache.names()).difference(before)
    cache.save(vectors, b"damaged")
    index = HybridIndex(cache, BagEmbedder())
    assert (found(index, "car"), index.enrich(), found(index, "automobile")) == (["red car"], 0, ["red car"])


def test_another_embedder_does_not_read_the_vectors_of_the_first(cache):
    HybridIndex(cache).update("evidence", "1", documents("red car"))
    HybridIndex(cache, BagEmbedder()).enrich()
    other = BagEmbedder()
    other.name = "other"
    assert (found(HybridIndex(cache, other), "automobile"), HybridIndex(cache, other).enrich(0)) == ([], 1)


@pytest.mark.parametrize("embed", [refuse, lambda *_, **__: [], lambda texts, **_: [[np.nan]] * len(texts)])
def test_a_failing_embedder_leaves_search_by_words(cache, embed):
    embedder = BagEmbedder()
    index = HybridIndex(cache, embedder)
    index.update("evidence", "1", documents("red car"))
    index.enrich()
    index.update("evidence", "2", documents("good doctor"))
    embedder.embed = embed
    assert (index.enrich(), found(index, "car"), found(index, "doctor")) == (1, ["red car"], ["good doctor"])


def test_a_later_passage_of_a_long_turn_is_found_by_meaning(cache):
    index = HybridIndex(cache, BagEmbedder())
    index.update("evidence", "1", [document("long", "filler " * 85 + "\nbuy a red car")])
    index.enrich()
    assert found(index, "automobile") == ["long"]


@pytest.fixture
def large(cache, monkeypatch):
    """An index that counts as large, and as long-lived from its first search."""
    for name, value in {"MIN_SHELF": 100, "MIN_SEGMENT": 100, "SEARCHES_BEFORE_LOADING": 0}.items():
        monkeypatch.setattr(hnsw, name, value)
    index = HybridIndex(cache, BagEmbedder())
    turns = documents(*(f"item{n} thing{n % 7}" for n in range(400)), place="big")
    index.update("evidence", "1", [*turns, document("big car", "car", place="big"), document("far car", "a car")])
    return index


def graphs(cache):
    return [name for name in cache.names() if name.endswith("-graph")]


def test_a_graph_finds_what_the_scan_finds_and_keeps_to_the_selection(large, cache, monkeypatch):
    pytest.importorskip("hnswlib")
    large.enrich()
    assert len(graphs(cache)) == 1
    assert found(large, "automobile", Selection(evidence=True, places=frozenset({""}))) == ["far car"]
    asked, nearest = [], hnsw.GraphStore.nearest
    monkeypatch.setattr(hnsw.GraphStore, "nearest", lambda *arguments: asked.append(nearest(*arguments)) or asked[-1])
    assert found(large, "automobile", Selection(evidence=True, places=frozenset({"big"}))) == ["big car"]
    assert asked[0] is not None


def test_removal_deletes_the_graph_that_held_the_vector(large, cache):
    pytest.importorskip("hnswlib")
    large.enrich()
    assert found(large, "automobile") == ["big car", "far car"]
    large.update("evidence", "2", remove=["big car"])
    assert (graphs(cache), found(large, "automobile")) == ([], ["far car"])


def test_the_scan_serves_when_a_graph_is_damaged(large, cache):
    pytest.importorskip("hnswlib")
    large.enrich()
    cache.save(graphs(cache)[0], b"damaged")
    assert (found(large, "automobile"), graphs(cache)) == (["big car", "far car"], [])


def test_the_scan_serves_without_hnswlib(large, cache, monkeypatch):
    monkeypatch.setitem(sys.modules, "hnswlib", None)
    large.enrich()
    assert (graphs(cache), found(large, "automobile")) == ([], ["big car", "far car"])


def test_a_cache_with_graphs_is_searched_and_erased_without_hnswlib(large, cache, monkeypatch):
    pytest.importorskip("hnswlib")
    large.enrich()
    assert graphs(cache)
    monkeypatch.setitem(sys.modules, "hnswlib", None)
    assert found(large, "automobile") == ["big car", "far car"]
    large.update("evidence", "2", remove=["big car"])
    assert (graphs(cache), found(large, "automobile")) == ([], ["far car"])


def test_turns_that_were_left_to_gather_are_found_by_meaning_at_the_first_search(cache):
    memory = in_memory(index=HybridIndex(cache, BagEmbedder()))
    for text in ("red car", *(f"note{number}" for number in range(GATHERED - 1))):
        memory.capture(text)
    assert [each.statement for each in memory.search("automobile", kind="evidence")] == ["red car"]


def test_a_turn_that_repeats_a_word_does_not_outrank_the_memory_about_it(cache):
    embedder = BagEmbedder()
    embedder.vector = lambda _: BagEmbedder.vector("all alike")
    index = HybridIndex(cache, embedder)
    index.update("memories", "1", [document("memory", "use pnpm")])
    index.update("evidence", "1", [document("log", "pnpm " * 30, speaker="tool")])
    index.enrich()
    assert found(index, "pnpm", Selection(memories=frozenset({"memory"}), evidence=True)) == ["memory", "log"]
