"""What of ours stands in each host's configuration now."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import attrs

from carpeos.errors import CarpeOSError
from carpeos_adapters.hosts.claude import PLUGINS_ONLY
from carpeos_adapters.hosts.extension import ExtensionHost
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.hosts.setup.documents import Document
from carpeos_adapters.hosts.setup.entries import Handler, handlers_in, server_in
from carpeos_adapters.hosts.setup.extension_file import ExtensionFile
from carpeos_adapters.hosts.setup.plugin import plugin_hooks
from carpeos_adapters.transcripts.fields import Fields


@attrs.define
class Wiring:
    host: Host
    hooks: list[Handler] = attrs.Factory(list)
    plugin_hooks: list[Handler] = attrs.Factory(list)
    """They stand aside wherever `hooks` has the same."""
    hooks_file_keys: frozenset[str] = frozenset()
    is_outdated: bool = False
    """Our extension is not the one that this version writes."""
    server: list[str] | None = None
    """The MCP server's command line."""
    hooks_problem: str | None = None
    server_problem: str | None = None
    """Why a file could not be read."""

    @property
    def missing_events(self) -> list[str]:
        found = {(handler.event, handler.words[1]) for handler in self.hooks}
        found |= {(handler.event, word) for handler in self.plugin_hooks for word in handler.words}
        return [event for event, hooks in self.host.hooks.items() if any((event, hook) not in found for hook in hooks)]

    @property
    def summary(self) -> str:
        parts = {"plugin": self.plugin_hooks, "hooks": self.hooks, "MCP": self.server}
        return " and ".join(name for name, part in parts.items() if part) or "not wired"


def wiring_of(host: Host) -> Wiring:
    wiring = Wiring(host, plugin_hooks=plugin_hooks(host))
    try:
        if isinstance(host, ExtensionHost):
            file = ExtensionFile(host)
            wiring.hooks, wiring.is_outdated = file.handlers, file.is_outdated
        else:
            data = Document.of(host, host.hooks_file).data
            wiring.hooks = [handler for handler in handlers_in(data) if handler.is_ours]
            wiring.hooks_file_keys = frozenset(data)
    except CarpeOSError as error:
        wiring.hooks_problem = str(error)
    try:
        wiring.server = server_in(Document.of(host, host.mcp_file).data)
    except CarpeOSError as error:
        wiring.server_problem = str(error)
    return wiring


def obstacles_to(host: Host, project: Path) -> list[str]:
    """Why the host would not run our hooks in that folder, even when they are installed."""
    deciding: dict[str, tuple[bool, Path]] = {}
    for path in host.settings_files(project):
        # A file that does not parse holds no setting for its host either.
        with suppress(CarpeOSError):
            for name, stops in host.switches(Fields(Document.read(path, allows_comments=True).data)).items():
                if stops is not None:
                    deciding.setdefault(name, (stops, path))
    if plugin_hooks(host):
        deciding.pop(PLUGINS_ONLY, None)
    switches = (f"`{name}` in {path} keeps them from running." for name, (stops, path) in deciding.items() if stops)
    return [*filter(None, [host.mistaken_identity()]), *switches]


def survey(names: Collection[str] | None = None) -> list[Wiring]:
    """The named hosts; by default those that are on this machine, or have entries of ours."""
    if names is not None:
        return [wiring_of(host) for name, host in HOSTS.items() if name in names]
    wirings = map(wiring_of, HOSTS.values())
    return [each for each in wirings if each.host.is_present or each.server or each.host.mistaken_identity()]
