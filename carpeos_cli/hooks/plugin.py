"""`carpeos plugin HOST EVENT HOOK` and `carpeos plugin HOST mcp`, which the plugin in this repository runs.

A host runs a plugin's entries beside those in its own files. Where it has ours there, the plugin's stand aside.
"""

import json
import os
import sys
from pathlib import Path

from carpeos_adapters.hosts.claude import PLUGINS_ONLY
from carpeos_adapters.hosts.host import CAPTURE, RECALL, Host
from carpeos_adapters.hosts.registry import host_named
from carpeos_adapters.transcripts.fields import Fields, parsed, parsed_file

_USAGE = "Run by the plugin, as `carpeos plugin HOST EVENT HOOK` or `carpeos plugin HOST mcp`."


def command_for(arguments: list[str]) -> list[str] | None:
    """The arguments of the command that does the work, or None once the plugin has stood aside."""
    match arguments:
        case [name, "mcp"]:
            if not _serves_already(host_named(name)):
                return ["mcp"]
            _serve_nothing()
        case [name, event, hook] if hook in (CAPTURE, RECALL):
            if not _runs_already(host_named(name), event, hook):
                return [hook, "--provider", name]
            sys.stdin.buffer.read()  # A host that cannot finish writing reports the hook as failed.
        case ["--help" | "-h"]:
            print(_USAGE)
        case _:
            sys.exit(_USAGE)
    return None


def _runs_already(host: Host, event: str, hook: str) -> bool:
    project = Path(os.environ.get("CLAUDE_PROJECT_DIR") or os.curdir)
    paths = {host.hooks_file, *host.settings_files(project)}
    files = [Fields(parsed_file(str(path))) for path in paths if path.suffix == ".json"]
    if any(host.switches(file).get(PLUGINS_ONLY) for file in files):
        return False
    groups = (group for file in files for group in file.child("hooks").children(event))
    commands = (text for group in groups for handler in group.children("hooks") for text in handler.texts("command"))
    # With --fail-open it is the Node.js CarpeOS's, which feeds another store.
    return any("carpeos" in each and hook in each.split() and "--fail-open" not in each for each in commands)


def _serves_already(host: Host) -> bool:
    """Codex, whose file is not JSON, lets its own entry replace a plugin's of the same name."""
    server = Fields(parsed_file(str(host.mcp_file))).child("mcpServers").child("carpeos")
    return server.texts("args")[:1] == ["mcp"]


def _serve_nothing() -> None:
    """An MCP server without tools. One that exited would be shown to the person as broken."""
    for line in sys.stdin.buffer:
        if not isinstance(request := parsed(line), dict) or "id" not in request:
            continue
        greeting = {
            "protocolVersion": Fields(request).child("params").label("protocolVersion"),
            "capabilities": {},
            "serverInfo": {"name": "carpeos-plugin", "version": "1"},
        }
        result = {"initialize": greeting, "ping": {}}.get(str(request.get("method")))
        reply = {"error": {"code": -32601, "message": "Method not found"}} if result is None else {"result": result}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
