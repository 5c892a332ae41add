"""`carpeos sessions`."""

import click

from carpeos.app.filters import Filters
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import note
from carpeos_cli.parameters import filtered, limited
from carpeos_cli.render import render_session
from carpeos_cli.results import within


@click.command("sessions")
@limited(20)
@filtered
@invoked
def command(invocation: Invocation, limit: int | None, filters: Filters) -> None:
    """List past sessions, newest first. `carpeos show` reads one."""
    if filters.get("kind"):
        raise click.UsageError("A session has no kind. `carpeos list --kind` lists memories.")
    found = invocation.memory.sessions(limit=limit and limit + 1, **filters)
    text = "\n\n".join(render_session(each, with_project=invocation.all_projects) for each in found[:limit])
    empty = f"No sessions{within(invocation)}. `carpeos import` reads your history."
    invocation.emit({"results": [each.to_json() for each in found[:limit]]}, text or empty)
    if limit and len(found) > limit and not invocation.as_json:
        note("There are more; --limit 0 shows them all.")
