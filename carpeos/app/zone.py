"""A trust zone's log, and the state that is derived from it."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from functools import cached_property, partial

import attrs

from carpeos.app.log import Log
from carpeos.app.projections.catalog import LAYOUT, Catalog
from carpeos.app.projections.ledger import LedgerSnapshot
from carpeos.app.projections.projector import Projector
from carpeos.app.rule_files import rows_of
from carpeos.domain.events import Event, UnknownEvent
from carpeos.domain.evidence import Evidence
from carpeos.domain.ledger import Ledger
from carpeos.domain.rule_file import RuleFile
from carpeos.domain.status import derive
from carpeos.domain.status.view import View, ViewRow
from carpeos.domain.turn import Place
from carpeos.errors import UpgradeNeeded
from carpeos.ports import Cache, Checkouts, Entry, EventStore

# Cache names that hold no private text and are costly to derive, so erasure and rebuilding leave them.
KEPT_PREFIX = "state-"
_INDEX_PREFIX = "index-"


@attrs.define(kw_only=True, slots=False, eq=False)
class Zone:
    name: str
    log: Log
    cache: Cache
    here: Place
    locate: Callable[[Place], Place]
    clock: Callable[[], datetime]
    user_home: str | None
    withheld: Callable[[Collection[Place]], frozenset[Place]]
    """Which of some places the reader may not see."""
    is_unmerged: Callable[[Place], bool] = lambda _: False
    checkouts: Checkouts | None = None

    has_written: bool = attrs.field(init=False, default=False)
    _lines: tuple[View, Sequence[RuleFile], list[ViewRow]] | None = attrs.field(init=False, default=None)
    _view: tuple[Ledger, int, View] | None = attrs.field(init=False, default=None)

    @property
    def store(self) -> EventStore:
        return self.log.store

    @cached_property
    def _ledger(self) -> Projector[LedgerSnapshot]:
        return Projector(LedgerSnapshot, "ledger", self.log, self.cache)

    @cached_property
    def _catalog(self) -> Projector[Catalog]:
        # Whoever needs the catalog opens the store anyway, so a short tail costs less than a large snapshot.
        return Projector(Catalog, "catalog", self.log, self.cache, slack=500, layout=LAYOUT)

    def ledger(self) -> Ledger:
        ledger = self._ledger.current().ledger
        if any(ledger.of_type(UnknownEvent)):
            raise UpgradeNeeded(f"Zone {self.name} was written to by a later release. Upgrade CarpeOS to read it.")
        return ledger

    def catalog(self) -> Catalog:
        return self._catalog.current()

    def view(self, as_of: datetime | None = None) -> View:
        ledger = self.ledger()
        derived = partial(derive, ledger, also_seen=[self.here], user_home=self.user_home, is_unmerged=self.is_unmerged)
        if as_of:
            return derived(as_of=as_of)
        if self._view is None or self._view[:2] != (ledger, ledger.size) or self._has_aged(self._view[2]):
            self._view = (ledger, ledger.size, derived(now=self.clock()))
        return self._view[2]

    def file_lines(self) -> list[ViewRow]:
        """The lines of the followed rule files, as those are now."""
        view, files = self.view(), self.checkouts.followed(self.here) if self.checkouts else ()
        if self._lines is None or self._lines[:2] != (view, files):
            self._lines = (view, files, rows_of(files, view))
        return self._lines[2]

    def _has_aged(self, view: View) -> bool:
        return bool(view.next_expiry and view.next_expiry < self.clock()) or not all(
            map(self.is_unmerged, view.unmerged)
        )

    def turns(self, positions: Sequence[int]) -> dict[int, Evidence]:
        """The evidence at those positions, in the order given. None has erased words, or a speaker who is disowned."""
        events, ledger = self.log.fetch(positions), self.ledger()
        return {
            position: _as_it_stands(event, ledger)
            for position in positions
            if isinstance(event := events.get(position), Evidence)
        }

    def move_to(self, place: Place) -> None:
        self.here, self._view = place, None

    def commit(self, events: Sequence[Event]) -> None:
        if events:
            self.append([self.log.seal(event) for event in events], events)

    def append(self, entries: Sequence[Entry], events: Sequence[Event]) -> int:
        """`events` are the entries, opened. Returns how many were new."""
        with self.store.locked():
            before = self.log.head()
            new = self.store.append(entries)
            self.has_written |= new > 0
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


def _as_it_stands(turn: Evidence, ledger: Ledger) -> Evidence:
    if turn.words is None or ledger.tombstones.covers(turn):
        return attrs.evolve(turn, words=None)
    for each in ledger.attributions_of(turn.evidence_id):
        if each.sighting_id == turn.sighting_id and each.speaker != turn.speaker:
            return attrs.evolve(turn, speaker=each.speaker, words=attrs.evolve(turn.words, name=each.reason))
    return turn
