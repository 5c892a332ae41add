"""One trust zone at work: its ports, and the state derived from its log."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Literal

import attrs

from carpeos.app.log import Log
from carpeos.app.projections.catalog import Catalog
from carpeos.app.projections.ledger import LedgerSnapshot
from carpeos.app.projections.projector import Projector
from carpeos.domain import ids
from carpeos.domain.events import Actor, Event, Stamp, UnknownEvent
from carpeos.domain.evidence import Evidence
from carpeos.domain.ledger import Ledger
from carpeos.domain.status import derive
from carpeos.domain.turn import Place
from carpeos.domain.view import View
from carpeos.errors import Unauthorized, UpgradeNeeded
from carpeos.ports import Cache, Entry, EventStore, SearchIndex, Spool, Vault

Formation = Literal["on", "hold_first", "off"]
# Cache names that hold no private text and are costly to derive, so erasure and rebuilding leave them.
KEPT_PREFIX = "state-"
_INDEX_PREFIX = "index-"


@attrs.define(kw_only=True, slots=False, eq=False)
class Zone:
    name: str
    store: EventStore
    vault: Vault
    cache: Cache
    index: SearchIndex
    spool: Spool | None
    here: Place
    locate: Callable[[Place], Place]
    via: str
    formation: Formation
    after_erasure: Callable[[], None]
    clock: Callable[[], datetime]
    random_bytes: Callable[[int], bytes]
    _last_stamped: datetime = attrs.field(init=False, default=datetime.fromtimestamp(0, UTC))
    _view: tuple[Ledger, int, View] | None = attrs.field(init=False, default=None)

    @cached_property
    def log(self) -> Log:
        return Log(self.store, self.vault)

    @cached_property
    def _ledger(self) -> Projector[LedgerSnapshot]:
        return Projector(LedgerSnapshot, "ledger-1", self.log, self.cache)

    @cached_property
    def _catalog(self) -> Projector[Catalog]:
        # Whoever needs the catalog opens the store anyway, so a short tail costs less than a large snapshot.
        return Projector(Catalog, "catalog-1", self.log, self.cache, slack=500)

    def ledger(self) -> Ledger:
        ledger = self._ledger.current().ledger
        if any(ledger.of_type(UnknownEvent)):
            raise UpgradeNeeded(f"Zone {self.name} was written to by a later release. Upgrade CarpeOS to read it.")
        return ledger

    def catalog(self) -> Catalog:
        return self._catalog.current()

    def view(self, as_of: datetime | None = None) -> View:
        ledger = self.ledger()
        if as_of:
            return derive(ledger, as_of=as_of, also_seen=[self.here])
        if self._view is None or self._view[:2] != (ledger, ledger.size):
            self._view = (ledger, ledger.size, derive(ledger, also_seen=[self.here]))
        return self._view[2]

    def turns(self, positions: Sequence[int]) -> dict[int, Evidence]:
        """The evidence at those positions, in the order given. What a tombstone covers comes without its words."""
        events, tombstones = self.log.fetch(positions), self.ledger().tombstones
        return {
            position: attrs.evolve(event, words=None) if tombstones.covers(event) else event
            for position in positions
            if isinstance(event := events.get(position), Evidence)
        }

    def move_to(self, place: Place) -> None:
        self.here, self._view = place, None

    def new_id(self, prefix: str) -> str:
        return f"{prefix}_{self.random_bytes(ids.HEX_DIGITS // 2).hex()}"

    def stamp(self, actor: Actor) -> Stamp:
        # Strictly rising, so that turns without a time of their own keep their order.
        self._last_stamped = max(self.clock(), self._last_stamped + timedelta(microseconds=1))
        return Stamp(id=self.new_id("evt"), recorded_at=self._last_stamped, actor=actor)

    def stamp_as_policy(self) -> Stamp:
        return self.stamp(Actor("policy", self.via))

    def stamp_as_person(self) -> Stamp:
        if self.via == "mcp":
            raise Unauthorized("Only a person can do this, from the CLI or the viewer.")
        return self.stamp(Actor("person", self.via))

    def commit(self, events: Sequence[Event]) -> None:
        if events:
            self.append([self.log.seal(event) for event in events], events)

    def append(self, entries: Sequence[Entry], events: Sequence[Event]) -> int:
        """`events` are the entries, opened. Returns how many were new."""
        with self.store.locked():
            before = self.store.head()
            new = self.store.append(entries)
            if new == len(entries):
                self._ledger.appended(before, events)
                self._catalog.appended(before, events)
        return new

    def save(self) -> None:
        """Snapshots are saved when a job ends and not with each commit, or a long import would slow as it grew."""
        self._ledger.save()
        self._catalog.save()

    def drop_projections(self) -> None:
        """All but the search index, which is slow to make and can remove single documents."""
        for name in self.cache.names():
            if not name.startswith((KEPT_PREFIX, _INDEX_PREFIX)):
                self.cache.delete(name)
        self._ledger.forget()
        self._catalog.forget()
