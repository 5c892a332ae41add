"""Keeps a projection level with the log: a sealed snapshot, plus the events after it."""

from collections.abc import Sequence
from typing import ClassVar, Generic, Protocol, Self, TypeVar

from carpeos.app.log import Log
from carpeos.codec import VOCABULARY
from carpeos.domain.events import Event
from carpeos.ports import Cache, Head


class Projection(Protocol):
    LAYOUT: ClassVar[str]
    """Tells the format of its snapshot from earlier ones."""

    @property
    def size(self) -> int:
        """Grows with every change."""

    def advance(self, position: int, event: Event) -> None: ...

    def dump(self) -> bytes: ...

    @classmethod
    def load(cls, data: bytes) -> Self: ...


P = TypeVar("P", bound=Projection)


class Projector(Generic[P]):
    def __init__(self, kind: type[P], name: str, log: Log, cache: Cache, *, slack: int = 0) -> None:
        """`slack` is how many events a snapshot may lag unsaved."""
        self._kind, self._log, self._cache, self._slack = kind, log, cache, slack
        # A release that knew fewer events has left them out of its snapshot.
        self._prefix, self._name = f"{name}-", f"{name}-{VOCABULARY}{kind.LAYOUT}"
        # Most events change nothing. This entry then says how far the snapshot holds, and that is not written again.
        self._reach = f"reach-{self._name}"
        self._state = kind()
        self._head: Head | None = None
        self._saved = 0
        self._stored: tuple[bytes, int] | None = None
        """The snapshot's stamp and size."""

    def current(self) -> P:
        head = self._log.head()
        if self._head is None:
            self._resume(head)
        if self._head != head:
            with self._log.store.locked():
                head = self._log.head()
                for position, event in self._log.events(after=self._resume(head)):
                    self._state.advance(position, event)
                    self._head = Head(head.generation, position, event.id)
        return self._state

    def appended(self, before: Head, events: Sequence[Event]) -> None:
        """Spares reading back what this process has just written."""
        if self._head == before:
            for position, event in enumerate(events, before.position + 1):
                self._state.advance(position, event)
                self._head = Head(before.generation, position, event.id)

    def save(self) -> None:
        if self._head is None or self._head.position - self._saved <= self._slack:
            return
        stamp = self._head.stamp.encode()
        if self._stored and self._stored[1] == self._state.size:
            name, data = self._reach, self._stored[0] + b"\n" + stamp
        else:
            name, data = self._name, stamp + b"\n" + self._state.dump()
            self._stored = stamp, self._state.size
        with self._log.store.locked():
            # After an erasure by another process, this state holds words that must not reach the disk again.
            if self._log.store.head().generation == self._head.generation:
                self._cache.save(name, data)
                for stale in set(self._cache.names(self._prefix)) - {self._name}:
                    self._cache.delete(stale)
        self._saved = self._head.position

    def forget(self) -> None:
        self._head = None

    def _resume(self, head: Head) -> int:
        if self._head is None or self._log.position_of(self._head.stamp) is None:
            stamp, _, data = (self._cache.load(self._name) or b"").partition(b"\n")
            start, _, end = (self._cache.load(self._reach) or b"").partition(b"\n")
            reach = (end if start == stamp else stamp).decode()
            self._saved = self._log.position_of(reach) or 0
            self._state = self._kind.load(data) if self._saved else self._kind()
            self._head = Head.of(reach) if self._saved else Head(head.generation, 0)
            self._stored = (stamp, self._state.size) if self._saved else None
        return self._head.position
