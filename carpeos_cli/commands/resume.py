"""`carpeos resume`."""

import click

from carpeos_adapters.home.settings import Settings
from carpeos_cli.invocation import Invocation, invoked


@click.command("resume")
@invoked
def command(invocation: Invocation) -> None:
    """Capture and recall again."""
    Settings(invocation.home).set_paused(False)
    invocation.emit({"paused": False}, "Capture and recall are on.")
