"""Which zones and projects a call may reach. An argument can narrow what the server was given, never widen it."""

import os
import time
from functools import lru_cache

from carpeos.app.author import Principal
from carpeos.domain.turn import Place
from carpeos.errors import InvalidInput, NotFound, Unauthorized
from carpeos.memory import Memory
from carpeos_adapters.git import find_checkout
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings, switched_off
from carpeos_adapters.home.zone_storage import open_storage
from carpeos_adapters.wiring import Outlook, memory_on
from carpeos_mcp.startup import Caller, Startup
from carpeos_mcp.tools import Call, FilteredRead, ReadById, Write

_LOCK_SECONDS = 20
_MOST_OPEN = 4


class Access:
    def __init__(self, startup: Startup) -> None:
        self._startup = startup
        self._on_branch = lru_cache(_MOST_OPEN)(lambda _branch, *outlook: self._open(*outlook))

    def memory_for(self, call: Call, caller: Caller) -> Memory:
        """Goes by the settings as they are now, and refuses before it opens anything where it can."""
        routes = self._routes(caller)
        folder = self._folder(call, caller, routes)
        if routes.excludes(folder):
            raise Unauthorized("The person has excluded this folder from memory.")
        zones = self._zones(call, routes.zone_for(Outlook(self._startup.project, cwd=folder).folder))
        named = call.named_project
        if named is None:
            return self._kept_open(zones, folder, self._startup.project)
        reachable = zones[:1] if isinstance(call, Write) else zones
        if os.path.isabs(named) or named.startswith((".", "~")):
            path = os.path.normpath(os.path.join(folder, os.path.expanduser(named)))
            _check_project(path, routes, reachable)
            return self._kept_open(zones, folder, path)
        # Opened anew, since a name can come to stand for another project.
        memory = self._open(zones, folder, named)
        if os.path.isabs(memory.place.path):
            _check_project(memory.place.path, routes, reachable)
        if isinstance(call, Write) and not _is_known(memory.place, self._kept_open(zones, folder, None)):
            # It may be an excluded project, or one of another zone.
            raise NotFound("No project here has that name. Give its folder as `project`, or leave that out.")
        return memory

    def _routes(self, caller: Caller) -> Routes:
        if switched_off("CARPEOS_CAPTURE"):
            raise Unauthorized("Memory is off for this session: CARPEOS_CAPTURE is off.")
        try:
            routes = Routes(Settings(self._startup.home), self._startup.trust_zone)
        except InvalidInput as error:
            raise Unauthorized(f"Memory is off until the person mends its settings. {error}") from error
        if routes.is_paused():
            raise Unauthorized("The person has paused memory.")
        # With a time, CARPEOS_CAPTURE=off counts too. Codex gives that to the hooks, and not to this server.
        if caller.session and routes.is_paused(time.time(), caller.session):
            raise Unauthorized("The person has taken this session off the record.")
        return routes

    def _folder(self, call: Call, caller: Caller, routes: Routes) -> str:
        """The folder whose project, zone and exclusion count. Where that is in doubt, the agent is asked for it."""
        folders, startup, named = caller.folders, self._startup, call.named_project or ""
        is_everywhere = call.all_projects if isinstance(call, FilteredRead) else isinstance(call, ReadById)
        if len(folders) == 1:
            return folders[0]
        if os.path.isabs(named) and os.path.isdir(named):
            return named
        if startup.project and os.path.isdir(startup.project):
            return startup.project
        if folders:
            # Any of several will do for a read, which then says so, as long as the same rules hold for all.
            if not isinstance(call, Write) and len({routes.route(each) for each in folders}) == 1:
                return folders[0]
        elif startup.project or (is_everywhere and (startup.all_projects or not routes.settings.folder_rules())):
            return startup.cwd
        raise InvalidInput(
            "The host has not said which folder you work in. Call again with its absolute path as `project`."
        )

    def _zones(self, call: Call, own: str) -> tuple[str, ...]:
        allowed = tuple(dict.fromkeys([own, *self._startup.visible_trust_zones]))
        asked = call.visibility.visible_trust_zone_ids if call.visibility else None
        if asked is None:
            return allowed
        if not asked or not set(asked).issubset(allowed):
            raise Unauthorized(f"This server sees only: {', '.join(allowed)}.")
        if isinstance(call, Write) and own not in asked:
            raise Unauthorized(f"This server writes to {own} alone, which the call left out.")
        return tuple(zone for zone in allowed if zone in asked)

    def _kept_open(self, zones: tuple[str, ...], folder: str, project: str | None) -> Memory:
        checkout = find_checkout(Outlook(project, cwd=folder).folder)
        return self._on_branch(checkout and checkout.branch, zones, folder, project)

    def _open(self, zones: tuple[str, ...], folder: str, project: str | None) -> Memory:
        storage = open_storage(ZoneFolder(self._startup.home, zones[0]), lock_timeout=_LOCK_SECONDS)
        outlook = Outlook(project, self._startup.trust_zone, zones[1:], folder)
        return memory_on(storage, outlook, Principal("agent", "mcp"))


def _is_known(place: Place, memory: Memory) -> bool:
    return os.path.isabs(place.path) or (place.remote or place.path) in memory.projects()


def _check_project(folder: str, routes: Routes, zones: tuple[str, ...]) -> None:
    if routes.excludes(folder):
        raise Unauthorized("The person has excluded that project from memory.")
    if routes.zone_for(folder) not in zones and (routes.assigned_zone(folder) or os.path.isdir(folder)):
        raise Unauthorized("That project belongs to another trust zone.")
