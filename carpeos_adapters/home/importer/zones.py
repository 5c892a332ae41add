"""The zones that an import fills, and which of them takes each turn."""

import json
from functools import cached_property

import attrs

from carpeos.app.author import Principal
from carpeos.domain.turn import Place, Turn
from carpeos.domain.undated import is_undated
from carpeos.memory import Memory
from carpeos_adapters.home.importer.sources import Source
from carpeos_adapters.home.importer.stored import StoredTurns
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.places import PlaceFinder
from carpeos_adapters.home.routing import NO_FOLDER
from carpeos_adapters.home.zone_storage import ZoneStorage, open_storage
from carpeos_adapters.transcripts.workspaces import Workspace, window_of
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
        self._is_project_given = outlook.project is not None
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

    def routed(self, turn: Turn, source: Source) -> tuple[str | None, Turn]:
        """The turn as it is stored, and its zone. It has none where a hook would not have captured it either."""
        if isinstance(window := turn.place, Workspace):
            zones = {self._zone_of(attrs.evolve(turn, place=Place(path=each))) for each in window.others}
            zone, turn = self.routed(attrs.evolve(turn, place=Place(path=window.path)), source)
            return zone if zones == {zone} else None, turn
        if turn.place is None and source.format.is_a_hosts:
            turn = attrs.evolve(turn, place=window_of([], turn.session_id))
        if turn.place and turn.place.path.startswith(NO_FOLDER) and self._is_for_this_project(source):
            turn = attrs.evolve(turn, place=None)
        return None if self._may_be_paused(turn, source) else self._zone_of(turn), turn

    def _is_for_this_project(self, source: Source) -> bool:
        """A folder or a database holds many projects' sessions, so there the person has to say so."""
        return source.is_named and (self._is_project_given or source.is_a_single_copy)

    def _may_be_paused(self, turn: Turn, source: Source) -> bool:
        """A turn whose time is vague is left out if a pause could hold it."""
        if turn.said_at is None:
            return False
        said_at, step = turn.said_at.timestamp(), source.format.time_step.total_seconds()
        until = source.path.stat().st_mtime if is_undated(said_at) else said_at + step
        return until > said_at and self._routes.is_paused(said_at, turn.session_id, until)

    def _zone_of(self, turn: Turn) -> str | None:
        zone = self._routing.zone_of(turn, self._routes)
        return self.here.memory.zone if zone and turn.place is None else zone
