"""The reducer: the set of events that memory is derived from.

`apply` only adds to sets, so it is commutative, idempotent and total. Evidence leaves only its place behind, which
keeps the ledger a small fraction of the log.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import TypeVar

from carpeos.domain.acceptance import AcceptanceDecision
from carpeos.domain.attribution import Attribution
from carpeos.domain.claim import Claim
from carpeos.domain.erasure import Erasure, Tombstones
from carpeos.domain.events import Event, PersonsAct, Spoken, UnknownEvent
from carpeos.domain.evidence import Evidence, Reading
from carpeos.domain.observation import Observation
from carpeos.domain.review import Correction
from carpeos.domain.turn import Place

E = TypeVar("E", bound=Event)
_FOUND_BY_SUBJECT = (Observation, Claim, AcceptanceDecision, Correction, Attribution)


class Ledger:
    def __init__(
        self, events: Iterable[Event] = (), places: Iterable[Place] = (), tombstones: Tombstones | None = None
    ) -> None:
        """`tombstones` are those of a larger ledger, when this one is a part of it."""
        self._events: dict[str, Event] = {}
        self.places = set(places)
        self.tombstones = tombstones or Tombstones()
        self.horizon: datetime | None = None
        """The latest time at which a memory was said or a person acted, by whichever clock."""
        self._by_type: dict[type[Event], list[Event]] = defaultdict(list)
        self._by_subject: dict[str, list[Event]] = defaultdict(list)
        for event in events:
            self.apply(event)

    @property
    def size(self) -> int:
        """Grows whenever anything derived from the ledger may have changed."""
        return len(self._events) + len(self.places)

    @property
    def events(self) -> dict[str, Event]:
        return self._events

    @property
    def erasures(self) -> int:
        return len(self._by_type.get(Erasure, ()))

    def apply(self, event: Event) -> None:
        if isinstance(event, Spoken) and event.place:
            self.places.add(event.place)
        if _bears_on_memory(event):
            self._add(event)

    def of_type(self, kind: type[E]) -> Iterator[E]:
        return (event for event in self._by_type.get(kind, ()) if isinstance(event, kind))

    def about(self, subjects: Iterable[str], kind: type[E]) -> list[E]:
        """The events of a kind that concern any of these ids, oldest first."""
        found = {
            event.id: event
            for subject in subjects
            for event in self._by_subject.get(subject, ())
            if isinstance(event, kind)
        }
        return sorted(found.values(), key=lambda event: (event.recorded_at, event.id)) if found else []

    def attributions_of(self, evidence_id: str) -> list[Attribution]:
        """Those that count: the highest for the turn's text, and the highest for each sighting."""
        ranked = sorted(self.about([evidence_id], Attribution), key=lambda each: (each.rank, each.id))
        return list({each.sighting_id: each for each in ranked}.values())

    def is_erased(self, event: Spoken) -> bool:
        # Without its words an event no longer shows its place, so an erased project explains any that lacks them.
        return self.tombstones.covers(event) or (event.place is None and self.tombstones.erases_places)

    def _add(self, event: Event) -> None:
        if event.id in self._events:
            return
        self._keep(event)
        if isinstance(event, Observation | PersonsAct):
            shown = event.said_at if isinstance(event, Observation) else event.recorded_at
            self.horizon = max(shown, self.horizon or shown)
        if isinstance(event, Erasure):
            self.tombstones.add(event)
            self._bury(self.events.values() if event.within else self.about(event.ids, Event))
        else:
            self._bury([event])

    def _keep(self, event: Event) -> None:
        self._events[event.id] = event
        self._by_type[type(event)].append(event)
        for subject in set(event.about) if isinstance(event, _FOUND_BY_SUBJECT) else ():
            self._by_subject[subject].append(event)

    def _bury(self, events: Iterable[Event]) -> None:
        """What was formed from erased words is erased too, even if the device that erased them never saw it."""
        waiting = list(events) if self.tombstones else []
        while waiting:
            event = waiting.pop()
            if isinstance(event, Observation | Claim) and self.is_erased(event):
                own_id = event.about[0]
                if own_id not in self.tombstones:
                    self.tombstones.add_id(own_id)
                    waiting += self.about([own_id], Claim)


def _bears_on_memory(event: Event) -> bool:
    if isinstance(event, UnknownEvent):
        return event.critical
    return not isinstance(event, Evidence | Reading)
