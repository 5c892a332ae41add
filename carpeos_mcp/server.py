"""The server, on the official SDK. Until the first call it loads nothing else: Codex waits only about a second."""

import json
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any
from urllib.request import url2pathname

import anyio
import anyio.to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from carpeos_mcp.schema import ToolSchema
from carpeos_mcp.startup import Caller, Startup
from carpeos_mcp.tools import INSTRUCTIONS, TOOLS, Read
from carpeos_mcp.workspace import working_folders

if TYPE_CHECKING:
    from carpeos_mcp.handlers import Handlers

Context = ServerRequestContext[Any, Any]
_ROOTS_SECONDS = 5


def build_server(startup: Startup) -> Server[Any]:
    @cache
    def handlers() -> "Handlers":
        from carpeos_mcp.handlers import Handlers

        return Handlers(startup)

    async def list_tools(_context: object, _parameters: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(name) for name in TOOLS])

    async def call_tool(
        context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if call.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool. The tools are {', '.join(TOOLS)}.")
        roots = [] if startup.workspace_root else await _roots(context, call)
        if isinstance(roots, types.InputRequiredResult):
            return roots
        folders = (startup.workspace_root,) if startup.workspace_root else working_folders(startup.cwd, roots)
        caller = Caller(folders, _session(call))
        result = await anyio.to_thread.run_sync(handlers().call, call.name, call.arguments or {}, caller)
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


async def _roots(context: Context, call: types.CallToolRequestParams) -> list[str] | types.InputRequiredResult:
    """The folders that the client has open. They are asked for at each call, so a change is never missed."""
    capabilities, request = context.session.client_capabilities, types.ListRootsRequest()
    if capabilities is None or capabilities.roots is None:
        return []
    if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
        # Here a server sends no requests: it returns the question, and the client repeats the call with the answer.
        if call.input_responses is None:
            return types.InputRequiredResult(input_requests={"roots": request})
        answer = call.input_responses.get("roots")
    else:
        try:
            answer = await context.session.send_request(request, types.ListRootsResult, _ROOTS_SECONDS)
        except (MCPError, ValidationError):
            return []
    roots = answer.roots if isinstance(answer, types.ListRootsResult) else []
    return [url2pathname(root.uri.path) for root in roots if root.uri.path]


def _session(call: types.CallToolRequestParams) -> str | None:
    """Codex names it in each call."""
    from carpeos_adapters.hosts.claude import Claude

    named = (call.meta or {}).get("sessionId")
    return named if isinstance(named, str) else Claude().session_of_server()


def _described(name: str) -> types.Tool:
    schema = TOOLS[name].model_json_schema(schema_generator=ToolSchema)
    description = " ".join(schema.pop("description").split())
    annotations = types.ToolAnnotations(
        read_only_hint=issubclass(TOOLS[name], Read),
        destructive_hint=False,
        idempotent_hint=True,
        open_world_hint=False,
    )
    return types.Tool(name=name, description=description, input_schema=schema, annotations=annotations)
