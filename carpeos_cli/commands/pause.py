"""`carpeos pause`."""

import click

from carpeos_adapters.home.settings import Settings
from carpeos_cli.invocation import Invocation, invoked


@click.command("pause")
@invoked
def command(invocation: Invocation) -> None:
    """Stop capturing and recalling, in every host, until `carpeos resume`."""
    Settings(invocation.home).set_paused(True)
    invocation.emit(
        {"paused": True}, "Paused. Nothing is captured, and no agent is told anything, until `carpeos resume`."
    )
