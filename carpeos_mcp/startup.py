"""What the server was started with, and what it learns of the caller at each call."""

from typing import NamedTuple


class Startup(NamedTuple):
    home: str
    cwd: str
    workspace_root: str | None = None
    """The folder to serve, whatever the client says."""
    project: str | None = None
    all_projects: bool = False
    trust_zone: str | None = None
    visible_trust_zones: tuple[str, ...] = ()


class Caller(NamedTuple):
    folders: tuple[str, ...]
    """Where the agent may be working. Empty if there is no way to tell."""
    session: str | None = None
