"""The plugin of this repository, as a host has installed it. Setup only ever reads this."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from carpeos.errors import CarpeOSError
from carpeos_adapters.home.layout import find_home
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.setup.documents import Document
from carpeos_adapters.hosts.setup.entries import Handler, handlers_in
from carpeos_adapters.hosts.setup.launcher import Launcher

PLUGIN = "carpeos@carpeos"
"""Its name, at that of its marketplace."""
REMOVALS = {"claude": f"claude plugin uninstall {PLUGIN}", "codex": f"codex plugin remove {PLUGIN}"}
"""For each host that has the plugin."""


def plugin_hooks(host: Host) -> list[Handler]:
    """Those of the installed copy. Empty unless the plugin is on for all of the person's projects."""
    if host.name not in REMOVALS:
        return []
    with suppress(CarpeOSError, OSError):
        copies = list(host.folder.glob(f"plugins/cache/carpeos/carpeos/*/{host.name}/hooks.json"))
        if copies and _is_enabled(host):
            return list(handlers_in(Document.read(max(copies, key=os.path.getmtime)).data))
    return []


def plugin_programs() -> tuple[Path, str]:
    """Where the plugin looks for CarpeOS, in its order."""
    return Path.home() / ".local" / "bin" / "carpeos", "carpeos"


def can_stand_in(launcher: Launcher) -> bool:
    """Whether the plugin's hooks would run this installation on this home. They need a POSIX shell."""
    return launcher.program == plugin_programs()[0] and launcher.home == find_home("~/.carpeos")


def _is_enabled(host: Host) -> bool:
    if host.name == "claude":
        return _table(Document.read(host.hooks_file).data, "enabledPlugins").get(PLUGIN) is True
    plugins = _table(Document.read(host.mcp_file).data, "plugins")
    return PLUGIN in plugins and _table(plugins, PLUGIN).get("enabled") is not False


def _table(data: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    return value if isinstance(value := data.get(key), Mapping) else {}
