"""`carpeos undo`."""

import click

from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import one_line
from carpeos_cli.parameters import PERSONS_FLAGS, by_a_person
from carpeos_cli.results import emit_act


@click.command("undo")
@by_a_person
@invoked
def command(invocation: Invocation, confirmed: bool) -> None:
    """Take back the newest memory of this project. What it replaced is in force again."""
    newest = invocation.memory.newest()
    invocation.confirm(f"Retract “{one_line(newest.statement, 200)}”?", given=confirmed, flags=PERSONS_FLAGS)
    emit_act(invocation, lambda: invocation.memory.retract(newest.id))
