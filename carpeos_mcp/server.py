"""The server, on the official SDK. Until the first call it loads nothing else: Codex waits only about a second."""

import json
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import anyio
import anyio.to_thread
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from carpeos_mcp.startup import Startup
from carpeos_mcp.tools import INSTRUCTIONS, TOOLS, WRITING

if TYPE_CHECKING:
    from carpeos_mcp.handlers import Handlers


def build_server(startup: Startup) -> Server[Any]:
    @cache
    def handlers() -> "Handlers":
        from carpeos_mcp.handlers import Handlers

        return Handlers(startup)

    async def list_tools(_context: object, _parameters: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(name) for name in TOOLS])

    async def call_tool(_context: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool. The tools are {', '.join(TOOLS)}.")
        result = await anyio.to_thread.run_sync(handlers().call, call.name, call.arguments or {})
        text = types.TextContent(type="text", text=json.dumps(result, ensure_ascii=False, separators=(",", ":")))
        return types.CallToolResult(content=[text], structured_content=result, is_error="error" in result)

    return Server(
        "carpeos",
        version=version("carpeos"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve(startup: Startup) -> None:
    """Returns when the client closes its end."""

    async def run() -> None:
        server = build_server(startup)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def _described(name: str) -> types.Tool:
    description, schema = TOOLS[name]
    annotations = types.ToolAnnotations(
        read_only_hint=name not in WRITING, destructive_hint=False, idempotent_hint=True, open_world_hint=False
    )
    return types.Tool(name=name, description=description, input_schema=schema, annotations=annotations)
