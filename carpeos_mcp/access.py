"""Which zones and words a call may reach. An argument can narrow what the server was started with, never widen it."""

import attrs

from carpeos.app.author import Principal
from carpeos.errors import Unauthorized
from carpeos.memory import Memory
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.zone_storage import open_storage
from carpeos_adapters.wiring import Outlook, memory_on
from carpeos_mcp.arguments import Arguments
from carpeos_mcp.startup import Startup

_LOCK_SECONDS = 20


class ProtectedValueDenied(Unauthorized):
    code = "protected_value_denied"


@attrs.define
class Access:
    startup: Startup
    _opened: dict[tuple[tuple[str, ...], str | None], Memory] = attrs.Factory(dict)

    def for_reading(self, arguments: Arguments) -> Memory:
        return self._open(self._zones(arguments), self.startup.project)

    def for_writing(self, arguments: Arguments) -> Memory:
        zones = self._zones(arguments)
        if zones[0] != self._own_zone():
            raise Unauthorized(f"This server writes to {self._own_zone()} alone, which the call left out.")
        return self._open(zones, arguments.get("project") or self.startup.project)

    def _own_zone(self) -> str:
        startup = self.startup
        return Outlook(startup.project, startup.trust_zone, cwd=startup.cwd).zone_in(startup.home).zone

    def _zones(self, arguments: Arguments) -> tuple[str, ...]:
        allowed = tuple(dict.fromkeys([self._own_zone(), *self.startup.visible_trust_zones]))
        asked = arguments.get("visibility", {}).get("visible_trust_zone_ids", allowed)
        if not asked or not set(asked).issubset(allowed):
            raise Unauthorized(f"This server sees only: {', '.join(allowed)}.")
        return tuple(zone for zone in allowed if zone in asked)

    def _open(self, zones: tuple[str, ...], project: str | None) -> Memory:
        if (zones, project) not in self._opened:
            storage = open_storage(ZoneFolder(self.startup.home, zones[0]), lock_timeout=_LOCK_SECONDS)
            outlook = Outlook(project, self.startup.trust_zone, zones[1:], self.startup.cwd)
            self._opened[zones, project] = memory_on(storage, outlook, Principal("agent", "mcp"))
        return self._opened[zones, project]


def may_read_turns(arguments: Arguments) -> bool:
    """Under `metadata_only` and `deny`, statements are shown and the words of turns are not."""
    return bool(arguments.get("visibility", {}).get("protected_value_policy", "allow_decrypt") == "allow_decrypt")
