"""Where things lie in the home folder. No name here is one that the Node.js CarpeOS uses."""

import os

from carpeos.errors import InvalidInput

READER_FOLDER = "carpeos-model-call-"
"""How the name starts of each folder in which we run a model's program."""
DEFAULT_ZONE = "tz_local_default"
_ZONE_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789_-")


def find_home(given: "str | os.PathLike[str] | None" = None) -> str:
    return os.path.abspath(os.path.expanduser(given or os.environ.get("CARPEOS_HOME") or "~/.carpeos"))


def is_zone(name: str) -> bool:
    return name.startswith("tz_") and 6 <= len(name) <= 67 and name[3].isalnum() and _ZONE_CHARACTERS.issuperset(name)


def checked_zone(name: str) -> str:
    if not is_zone(name):
        raise InvalidInput("A trust zone is named `tz_` and 3 to 64 lower-case letters, digits, `_` or `-`: tz_work.")
    return name


def zones_in(home: str) -> list[str]:
    folder = os.path.join(home, "zones")
    return sorted(filter(is_zone, os.listdir(folder))) if os.path.isdir(folder) else []


class ZoneFolder:
    """One zone's files. Making this object touches none of them."""

    def __init__(self, home: str, zone: str) -> None:
        self.home = home
        self.zone = checked_zone(zone)
        self.path = os.path.join(home, "zones", zone)
        self.key = os.path.join(self.path, "zone.key")
        self.damaged_key = f"{self.key}.damaged"
        self.public_key = os.path.join(self.path, "spool.pub")
        self.database = os.path.join(self.path, "events.duckdb")
        self.cache = os.path.join(self.path, "cache")
        self.spool = os.path.join(self.path, "spool")
        self.deferred = os.path.join(self.path, "deferred")
        self.being_read = os.path.join(self.path, "being-read")
        self.latest_capture = os.path.join(self.path, "latest-capture")
        self.open_turns = os.path.join(self.path, "open-turns")
        self.set_aside = os.path.join(self.path, "set-aside")
        self.repairing = os.path.join(self.path, "repairing")
        self.damaged = os.path.join(self.path, "damaged")
        self.unrouted = os.path.join(self.path, "unrouted")
