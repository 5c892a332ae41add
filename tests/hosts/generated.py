"""The files that are made from the registry. `python -m tests.hosts.generated` rewrites them."""

import json
import os
import re
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from carpeos_adapters.hosts.registry import ALL_HOSTS, HOSTS
from carpeos_adapters.hosts.setup.entries import add_hooks
from carpeos_adapters.hosts.setup.launcher import Launcher
from carpeos_adapters.hosts.setup.plugin import REMOVALS

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "hosts.md"


def plugin_files(host):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    manifest = {key: project[key] for key in ("name", "version", "description", "license")}
    manifest |= {"author": {"name": "CarpeOS"}, "hooks": f"./{host.name}/hooks.json"}
    manifest |= {"mcpServers": f"./{host.name}/mcp.json"}

    hooks = {}
    add_hooks(hooks, host, Launcher("home"))
    for event, (group,) in hooks["hooks"].items():
        for handler, hook in zip(group["hooks"], host.hooks[event], strict=True):
            handler["command"] = f'sh "${{CLAUDE_PLUGIN_ROOT}}/hook.sh" {host.name} {event} {hook} ; exit 0'

    # Codex does not tell an MCP server where the plugin is, so this cannot be a file of the plugin.
    serve = f"carpeos plugin {host.name} mcp"
    missing = "echo 'CarpeOS is not installed, or is older than its plugin.' >&2; exit 1"
    server = {"command": "sh", "args": ["-c", f"~/.local/bin/{serve} || {serve} || {{ {missing}; }}"]}
    return {
        f".{host.name}-plugin/plugin.json": manifest,
        f"{host.name}/hooks.json": hooks,
        f"{host.name}/mcp.json": {"mcpServers": {"carpeos": server}},
    }


def abilities(host):
    is_wired = host.name in HOSTS
    moments = set(host.events.values()) if is_wired else set()
    told = "yes" if host.takes_context else "at the first tool call"
    able = {
        "Capture": {"prompt", "reply"} <= moments,
        "Brief": "start" in moments and told,
        "Hand-off": "start" in moments and told,
        "Lessons": "after_tool" in moments,
        "Guard": "before_tool" in moments and bool(host.tools),
        "MCP": is_wired,
        "History": bool(host.formats()),
    }
    cells = {title: "yes" if cell is True else cell or "no" for title, cell in able.items()}
    return {"Host": host.title, **cells, "Run with the real client": host.tested_with or "no"}


def files(host):
    # Without this person's variables and files, which would move or rename the host's.
    with TemporaryDirectory() as home, mock.patch.dict(os.environ, {"HOME": home}, clear=True):
        hooks, mcp = (f"`~/{path.relative_to(home).as_posix()}`" for path in (host.hooks_file, host.mcp_file))
    variable = host.folder_variable and f"`{host.folder_variable}`"
    return {"Name": f"`{host.name}`", "Hooks": hooks, "MCP": mcp, "Moved by": variable}


def table(rows):
    lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def hosts_page():
    """Each table stands under a comment that names it."""
    tested_first = sorted(ALL_HOSTS.values(), key=lambda host: not host.tested_with)
    tables = {
        "abilities": table([abilities(host) for host in tested_first]),
        "files": table([files(host) for host in tested_first if host.name in HOSTS]),
    }
    under_comment = r"(<!-- The table of (\w+) .*-->\n\n)(?:\|.*\n)+"
    page, count = re.subn(under_comment, lambda found: found[1] + tables[found[2]], PAGE.read_text(encoding="utf-8"))
    assert count == len(tables)
    return page


def generated():
    """Each file's path, and what it should hold."""
    return {PAGE: hosts_page()} | {
        ROOT / "plugin" / name: json.dumps(data, indent=2) + "\n"
        for host in REMOVALS
        for name, data in plugin_files(HOSTS[host]).items()
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
