"""A real `Memory` on the adapters under test, with the handles that a property needs."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from random import Random

import attrs

from carpeos.app.author import Principal
from carpeos.app.log import Log
from carpeos.conformance.model import TOPICS
from carpeos.domain.record import Record
from carpeos.domain.turn import Place, Turn
from carpeos.memory import Memory
from carpeos.ports import Cache, Entry, EventStore, SearchIndex, Vault

NOW = datetime(2026, 6, 1, tzinfo=UTC)
HERE = Place(path="/code/shop")
PERSON, AGENT = Principal("person"), Principal("agent", "mcp")
_KEY = bytes(range(32))
_CHOICES = [choice for choices in TOPICS.values() for choice in choices]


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
        self.parts, self._key, self.folder, self._random = parts, key, root / name, Random(name)
        for port in ("store", "cache", "index"):
            (self.folder / port).mkdir(parents=True)
        self.restart()

    def restart(self) -> None:
        """As after a crash: nothing is saved first."""
        self.log = Log(self.parts.store(self.folder / "store"), self.parts.vault(self._key))
        self._cache = self.parts.cache(self.folder / "cache")
        self._index = self.parts.index(self.folder / "index")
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


def answers(device: Device) -> tuple[list[Record], dict[str, list[str]]]:
    """Every record in full, and what a search for each choice finds."""
    found = {
        choice: device.memory.search(choice, limit=100, include_outdated=True, include_evidence=True, all_projects=True)
        for choice in _CHOICES
    }
    return device.records(), {choice: sorted(hit.id for hit in hits) for choice, hits in found.items()}


def scrambled(entries: Sequence[Entry], seed: int) -> Iterator[list[Entry]]:
    """In another order, some of them twice, and in batches of any size. Seed 0 gives the last first."""
    random = Random(seed)
    rest = [*entries[::-1], *random.sample(entries, len(entries) // 2)]
    if seed:
        random.shuffle(rest)
    while rest:
        size = random.randint(1, len(rest))
        yield rest[:size]
        rest = rest[size:]


def exchange(one: Device, other: Device) -> None:
    """Each takes in all that the other has, and then what the other made of that."""
    for _ in range(2):
        for source, target in ((one, other), (other, one)):
            source.records()
            target.receive(source.entries())
