"""`carpeos undo`."""

import click

from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import one_line
from carpeos_cli.parameters import PERSONS_FLAGS, by_a_person
from carpeos_cli.render import render_record


@click.command("undo")
@by_a_person
@invoked
def command(invocation: Invocation, confirmed: bool) -> None:
    """Take back the newest memory of this project. What it replaced is in force again."""
    memory = invocation.memory
    newest, before = memory.newest(), {each.id for each in memory.list()}
    invocation.confirm(f"Retract “{one_line(newest.statement, 200)}”?", given=confirmed, flags=PERSONS_FLAGS)
    record = memory.retract(newest.id)
    revived = [each for each in memory.list() if each.id not in before]
    lines = [render_record(record), *(f"  In force again: {one_line(each.statement)}" for each in revived)]
    invocation.emit({"memory": record.to_json(), "revived": [each.to_json() for each in revived]}, "\n".join(lines))
