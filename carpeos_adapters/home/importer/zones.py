"""Sends each imported turn to the zone that the person's folder rules give its project."""

import json
import os
from collections.abc import Callable

from carpeos.domain.turn import Place, Turn
from carpeos_adapters.git import find_checkout
from carpeos_adapters.wiring import OpenZone


class Router:
    def __init__(self, here: OpenZone, given_zone: str | None, open_zone: Callable[[str], OpenZone]) -> None:
        """`given_zone` takes every turn. An excluded folder stays excluded even then."""
        self.here = here
        self.opened = {here.folder.zone: here}
        self._given_zone = given_zone
        self._open_zone = open_zone
        self._names: dict[Place | None, str | None] = {}

    @property
    def rules(self) -> str:
        """Changes whenever a turn might go elsewhere."""
        settings = self.here.settings
        return json.dumps([settings.folder_rules(), self._given_zone, settings.zone_for(self._given_zone)])

    def zone(self, name: str) -> OpenZone:
        if name not in self.opened:
            self.opened[name] = self._open_zone(name)
        return self.opened[name]

    def zone_name(self, turn: Turn) -> str | None:
        """None for a turn that a hook would not have captured either: in an excluded project, or during a pause."""
        if turn.said_at and turn.provider != "generic" and self.here.settings.was_paused_at(turn.said_at.timestamp()):
            return None
        if turn.place not in self._names:
            self._names[turn.place] = self._look_up(turn.place)
        return self._names[turn.place]

    def _look_up(self, place: Place | None) -> str | None:
        settings, known = self.here.settings, place or self.here.memory.place
        checkout = find_checkout(os.path.expanduser(known.path))
        folders = (known.path, known.worktree, checkout.path if checkout else None)
        if settings.excludes(*folders):
            return None
        return settings.zone_for(self._given_zone, *folders) if place else self.here.folder.zone
