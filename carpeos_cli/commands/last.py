"""`carpeos last`."""

import time

import click

from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import plain


@click.command("last")
@click.option("--branch", metavar="NAME", help="On that branch.  [default: the one that is checked out]")
@invoked
def command(invocation: Invocation, branch: str | None) -> None:
    """Show where the latest session on this branch stopped.

    A greeting, a single question and a scripted run are passed over. With --all-projects, it is the latest
    session of all.
    """
    invocation.collect_open_turns()
    memory = invocation.memory if invocation.zone_exists else None
    handoff = memory and memory.handoff(branch=branch, all_projects=invocation.all_projects)
    if not handoff:
        advice = "`carpeos sessions` lists those of every branch, and `carpeos import` reads your history."
        invocation.emit({"text": "", "session": None}, f"No session has ended here. {advice}")
        return
    text = handoff.in_full(time.time())
    invocation.emit({"text": text, "session": handoff.to_json()}, plain(text))
