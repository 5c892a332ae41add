"""`list-held`, `promote-held` and `reject-held`, which `agentic` and `adjudicate` share."""

import click

from carpeos_cli.commands.memory import corrections
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.parameters import limited
from carpeos_cli.results import emit_records


@click.command()
@limited(50)
@invoked
def list_held(invocation: Invocation, limit: int | None) -> None:
    """What waits for your word, and why. `carpeos review` works through it."""
    records = invocation.memory.list(status="held", limit=limit, all_projects=invocation.all_projects)
    emit_records(invocation, records, "Nothing is held.", count=len(records))


COMMANDS = {"list-held": list_held, "promote-held": corrections.promote, "reject-held": corrections.reject}
