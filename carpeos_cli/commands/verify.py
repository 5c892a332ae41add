"""`carpeos verify`."""

import click

from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import Failure, counted


@click.command("verify")
@invoked
def command(invocation: Invocation) -> None:
    """Check every record and protected value, and name any damage."""
    found = invocation.memory.verify()
    problems = [*found.problems, *invocation.storage.spool.damage()]
    data = {"events": found.events, "problems": problems, "unknown_events": found.unknown_events}
    if problems:
        listed = "".join(f"\n  {problem}" for problem in problems[:20])
        raise Failure(
            "damaged", f"{counted(len(problems), 'problem')} in zone {invocation.memory.zone}:{listed}", **data
        )
    invocation.emit(data, f"{counted(found.events, 'event')} checked in zone {invocation.memory.zone}; no damage.")
