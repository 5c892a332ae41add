"""`carpeos agentic timer`."""

import attrs
import click

from carpeos.domain.record import iso, local_time
from carpeos_adapters.hosts.setup.schedulers import INTERVAL_MINUTES, schedulers
from carpeos_adapters.hosts.setup.timer import Timer, TimerStatus
from carpeos_cli.groups import DefaultingGroup
from carpeos_cli.invocation import Invocation, invoked


@click.group("timer", cls=DefaultingGroup, default="status")
def command() -> None:
    """Install or remove the timer, which forms memories and syncs every 30 minutes."""


@command.command()
@click.option(
    "--allow-network",
    type=bool,
    is_flag=False,
    flag_value=True,
    default=False,
    metavar="[true|false]",
    help="Let the timer call the model that you configured.",
)
@click.option("--scheduler", type=click.Choice([*schedulers("")]), help="By default the first that works.")
@invoked
def install(invocation: Invocation, allow_network: bool, scheduler: str | None) -> None:
    """Run `agentic flush` and `sync cycle` for every zone, every 30 minutes.

    No model is called unless you allow it here or have turned the reader on,
    and only zones that you sync are synced.
    """
    timer = Timer(invocation.home)
    timer.install(scheduler, allow_network=allow_network)
    _emit(invocation, timer.status())


@command.command()
@invoked
def status(invocation: Invocation) -> None:
    """Whether the timer is on, and how its last run went."""
    _emit(invocation, Timer(invocation.home).status())


@command.command()
@invoked
def uninstall(invocation: Invocation) -> None:
    """Remove the timer."""
    removed = Timer(invocation.home).uninstall()
    invocation.emit({"installed": False, "removed": removed}, "Removed the timer." if removed else "There is no timer.")


def _emit(invocation: Invocation, found: TimerStatus) -> None:
    last_run_at = iso(found.last_run_at) if found.last_run_at else None
    data = attrs.asdict(found) | {"last_run_at": last_run_at, "interval_minutes": INTERVAL_MINUTES}
    if not found.installed:
        text = "There is no timer. `carpeos agentic timer install` adds one."
    elif not found.active:
        text = f"The timer is installed, but {found.scheduler} does not run it. Install it again."
    else:
        calls = "on" if found.allow_network else "off"
        text = f"{found.scheduler} runs the timer every {INTERVAL_MINUTES} minutes. Model calls are {calls}."
    if found.last_run_at:
        text += (
            f"\nIts last run, at {local_time(found.last_run_at)}, {'failed' if found.last_run_failed else 'succeeded'}."
        )
    invocation.emit(data, text)
