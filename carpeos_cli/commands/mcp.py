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
    startup = Startup(
        home=invocation.home,
        cwd=environment.get("CARPEOS_MCP_WORKSPACE_ROOT") or os.getcwd(),
        project=invocation.project,
        all_projects=invocation.all_projects,
        trust_zone=invocation.trust_zone or environment.get("CARPEOS_MCP_TRUST_ZONE"),
        visible_trust_zones=invocation.visible_trust_zones or tuple(map(checked_zone, listed)),
    )
    _load_sdk()
    from carpeos_mcp.server import serve

    serve(startup)


def _load_sdk() -> None:
    """The SDK defines hundreds of models and a session uses a few, so each is built when it is first needed."""
    gc.disable()
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "true")
    import pydantic

    pydantic.BaseModel.model_config["defer_build"] = True
    import mcp.server.stdio  # noqa: F401

    del pydantic.BaseModel.model_config["defer_build"]
    gc.freeze()
    gc.enable()
