"""A real `Memory` on the adapters under test, with the handles that a property needs."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from random import Random

import attrs

from carpeos.app.author import Principal
from carpeos.app.log import Log
from carpeos.domain.record import Record
from carpeos.domain.turn import Place, Turn
from carpeos.memory import Memory
from carpeos.ports import Cache, Entry, EventStore, SearchIndex, Vault

NOW = datetime(2026, 6, 1, tzinfo=UTC)
HERE = Place(path="/code/shop")
PERSON, AGENT = Principal("person"), Principal("agent", "mcp")
_KEY = bytes(range(32))


@attrs.frozen(kw_only=True)
class Parts:
    store: Callable[[Path], EventStore]
    vault: Callable[[bytes], Vault]
    cache: Callable[[Path], Cache]
    index: Callable[[Path], SearchIndex]


class _Captures:
    """A spool that a property can fill as a hook would."""

    def __init__(self) -> None:
        self._waiting: dict[str, Turn] = {}
        self._numbers = count()

    def add(self, turn: Turn) -> None:
        self._waiting[str(next(self._numbers))] = turn

    def pending(self) -> Sequence[str]:
        return list(self._waiting)

    def open(self, ticket: str) -> Sequence[Turn]:
        return [self._waiting[ticket]]

    def discard(self, ticket: str) -> None:
        self._waiting.pop(ticket, None)


class Device:
    """Devices with one key share a zone. Clock and ids are seeded, so an example that fails does so every time."""

    def __init__(self, parts: Parts, root: Path, name: str, *, key: bytes = _KEY, now: datetime = NOW) -> None:
        self.name, self.now, self.captures = name, now, _Captures()
        self._parts, self._key, self._folder, self._random = parts, key, root / name, Random(name)
        for port in ("store", "cache", "index"):
            (self._folder / port).mkdir(parents=True)
        self.restart()

    def restart(self) -> None:
        """As after a crash: nothing is saved first."""
        self.log = Log(self._parts.store(self._folder / "store"), self._parts.vault(self._key))
        self._cache = self._parts.cache(self._folder / "cache")
        self._index = self._parts.index(self._folder / "index")
        self.memory = self.open()

    def open(self, *, principal: Principal = PERSON, also_reads: Sequence[Memory] = ()) -> Memory:
        return Memory(
            store=self.log.store,
            vault=self.log.vault,
            cache=self._cache,
            index=self._index,
            spool=self.captures,
            zone=f"tz_{self.name}",
            place=HERE,
            also_reads=also_reads,
            principal=principal,
            clock=self._tick,
            random_bytes=self._random.randbytes,
        )

    def lose_projections(self) -> None:
        self._index.clear()
        for name in self._cache.names():
            self._cache.delete(name)
        self.restart()

    def entries(self) -> list[Entry]:
        return [entry for _, entry in self.log.entries()]

    def receive(self, entries: Sequence[Entry]) -> None:
        self.log.store.append(entries)

    def records(self) -> list[Record]:
        return self.memory.list(status="all", all_projects=True)

    def stored_words(self) -> str:
        """All the free text that the zone's key can still open."""
        return b"\n".join(self.log.vault.open(entry)[1] or b"" for entry in self.entries()).decode()

    def _tick(self) -> datetime:
        self.now += timedelta(seconds=1)
        return self.now
