"""`carpeos mcp`."""

import gc
import os

import click

from carpeos_adapters.home.layout import checked_zone
from carpeos_cli.invocation import Invocation, invoked
from carpeos_mcp.startup import Startup


@click.command("mcp")
@invoked
def command(invocation: Invocation) -> None:
    """Serve memory to an agent over MCP, on stdin and stdout."""
    environment = os.environ
    listed = filter(None, map(str.strip, environment.get("CARPEOS_MCP_VISIBLE_TRUST_ZONES", "").split(",")))
    # A host may leave a placeholder such as ${workspaceFolder} in it.
    root = os.path.expanduser(environment.get("CARPEOS_MCP_WORKSPACE_ROOT", ""))
    startup = Startup(
        home=invocation.home,
        cwd=os.getcwd(),
        workspace_root=root if os.path.isdir(root) else None,
        project=invocation.project,
        all_projects=invocation.all_projects,
        trust_zone=invocation.trust_zone or environment.get("CARPEOS_MCP_TRUST_ZONE"),
        visible_trust_zones=invocation.visible_trust_zones or tuple(map(checked_zone, listed)),
    )
    # A plugin of pydantic, such as a tracer, would be shown every argument and result.
    environment.setdefault("PYDANTIC_DISABLE_PLUGINS", "true")
    # The SDK builds hundreds of models as it loads. None is garbage, and hosts wait only about a second.
    gc.disable()
    from carpeos_mcp.server import serve

    gc.freeze()
    gc.enable()
    serve(startup)
