"""Adapters that keep everything in the process, for embedding and for tests."""

import os
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from typing import Any

from carpeos.memory import Memory
from carpeos.ports import Entry, Head
from carpeos_adapters.crypto.keys import KEY_BYTES
from carpeos_adapters.crypto.vault import NaClVault
from carpeos_adapters.search.index import HybridIndex


class InMemoryEventStore:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._entries: list[Entry] = []
        self._ids: set[str] = set()
        self._generation = os.urandom(8).hex()

    def locked(self) -> AbstractContextManager[Any]:
        return self._lock

    def head(self) -> Head:
        with self._lock:
            return Head(self._generation, len(self._entries))

    def append(self, entries: Sequence[Entry]) -> int:
        with self._lock:
            before = len(self._entries)
            for entry in entries:
                if entry.event_id not in self._ids:
                    self._ids.add(entry.event_id)
                    self._entries.append(entry)
            return len(self._entries) - before

    def read(self, after: int, limit: int) -> list[tuple[int, Entry]]:
        return list(enumerate(self._entries[after : after + limit], after + 1))

    def fetch(self, positions: Collection[int]) -> dict[int, Entry]:
        return {position: self._entries[position - 1] for position in positions if 0 < position <= len(self._entries)}

    def rewrite(self, change: Callable[[Entry], Entry]) -> None:
        with self._lock:
            self._entries = [change(entry) for entry in self._entries]
            self._generation = os.urandom(8).hex()


class InMemoryCache:
    def __init__(self) -> None:
        self._items: dict[str, bytes] = {}

    def load(self, name: str) -> bytes | None:
        return self._items.get(name)

    def save(self, name: str, data: bytes) -> None:
        self._items[name] = data

    def names(self, prefix: str = "") -> list[str]:
        return sorted(name for name in self._items if name.startswith(prefix))

    def delete(self, name: str) -> None:
        self._items.pop(name, None)


def in_memory(**options: Any) -> Memory:
    """A Memory that touches no disk. `options` are `Memory`'s own arguments, and replace any of these ports."""
    cache = options.pop("cache", None) or InMemoryCache()
    ports: dict[str, Any] = {
        "store": InMemoryEventStore(),
        "vault": NaClVault(os.urandom(KEY_BYTES)),
        "index": HybridIndex(cache),
    }
    return Memory(cache=cache, **(ports | options))
