"""What the server was started with."""

from typing import NamedTuple


class Startup(NamedTuple):
    home: str
    cwd: str
    project: str | None = None
    all_projects: bool = False
    trust_zone: str | None = None
    visible_trust_zones: tuple[str, ...] = ()
