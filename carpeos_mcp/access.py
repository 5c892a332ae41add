"""Which zones and words a call may reach. An argument can narrow what the server was started with, never widen it."""

import attrs

from carpeos.errors import Unauthorized
from carpeos.memory import Memory
from carpeos_adapters.git import find_checkout
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.wiring import open_zone, zone_of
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
        settings, zones, startup = Settings(self.startup.home), self._zones(arguments), self.startup
        if zones[0] != self._own_zone():
            raise Unauthorized(f"This server writes to {self._own_zone()} alone, which the call left out.")
        checkout = find_checkout(startup.cwd)
        if settings.flag("paused") or settings.excludes(startup.cwd, checkout.path if checkout else None):
            raise Unauthorized("The person has turned memory off for now or for this folder. Nothing was stored.")
        return self._open(zones, arguments.get("project") or startup.project)

    def _own_zone(self) -> str:
        startup = self.startup
        return zone_of(Settings(startup.home), startup.trust_zone, startup.cwd, startup.project)

    def _zones(self, arguments: Arguments) -> tuple[str, ...]:
        allowed = tuple(dict.fromkeys([self._own_zone(), *self.startup.visible_trust_zones]))
        asked = arguments.get("visibility", {}).get("visible_trust_zone_ids", allowed)
        if not asked or not set(asked).issubset(allowed):
            raise Unauthorized(f"This server sees only: {', '.join(allowed)}.")
        return tuple(zone for zone in allowed if zone in asked)

    def _open(self, zones: tuple[str, ...], project: str | None) -> Memory:
        if (zones, project) not in self._opened:
            self._opened[zones, project] = open_zone(
                self.startup.home,
                project=project,
                trust_zone=zones[0],
                visible_trust_zones=zones[1:],
                cwd=self.startup.cwd,
                via="mcp",
                lock_timeout=_LOCK_SECONDS,
            ).memory
        return self._opened[zones, project]


def may_read_turns(arguments: Arguments) -> bool:
    """Under `metadata_only` and `deny`, statements are shown and the words of turns are not."""
    return bool(arguments.get("visibility", {}).get("protected_value_policy", "allow_decrypt") == "allow_decrypt")
