"""`carpeos init`, `verify` and `retrieval`."""

import click

from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import Failure, counted, plain, progress


@click.command()
@invoked
def init(invocation: Invocation) -> None:
    """Make the home and the zone now. Any first use does the same."""
    folder, project = invocation.storage.folder, invocation.memory.project
    data = {"home": folder.home, "database_path": folder.database, "trust_zone_id": folder.zone, "project": project}
    invocation.emit(data, f"Zone {folder.zone} is ready in {plain(folder.home)}.")


@click.command()
@invoked
def verify(invocation: Invocation) -> None:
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


@click.group()
def retrieval() -> None:
    """Look after the search indexes. They keep themselves fresh."""


@retrieval.command()
@invoked
def rebuild(invocation: Invocation) -> None:
    """Delete the indexes and make them again from the log."""
    _index(invocation, rebuild=True)


@retrieval.command()
@invoked
def embed(invocation: Invocation) -> None:
    """Embed now all that still waits for the model."""
    _index(invocation, rebuild=False)


def _index(invocation: Invocation, *, rebuild: bool) -> None:
    with progress("Indexing") as report:
        indexed = invocation.memory.update_index(rebuild=rebuild, progress=report)
    invocation.memory.catch_up(limit=0, index=False)
    invocation.emit(
        {"indexed": indexed, "trust_zone_id": invocation.memory.zone}, f"{counted(indexed, 'record')} indexed."
    )
