"""Tombstones: what a person has erased, so that no import, pull or offline device brings it back."""

from datetime import datetime

import attrs

from carpeos.domain.events import Event, PersonsAct, Spoken
from carpeos.domain.project import place_key


@attrs.frozen(kw_only=True)
class Erasure(PersonsAct):
    ids: tuple[str, ...] = ()
    """Of evidence, origins, observations, claims or single events. Erased for good."""
    within: tuple[str, ...] = ()
    """Session and place keys. All that was said there up to `recorded_at` is erased, on whichever device it lies."""


class Tombstones:
    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._until: dict[str, datetime] = {}

    def __bool__(self) -> bool:
        return bool(self._ids or self._until)

    def __contains__(self, an_id: str) -> bool:
        return an_id in self._ids

    @property
    def erases_places(self) -> bool:
        return any(key.startswith("plc_") for key in self._until)

    def add(self, erasure: Erasure) -> None:
        self._ids.update(erasure.ids)
        for key in erasure.within:
            self._until[key] = max(erasure.recorded_at, self._until.get(key, erasure.recorded_at))

    def add_id(self, an_id: str) -> None:
        self._ids.add(an_id)

    def covers(self, event: Event) -> bool:
        if event.id in self._ids or not self._ids.isdisjoint(event.about):
            return True
        if not self._until or not isinstance(event, Spoken):
            return False
        keys = (event.session, event.place and place_key(event.place))
        return any(key in self._until and event.said_at <= self._until[key] for key in keys)
