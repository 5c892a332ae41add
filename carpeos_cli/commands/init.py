"""`carpeos init`."""

import click

from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import plain


@click.command("init")
@invoked
def command(invocation: Invocation) -> None:
    """Make the home and the zone now. Any first use does the same."""
    folder, project = invocation.storage.folder, invocation.memory.project
    data = {"home": folder.home, "database_path": folder.database, "trust_zone_id": folder.zone, "project": project}
    invocation.emit(data, f"Zone {folder.zone} is ready in {plain(folder.home)}.")
