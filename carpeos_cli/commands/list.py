"""`carpeos list`."""

import click

from carpeos.app.filters import STATUSES, Filters
from carpeos.domain.record import IN_FORCE
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import note
from carpeos_cli.parameters import filtered, limited
from carpeos_cli.results import emit_records, within

_STATUS_HELP = f"{', '.join(STATUSES)}, or all. `evidence` is the raw turns, which `all` leaves out."


@click.command("list")
@click.option("--status", type=click.Choice([*STATUSES, "all"]), metavar="STATUS", multiple=True, help=_STATUS_HELP)
@limited(50)
@filtered
@invoked
def command(invocation: Invocation, status: tuple[str, ...], limit: int | None, filters: Filters) -> None:
    """Show what is in force, newest first."""
    statuses = "all" if "all" in status else status or IN_FORCE
    records = invocation.memory.list(status=statuses, limit=limit and limit + 1, include_files=True, **filters)
    empty = f"No such memories{within(invocation)}. `carpeos import` reads your history."
    emit_records(invocation, records[:limit], empty)
    if limit and len(records) > limit and not invocation.as_json:
        note("There are more; --limit 0 shows them all.")
