"""The zones that an import fills, and which of them takes each turn."""

import json
from functools import cached_property

import attrs

from carpeos.app.author import Principal
from carpeos.domain.turn import Turn
from carpeos.memory import Memory
from carpeos_adapters.home.importer.stored import StoredTurns
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.places import PlaceFinder
from carpeos_adapters.home.zone_storage import ZoneStorage, open_storage
from carpeos_adapters.wiring import Outlook, memory_on, routing_for


@attrs.frozen
class Destination:
    storage: ZoneStorage
    memory: Memory

    @cached_property
    def turns(self) -> StoredTurns:
        return StoredTurns(self.storage, self.memory)


class Destinations:
    def __init__(self, storage: ZoneStorage, outlook: Outlook, principal: Principal) -> None:
        """A zone that `outlook` names takes every turn. An excluded folder stays excluded even then."""
        self.here = Destination(storage, memory_on(storage, outlook, principal))
        self.opened = {storage.folder.zone: self.here}
        self._principal = principal
        self._routing = routing_for(storage, outlook, principal, PlaceFinder(storage.cache))
        self._routing.opened_on = self.here.memory.place
        self._routes = self._routing.routes()

    @property
    def rules(self) -> str:
        """Changes whenever a turn might go elsewhere."""
        return json.dumps([self._routes.settings.folder_rules(), self._routes.given_zone, self._routes.zone_for()])

    def named(self, zone: str) -> Destination:
        if zone not in self.opened:
            storage = open_storage(ZoneFolder(self.here.storage.folder.home, zone))
            self.opened[zone] = Destination(storage, memory_on(storage, Outlook(trust_zone=zone), self._principal))
        return self.opened[zone]

    def zone_of(self, turn: Turn) -> str | None:
        """None for a turn that a hook would not have captured either."""
        zone = self._routing.zone_of(turn, self._routes)
        return self.here.memory.zone if zone and turn.place is None else zone
