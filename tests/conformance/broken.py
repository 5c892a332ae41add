"""Adapters with one deliberate fault each."""

import contextlib
import hashlib
import math
import pickle
from functools import cache

import attrs

from carpeos import Damaged
from carpeos.conformance import Adapters
from carpeos.domain import Candidate, Policy, Span
from carpeos.domain.policies.pair_rules import PairRules
from carpeos.domain.policies.rule_sets import RuleSet
from carpeos.ports import Entry, Selection
from carpeos_adapters import HybridIndex, InMemoryCache, InMemoryEventStore, NaClVault
from carpeos_adapters.conformance import BUILT_IN
from examples.sqlite_store import SQLiteEventStore


class SortsById(InMemoryEventStore):
    def append(self, entries):
        return super().append(sorted(entries, key=lambda entry: entry.event_id))


class CountsDuplicates(InMemoryEventStore):
    def append(self, entries):
        super().append(entries)
        return len(entries)


class IgnoresTheLimit(InMemoryEventStore):
    def read(self, after, limit):
        return super().read(after, 1_000_000)


class RemembersItsHead(InMemoryEventStore):
    def head(self):
        return self.__dict__.setdefault("remembered", super().head())


class KeepsItsGeneration(InMemoryEventStore):
    def head(self):
        return attrs.evolve(super().head(), generation="always")


class RewritesInPlace(InMemoryEventStore):
    def rewrite(self, change):
        for at, entry in enumerate(self._entries):
            self._entries[at] = change(entry)
        super().rewrite(lambda entry: entry)


class LeavesFreePages(SQLiteEventStore):
    def __init__(self, folder):
        super().__init__(folder / "events.sqlite")
        self._run("PRAGMA secure_delete = OFF")


class LocksNothing(InMemoryEventStore):
    def locked(self):
        return contextlib.nullcontext()


class LosesEmptyWords(NaClVault):
    def seal(self, event_id, body, words):
        return super().seal(event_id, body, words or None)


class SealsNothing:
    def seal(self, event_id, body, words):
        return Entry(event_id, body, b"key", words)


class TakesDamageForErasure(NaClVault):
    def open(self, entry):
        try:
            return super().open(entry)
        except Damaged:
            return super().open(Entry(entry.event_id, entry.record))


class NeedsTheWords(NaClVault):
    def open(self, entry):
        return super().open(attrs.evolve(entry, value=entry.value or b""))


class NeverOverwrites(InMemoryCache):
    def save(self, name, data):
        self._items.setdefault(name, data)


class PlainFiles:
    def __init__(self, folder):
        self._folder = folder

    def save(self, name, data):
        (self._folder / name).write_bytes(data)

    def load(self, name):
        return (self._folder / name).read_bytes()


class NeverRemoves(HybridIndex):
    def update(self, shelf, stamp, add=(), remove=()):
        super().update(shelf, stamp, add)


class SearchesEveryPlace(HybridIndex):
    def search(self, query, selection, limit):
        return super().search(query, Selection(memories=selection.memories, evidence=selection.evidence), limit)


class WildScores(HybridIndex):
    def search(self, query, selection, limit):
        return [attrs.evolve(each, score=each.score + 1) for each in super().search(query, selection, limit)]


class Blobs:
    """A sound one, for the others to spoil."""

    def __init__(self):
        self.objects = {}

    def put(self, name, data):
        self.objects[name] = data

    def get(self, name):
        return self.objects.get(name)

    def names(self, prefix):
        return (name for name in self.objects if name.startswith(prefix))

    def delete(self, name):
        self.objects.pop(name, None)


class CutsLargeObjects(Blobs):
    def put(self, name, data):
        super().put(name, data[: 1 << 20])


class EmptyForAbsent(Blobs):
    def get(self, name):
        return super().get(name) or b""


class ListsOnePage(Blobs):
    def names(self, prefix):
        return iter(list(super().names(prefix))[:1])


class OnlyEmptiesOnDelete(Blobs):
    def delete(self, name):
        self.objects[name] = b""


class Letters:
    """A sound embedder, for the others to spoil."""

    name = "letters"

    def embed(self, texts, *, as_query=False):
        vectors = [[byte + 1 for byte in hashlib.md5(text.encode()).digest()] for text in texts]
        return [[value / math.hypot(*vector) for value in vector] for vector in vectors]


class NotNormalised(Letters):
    def embed(self, texts, *, as_query=False):
        return [[2 * value for value in vector] for vector in super().embed(texts)]


class SortsItsBatch(Letters):
    def embed(self, texts, *, as_query=False):
        return super().embed(sorted(texts))


class OutranksPeople(PairRules):
    policy = Policy("x", 2000)


class ListsOldPairs(PairRules):
    def shortlist(self, statements, fresh):
        return super().shortlist(statements, statements)


class LeavesOutTheUnrelated(PairRules):
    def compare(self, pairs):
        return [verdict for verdict in super().compare(pairs) if verdict != "unrelated"]


class HasItsOwnWords(PairRules):
    def compare(self, pairs):
        return [verdict.replace("contradicts", "conflicts") for verdict in super().compare(pairs)]


def spool_with(**methods):
    def open_spool(folder, turns):
        spool = BUILT_IN.spool(folder, turns)
        for name, method in methods.items():
            setattr(spool, name, method(getattr(spool, name)))
        return spool

    return open_spool


def plain_spool(folder, turns):
    (folder / "captures").write_bytes(pickle.dumps(turns))


def counts_bytes(exchange):
    return [Candidate(span=Span(0, len(exchange.text.encode())), kind="decision", sure=True)]


def shared(kind):
    return cache(lambda _: kind())


def index(kind):
    return cache(lambda _: kind(InMemoryCache()))


BROKEN = {
    "a store that forgets on reopening": ("STORE-1", Adapters(store=lambda _: InMemoryEventStore())),
    "a store that sorts by id": ("STORE-1", Adapters(store=shared(SortsById))),
    "a store that counts duplicates": ("STORE-2", Adapters(store=shared(CountsDuplicates))),
    "a store that ignores the limit": ("STORE-3", Adapters(store=shared(IgnoresTheLimit))),
    "a store with a stale head": ("STORE-4", Adapters(store=shared(RemembersItsHead))),
    "a store that keeps its generation": ("STORE-5", Adapters(store=shared(KeepsItsGeneration))),
    "a store that half rewrites": ("STORE-5", Adapters(store=shared(RewritesInPlace))),
    "a store that leaves deleted bytes": ("STORE-6", Adapters(store=LeavesFreePages)),
    "a store without a lock": ("STORE-7", Adapters(store=shared(LocksNothing))),
    "a vault that loses empty words": ("VAULT-1", Adapters(vault=LosesEmptyWords)),
    "a vault that does not encrypt": ("VAULT-2", Adapters(vault=lambda _: SealsNothing())),
    "a vault that hides damage": ("VAULT-3", Adapters(vault=TakesDamageForErasure)),
    "a vault with one key for all zones": ("VAULT-3", Adapters(vault=lambda _: NaClVault(bytes(32)))),
    "a vault that cannot open erased entries": ("VAULT-4", Adapters(vault=NeedsTheWords)),
    "a cache that never overwrites": ("CACHE-1", Adapters(cache=shared(NeverOverwrites))),
    "a cache in the clear": ("CACHE-2", Adapters(cache=PlainFiles)),
    "a cache that hands out damage": ("CACHE-3", Adapters(cache=PlainFiles)),
    "an index that keeps removed documents": ("INDEX-1", Adapters(index=index(NeverRemoves))),
    "an index that ignores filters": ("INDEX-2", Adapters(index=index(SearchesEveryPlace))),
    "an index with wild scores": ("INDEX-3", Adapters(index=index(WildScores))),
    "an index that finds removed documents": ("INDEX-4", Adapters(index=index(NeverRemoves))),
    "a spool with the newest first": ("SPOOL-1", Adapters(spool=spool_with(pending=lambda old: lambda: old()[::-1]))),
    "a spool that never discards": ("SPOOL-2", Adapters(spool=spool_with(discard=lambda _: lambda ticket: None))),
    "a spool in the clear": ("SPOOL-3", Adapters(spool=plain_spool)),
    "an extractor above people": ("EXTRACT-1", Adapters(extractor=lambda: RuleSet(Policy("x", 2000), counts_bytes))),
    "an extractor of byte offsets": ("EXTRACT-2", Adapters(extractor=lambda: RuleSet(Policy("x", 200), counts_bytes))),
    "a judge above people": ("JUDGE-1", Adapters(judge=OutranksPeople)),
    "a judge that lists old pairs": ("JUDGE-2", Adapters(judge=ListsOldPairs)),
    "a judge that skips pairs": ("JUDGE-3", Adapters(judge=LeavesOutTheUnrelated)),
    "a judge with verdicts of its own": ("JUDGE-3", Adapters(judge=HasItsOwnWords)),
    "an embedder without unit length": ("EMBED-1", Adapters(embedder=NotNormalised)),
    "an embedder that reorders": ("EMBED-2", Adapters(embedder=SortsItsBatch)),
    "a remote that cuts large objects": ("BLOB-1", Adapters(blobs=shared(CutsLargeObjects))),
    "a remote with empty for absent": ("BLOB-2", Adapters(blobs=shared(EmptyForAbsent))),
    "a remote that lists one page": ("BLOB-3", Adapters(blobs=shared(ListsOnePage))),
    "a remote that does not delete": ("BLOB-4", Adapters(blobs=shared(OnlyEmptiesOnDelete))),
}
