"""`carpeos pause`."""

import click

from carpeos_adapters.home.settings import Settings
from carpeos_cli.invocation import Invocation, invoked


@click.command("pause")
@invoked
def command(invocation: Invocation) -> None:
    """Stop capturing and injecting, in every host, until `carpeos resume`."""
    Settings(invocation.home).set_paused(True)
    invocation.emit({"paused": True}, "Paused. The hooks capture and inject nothing until `carpeos resume`.")
