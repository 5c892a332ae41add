"""What of ours stands in each host's configuration now."""

from collections.abc import Collection

import attrs

from carpeos.errors import CarpeOSError
from carpeos_adapters.hosts.setup.documents import Document
from carpeos_adapters.hosts.setup.entries import Handler, handlers_in, server_in
from carpeos_adapters.hosts.setup.hosts import Host, known_hosts


@attrs.define
class Wiring:
    host: Host
    hooks: list[Handler] = attrs.Factory(list)
    hooks_file_keys: frozenset[str] = frozenset()
    hooks_are_disabled: bool = False
    server: list[str] | None = None
    """The MCP server's command line."""
    hooks_problem: str | None = None
    server_problem: str | None = None
    """Why a file could not be read."""

    @property
    def missing_events(self) -> list[str]:
        found = {(handler.event, handler.words[1]) for handler in self.hooks}
        return [event for event, hooks in self.host.events.items() if any((event, hook) not in found for hook in hooks)]

    @property
    def summary(self) -> str:
        return " and ".join(name for name, part in (("hooks", self.hooks), ("MCP", self.server)) if part) or "not wired"


def wiring_of(host: Host) -> Wiring:
    wiring = Wiring(host)
    try:
        data = Document.read(host.hooks_file).data
        wiring.hooks = [handler for handler in handlers_in(data) if handler.is_ours]
        wiring.hooks_file_keys = frozenset(data)
        wiring.hooks_are_disabled = data.get("disableAllHooks") is True
    except CarpeOSError as error:
        wiring.hooks_problem = str(error)
    try:
        wiring.server = server_in(Document.read(host.mcp_file).data)
    except CarpeOSError as error:
        wiring.server_problem = str(error)
    return wiring


def survey(names: Collection[str] | None = None) -> list[Wiring]:
    """The named hosts; by default those that are on this machine, or have entries of ours."""
    if names is not None:
        return [wiring_of(host) for name, host in known_hosts().items() if name in names]
    return [each for each in map(wiring_of, known_hosts().values()) if each.host.is_present or each.server]
