"""`Routes` as the `Routing` port of one open zone."""

import os
from collections.abc import Collection, Sequence

import attrs

from carpeos.domain.turn import Place, Turn
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.places import PlaceFinder
from carpeos_adapters.home.routing import NO_FOLDER, Routes
from carpeos_adapters.home.settings import Settings


@attrs.define
class ZoneRouting:
    _folder: ZoneFolder
    _given_zone: str | None
    _places: PlaceFinder
    _opened_in: tuple[str, ...]
    """A place is a whole checkout, and a rule may be for the very folder in it that the zone was opened from."""
    opened_on: Place | None = None

    def routes(self) -> Routes:
        return Routes(Settings(self._folder.home), self._given_zone)

    def admits(self, turns: Sequence[Turn]) -> list[bool]:
        routes, zones = self.routes(), (None, self._folder.zone)
        return [
            self.zone_of(turn, routes) is not None and routes.assigned_zone(*self._folders(turn.place)) in zones
            for turn in turns
        ]

    def zone_of(self, turn: Turn, routes: Routes) -> str | None:
        said_at = turn.said_at.timestamp() if turn.said_at else None
        return routes.route(*self._folders(turn.place), said_at=said_at, session=turn.session_id)

    def excluded(self, places: Collection[Place]) -> frozenset[Place]:
        routes = self.routes()
        return frozenset(place for place in places if routes.excludes(*_on_disk(place), *_within(place)))

    def stamp(self) -> str:
        return repr(Settings(self._folder.home).folder_rules())

    def is_silent(self, place: Place) -> bool:
        return self.routes().route(*self._folders(place)) is None

    def _folders(self, place: Place | None) -> tuple[str, ...]:
        if place is None or place == self.opened_on:
            return (*self._opened_in, *_on_disk(self.opened_on))
        # A worktree that is gone is still ruled by its repository.
        return (*_on_disk(place), *_on_disk(self._places.locate(place)))


def _within(place: Place) -> tuple[str, ...]:
    """A rule may be for the one folder of a checkout in which the words were said."""
    return tuple(os.path.join(root, place.folder) for root in _on_disk(place) if place.folder)


def _on_disk(place: Place | None) -> tuple[str, ...]:
    """A program may give a project a mere name. An unknown folder may be any on the disk."""
    named = (place.path, place.worktree) if place else ()
    return tuple(
        each for each in named if each and (os.path.isabs(os.path.expanduser(each)) or each.startswith(NO_FOLDER))
    )
