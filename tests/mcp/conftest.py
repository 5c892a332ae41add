import json

import anyio
import pytest
from mcp import Client, types

from carpeos_mcp.server import build_server
from carpeos_mcp.startup import Startup

_HOSTS_VARIABLES = ("CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR", "GEMINI_PROJECT_DIR", "WORKSPACE_FOLDER_PATHS")


@pytest.fixture
def connect(machine, monkeypatch):
    """Starts a server, and gives a function that calls its tools through the SDK's client."""
    monkeypatch.setenv("HOME", str(machine.user_home))
    for name in (*_HOSTS_VARIABLES, "CLAUDE_CODE_SESSION_ID"):
        monkeypatch.delenv(name, raising=False)

    def start(cwd=None, roots=None, mode="auto", meta=None, **startup):
        server = build_server(Startup(home=str(machine.home), cwd=str(cwd or machine.cwd), **startup))

        async def list_roots(_):
            return types.ListRootsResult(roots=[types.Root(uri=each.as_uri()) for each in roots])

        async def call(tool, arguments):
            async with Client(server, mode=mode, list_roots_callback=None if roots is None else list_roots) as client:
                result = await client.call_tool(f"memory_{tool}", arguments, meta=meta)
            assert json.loads(result.content[0].text) == result.structured_content
            assert result.is_error == ("error" in result.structured_content)
            return result.structured_content

        return lambda tool, /, **arguments: anyio.run(call, tool, arguments)

    return start
