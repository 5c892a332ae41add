"""A trust zone's log, and the state that is derived from it."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property

import attrs

from carpeos.app.log import Log
from carpeos.app.projections.catalog import Catalog
from carpeos.app.projections.ledger import LedgerSnapshot
from carpeos.app.projections.projector import Projector
from carpeos.app.rule_files import rows_of, shared_in
from carpeos.app.views import Views
from carpeos.domain.events import Event, UnknownEvent
from carpeos.domain.evidence import Evidence
from carpeos.domain.ledger import Ledger
from carpeos.domain.project import PERSONAL, Projects
from carpeos.domain.rule_file import RuleFile
from carpeos.domain.status.view import View, ViewRow
from carpeos.domain.turn import Excluded, Place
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
    withheld: Excluded
    """Which of some places the reader may not see."""
    is_unmerged: Callable[[Place], bool] = lambda _: False
    checkouts: Checkouts | None = None

    has_written: bool = attrs.field(init=False, default=False)
    _lines: tuple[View, Sequence[RuleFile], list[ViewRow]] | None = attrs.field(init=False, default=None)
    _views: Views | None = attrs.field(init=False, default=None)

    @property
    def store(self) -> EventStore:
        return self.log.store

    @cached_property
    def _ledger(self) -> Projector[LedgerSnapshot]:
        return Projector(LedgerSnapshot, "ledger", self.log, self.cache)

    @cached_property
    def _catalog(self) -> Projector[Catalog]:
        # Whoever needs the catalog opens the store anyway, so a short tail costs less than a large snapshot.
        return Projector(Catalog, "catalog", self.log, self.cache, slack=500)

    def ledger(self) -> LedgerSnapshot:
        ledger = self._ledger.current()
        if any(ledger.of_type(UnknownEvent)):
            raise UpgradeNeeded(f"Zone {self.name} was written to by a later release. Upgrade CarpeOS to read it.")
        return ledger

    def catalog(self) -> Catalog:
        return self._catalog.current()

    def views(self) -> Views:
        ledger = self.ledger()
        if self._views is None or not self._views.holds_for(ledger):
            projects = Projects([*ledger.places, self.here], self.user_home)
            self._views = Views(ledger, projects, self.clock, self.is_unmerged)
        return self._views

    def projects(self) -> Projects:
        return self.views().projects

    def view(self, as_of: datetime | None = None) -> View:
        """Of every project, so it takes as long as the zone is large. A quick path asks for less."""
        return self.view_from(None, as_of)

    def view_from(self, place: Place | None, as_of: datetime | None = None) -> View:
        """Has all the memories of that project and the personal ones, among a few others. None is every project."""
        views = self.views()
        return views.of([views.partition_of(place), PERSONAL] if place else None, as_of)

    def row(self, an_id: str) -> ViewRow | None:
        return self.views().about(an_id).by_id.get(an_id)

    def citing(self, evidence_id: str) -> list[ViewRow]:
        return self.views().about(evidence_id).citing(evidence_id)

    def rule_files(self) -> Sequence[RuleFile]:
        """Those that the person follows, as they are now."""
        return self.checkouts.followed(self.here) if self.checkouts else ()

    def file_lines(self, place: Place | None = None) -> list[ViewRow]:
        """The lines of the rule files in that place's partition, or else of all."""
        files, views = self.rule_files(), self.views()
        files = [each for each in files if place is None or views.partition_of(each.place) == views.partition_of(place)]
        view = views.starting(shared_in(files))
        if self._lines is None or self._lines[:2] != (view, files):
            self._lines = (view, files, rows_of(files, view))
        return self._lines[2]

    def turns(self, positions: Sequence[int]) -> dict[int, Evidence]:
        """The evidence at those positions, in the order given. None has erased words, or a speaker who is disowned."""
        events, ledger = self.log.fetch(positions), self.ledger()
        return {
            position: _as_it_stands(event, ledger)
            for position in positions
            if isinstance(event := events.get(position), Evidence)
        }

    def move_to(self, place: Place) -> None:
        self.here, self._views = place, None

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
