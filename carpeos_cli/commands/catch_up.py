"""`carpeos catch-up`."""

import os

import click

from carpeos_adapters.home.background import catch_up
from carpeos_adapters.home.layout import ZoneFolder, zones_in
from carpeos_adapters.home.problems import note_problem
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import progress

_NICENESS = 10


@click.command("catch-up")
@click.option("--all-zones", is_flag=True, help="Every zone of this home.")
@click.option(
    "--ended", metavar="SESSION", help="A session that is over, so the reader need not wait until it is idle."
)
@click.option("--mid-session", is_flag=True, help="More turns will follow, so index only once enough have gathered.")
@click.option("--unless-fruitless", is_flag=True, help="Let the turns wait if their prompts give no memory.")
@invoked
def command(
    invocation: Invocation, all_zones: bool, ended: str | None, mid_session: bool, unless_fruitless: bool
) -> None:
    """Form memories, index them and ready the briefs. If the reader is on, it then reads the idle sessions.

    The end of a turn starts this by itself. It exits when no capture waits, or at once if another is running.
    """
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    try:
        zone, rounds = invocation.trust_zone or Routes(Settings(invocation.home)).zone_for(os.curdir), 0
        for name in zones_in(invocation.home) if all_zones else [zone]:
            rounds += _catch_up(ZoneFolder(invocation.home, name), ended, mid_session, unless_fruitless)
    except Exception as error:
        # Nobody sees this process's output.
        if os.path.isdir(invocation.home):
            note_problem(invocation.home, "catch-up", error)
        raise
    idle = f"Nothing to do: zone {zone} does not exist, its turns can wait, or another catch-up is running."
    done = "Every zone is caught up." if all_zones else f"Zone {zone} is caught up."
    invocation.emit({"trust_zone_id": zone, "rounds": rounds}, done if rounds else idle)


def _catch_up(folder: ZoneFolder, ended: str | None, mid_session: bool, unless_fruitless: bool) -> int:
    rounds = catch_up(folder, mid_session=mid_session, unless_fruitless=unless_fruitless)
    # Outside the catch-up's lock, so that the next turn's does not wait for a model.
    if Settings(folder.home).flag("read_sessions"):
        from carpeos_adapters.home.reading import read_by_itself

        with progress("Reading sessions") as report:
            read_by_itself(folder, ended, report)
    return rounds
