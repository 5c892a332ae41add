"""Tells which projects a few more events have left as they were, so that their briefs need not be made again."""

from functools import cache

from carpeos.app.context.guard.tally import TALLY, tally_in
from carpeos.app.context.handoffs import neighbours_in
from carpeos.app.filters import place_named
from carpeos.app.zone import Zone
from carpeos.domain.ids import derive_id
from carpeos.domain.project import PERSONAL


class Changes:
    """Use it under the store's lock."""

    def __init__(self, zone: Zone) -> None:
        self._zone, self._views = zone, zone.views()
        self._neighbours = neighbours_in(zone)
        self._guarded = sorted(tally_in(zone.cache.load(TALLY)))
        self._active_since = cache(self._partitions_active_since)

    def basis(self, project: str | None) -> str:
        """Stands for all that the project's agents are told from, the turns apart."""
        own, versions = self._partition_of(project), self._views.versions()
        partitions = sorted({own, PERSONAL, *self._neighbours[own]})
        return derive_id("basis", *(versions.get(each, "") for each in partitions), *self._guarded)

    def spare(self, project: str, stamp: str, basis: str) -> bool:
        """Whether what its agents were told at that head of the log, and on that basis, is what they would be now."""
        active = self._active_since(stamp) if basis == self.basis(project) else None
        return active is not None and self._partition_of(project) not in active

    def is_known_only_from_within(self, project: str) -> bool:
        """As a checkout with a new remote is until something is said there. From here it would seem to be empty."""
        return self._views.projects.is_regrouped_by(place_named(self._zone, project))

    def _partition_of(self, project: str | None) -> str:
        return self._views.partition_of(place_named(self._zone, project))

    def _partitions_active_since(self, stamp: str) -> set[str] | None:
        zone, position = self._zone, self._zone.log.position_of(stamp)
        if position is None:
            return None
        return set(map(self._views.partition_of, zone.catalog().active_since(position, zone.ledger().places)))
