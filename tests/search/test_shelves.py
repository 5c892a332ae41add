import os
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos.ports import Selection
from carpeos_adapters.search.index import HybridIndex
from carpeos_adapters.storage.cache import SealedCache
from carpeos_adapters.storage.in_memory import InMemoryCache
from tests.search.support import EVIDENCE, BagEmbedder, all_bytes, document, documents, found


class WatchedCache(InMemoryCache):
    def __init__(self):
        super().__init__()
        self.loaded, self.written, self.refuses = [], 0, lambda name: False

    def load(self, name):
        self.loaded.append(name)
        return super().load(name)

    def save(self, name, data):
        if not self.refuses(name):
            self.written += len(data)
            super().save(name, data)


def part(cache, ending):
    return next(name for name in cache.names("index-evidence") if name.endswith(ending))


def test_a_running_index_sees_the_updates_of_another(index, cache):
    assert found(index, "redis") == []
    HybridIndex(cache).update("evidence", "1", documents("use redis"))
    assert (index.stamp("evidence"), found(index, "redis")) == ("1", ["use redis"])
    HybridIndex(cache).update("evidence", "2", remove=["use redis"])
    assert (index.stamp("evidence"), found(index, "redis")) == ("2", [])


def test_a_known_id_is_skipped_unless_it_is_removed_first(index):
    index.update("evidence", "1", [document("a", "first"), document("a", "second")])
    index.update("evidence", "2", [document("a", "third")])
    assert index.contents("evidence") == {"a": "first"}
    index.update("evidence", "3", [document("a", "fourth")], remove=["a"])
    assert index.contents("evidence") == {"a": "fourth"}


def test_removal_leaves_no_bytes(index, cache):
    index.update("evidence", "1", [document("a", "quokka", stored="wombat", name="Numbat"), document("b", "kept")])
    assert b"quokka" in all_bytes(cache)
    index.update("evidence", "2", remove=["a"])
    assert not [word for word in (b"quokka", b"wombat", b"numbat") if word in all_bytes(cache).lower()]


def test_clearing_deletes_the_index_and_nothing_else(index, cache):
    cache.save("brief", b"kept")
    index.update("memories", "1", documents("one"))
    index.update("evidence", "1", documents("two"))
    index.clear()
    assert (cache.names(), index.stamp("memories"), found(index, "two")) == (["brief"], None, [])


def test_a_search_of_memories_reads_no_evidence():
    cache = WatchedCache()
    HybridIndex(cache).update("evidence", "1", documents("redis turn"))
    HybridIndex(cache).update("memories", "1", documents("redis memory"))
    cache.loaded.clear()
    index = HybridIndex(cache, BagEmbedder())
    index.enrich(64, shelf="memories")
    assert found(index, "redis", Selection(memories=frozenset({"redis memory"}))) == ["redis memory"]
    assert not [name for name in cache.loaded if "evidence" in name]


def test_one_more_turn_writes_and_reads_little_of_a_large_shelf():
    cache = WatchedCache()
    HybridIndex(cache).update("evidence", "1", documents(*(f"turn number {n}" for n in range(3000))))
    whole, cache.written, cache.loaded = cache.written, 0, []
    HybridIndex(cache).update("evidence", "2", documents("one more"))
    assert cache.written < whole / 100
    assert not [name for name in cache.loaded if name.endswith("documents")]


def test_single_turns_are_merged_into_few_parts(index, cache):
    for n in range(200):
        index.update("evidence", str(n), documents(f"turn {n}"))
    assert len(cache.names()) < 20
    assert list(index.contents("evidence")) == [f"turn {n}" for n in range(200)]


@pytest.mark.parametrize("ending", ["evidence", "documents"])
@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:-1])])
def test_a_shelf_with_a_lost_part_reads_as_empty_and_can_be_filled_again(tmp_path, ending, harm):
    cache = SealedCache(tmp_path / "cache", os.urandom(32))
    HybridIndex(cache).update("evidence", "1", documents(*(f"turn {n}" for n in range(10))))
    HybridIndex(cache).update("evidence", "2", documents("last turn"))
    harm(tmp_path / "cache" / part(cache, ending))
    index = HybridIndex(cache)
    assert (found(index, "turn"), index.stamp("evidence"), index.contents("evidence")) == ([], None, {})
    index.update("evidence", "3", documents("last turn"))
    assert (found(index, "turn"), index.stamp("evidence")) == (["last turn"], "3")


def test_damage_that_an_update_finds_does_not_leave_a_partial_shelf(cache):
    HybridIndex(cache).update("evidence", "1", documents("old turn"))
    cache.save(part(cache, "keys"), b"damaged")
    index = HybridIndex(cache)
    assert index.stamp("evidence") == "1"
    index.update("evidence", "2", documents("new turn"))
    index.update("evidence", "3", documents("newer turn"))
    assert (index.stamp("evidence"), index.contents("evidence")) == (None, {})


@pytest.mark.parametrize("ending", ["evidence", "keys", "documents"])
def test_a_failed_write_does_not_leave_a_partial_shelf(ending):
    cache = WatchedCache()
    index = HybridIndex(cache)
    cache.refuses = lambda name: name.endswith(ending)
    index.update("evidence", "1", documents("first batch"))
    cache.refuses = lambda name: False
    index.update("evidence", "2", documents("second batch"))
    assert index.stamp("evidence") is None


def test_a_reader_never_misses_a_document_while_segments_merge(tmp_path):
    cache = SealedCache(tmp_path / "cache", os.urandom(32))
    writer, reader = HybridIndex(cache), HybridIndex(cache)
    writer.update("evidence", "0", documents("anchor"))
    writing = threading.Thread(
        target=lambda: [writer.update("evidence", str(n), documents(f"turn {n}")) for n in range(150)]
    )
    writing.start()
    seen = set()
    while writing.is_alive():
        seen.add((*found(reader, "anchor"), reader.stamp("evidence") is not None))
    assert seen == {("anchor", True)}


WORDS = st.sampled_from(["alpha", "beta", "gamma", "delta", "car"])
IDS = st.sampled_from("abcdefgh")
CHANGES = st.tuples(st.dictionaries(IDS, st.lists(WORDS, max_size=4).map(" ".join)), st.sets(IDS), st.integers(0, 3))


@given(changes=st.lists(CHANGES, max_size=8), query=WORDS)
def test_an_index_built_in_steps_answers_like_one_built_at_once(changes, query):
    stepwise, expected = HybridIndex(InMemoryCache(), BagEmbedder()), {}
    for added, removed, embedded in changes:
        stepwise.update("evidence", "n", [document(*each, session="s") for each in added.items()], removed)
        stepwise.enrich(embedded)
        expected = {an_id: text for an_id, text in expected.items() if an_id not in removed}
        expected |= {an_id: text for an_id, text in added.items() if an_id not in expected}
    at_once = HybridIndex(InMemoryCache(), BagEmbedder())
    at_once.update("evidence", "n", [document(*each, session="s") for each in expected.items()])
    assert (stepwise.enrich(), at_once.enrich(), stepwise.contents("evidence")) == (0, 0, expected)
    scores = [{match.id: match.score for match in each.search(query, EVIDENCE, 10)} for each in (stepwise, at_once)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-4)
