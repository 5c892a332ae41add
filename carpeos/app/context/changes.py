"""Tells which projects a few more events have left as they were, so that their briefs need not be made again."""

from functools import cache

from carpeos.app.context.guard.tally import TALLY
from carpeos.app.filters import ReadFilter
from carpeos.app.zone import Zone
from carpeos.domain.ids import derive_id
from carpeos.domain.turn import Place

_HOUR = 3600


class Changes:
    """Use it under the store's lock."""

    def __init__(self, zone: Zone) -> None:
        self._zone = zone
        self._active_since = cache(self._places_active_since)
        # News and hand-offs age, so the hour counts too.
        parts = (zone.ledger().size, zone.cache.load(TALLY), zone.clock().timestamp() // _HOUR)
        self.basis = derive_id("basis", *map(repr, parts))
        """Stands for all that agents are told from, the turns apart."""

    def spare(self, project: str, stamp: str, basis: str | None) -> bool:
        """Whether what its agents were told at that head of the log, and on that basis, is what they would be now."""
        places = self._active_since(stamp) if basis == self.basis else None
        return places is not None and not any(map(ReadFilter(self._zone, {"project": project}).admits_place, places))

    def _places_active_since(self, stamp: str) -> list[Place] | None:
        position = self._zone.log.position_of(stamp)
        return None if position is None else self._zone.catalog().active_since(position, self._zone.ledger().places)
