"""The MCP tools that the docs and the original's README have shown, in their order, and all that each requires."""

import json
import subprocess

from tests.support import PROGRAM

REQUIRED = {
    "memory_search": ["query"],
    "memory_get": ["record_id"],
    "memory_context_pack": ["task"],
    "memory_trace": ["record_id"],
    "memory_timeline": [],
    "memory_related": ["record_id"],
    "memory_capture": ["payload"],
    "memory_propose_claim": ["statement"],
}


def test_the_eight_tools_keep_their_names_and_order_and_require_nothing_new(machine):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([PROGRAM, "mcp"], cwd=machine.cwd, env=machine.env, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline()) if "id" in message else None

        send(id=1, method="initialize", params=hello)
        send(method="notifications/initialized")
        tools = send(id=2, method="tools/list")["result"]["tools"]
    assert [tool["name"] for tool in tools] == list(REQUIRED)
    for tool in tools:
        schema, documented = tool["inputSchema"], set(REQUIRED[tool["name"]])
        assert set(schema.get("required", ())) <= documented <= schema["properties"].keys()
