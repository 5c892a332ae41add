"""`carpeos catch-up`."""

import os

import click

from carpeos_adapters.home.background import catch_up
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.problems import note_problem
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings
from carpeos_cli.invocation import Invocation, invoked

_NICENESS = 10


@click.command("catch-up")
@invoked
def command(invocation: Invocation) -> None:
    """Form memories, index them and ready the briefs, offline.

    The end of each turn starts this by itself. It exits when no capture waits, or at once if another is running.
    """
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    try:
        zone = invocation.trust_zone or Routes(Settings(invocation.home)).zone_for(os.curdir)
        rounds = catch_up(ZoneFolder(invocation.home, zone))
    except Exception as error:
        # Nobody sees this process's output.
        if os.path.isdir(invocation.home):
            note_problem(invocation.home, "catch-up", error)
        raise
    idle = f"Nothing to do: zone {zone} does not exist, or another catch-up is running."
    invocation.emit({"trust_zone_id": zone, "rounds": rounds}, f"Zone {zone} is caught up." if rounds else idle)
