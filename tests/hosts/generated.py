"""The files that are made from the registry. `python -m tests.hosts.generated` rewrites them."""

import json
import tomllib
from pathlib import Path

from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.hosts.setup.entries import add_hooks
from carpeos_adapters.hosts.setup.launcher import Launcher
from carpeos_adapters.hosts.setup.plugin import REMOVALS

ROOT = Path(__file__).parents[2]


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


def generated():
    """Each file's path, and what it should hold."""
    return {
        ROOT / "plugin" / name: json.dumps(data, indent=2) + "\n"
        for host in REMOVALS
        for name, data in plugin_files(HOSTS[host]).items()
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
