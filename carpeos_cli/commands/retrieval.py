"""`carpeos retrieval`."""

import click

from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import counted, progress


@click.group("retrieval")
def command() -> None:
    """Look after the search indexes. They keep themselves fresh."""


@command.command()
@invoked
def rebuild(invocation: Invocation) -> None:
    """Delete the indexes and make them again from the log."""
    _index(invocation, rebuild=True)


@command.command()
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
