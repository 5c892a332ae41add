"""`carpeos undo`."""

import click

from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.parameters import by_a_person
from carpeos_cli.questions import confirm_each
from carpeos_cli.results import emit_act


@click.command("undo")
@by_a_person
@invoked
def command(invocation: Invocation, confirmed: bool) -> None:
    """Take back the newest memory of this project. What it replaced is in force again."""
    newest = invocation.memory.newest()
    confirm_each(invocation, "Retract", newest, given=confirmed)
    emit_act(invocation, lambda: invocation.memory.retract(newest.id))
