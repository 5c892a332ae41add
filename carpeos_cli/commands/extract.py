"""`carpeos extract`."""

import click

from carpeos_cli.commands.adjudicate import adjudicate_turn
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.parameters import identified


@click.command("extract")
@identified
@invoked
def command(invocation: Invocation, reference: str) -> None:
    """Run the default extractor on one turn."""
    adjudicate_turn(invocation, reference, None)
