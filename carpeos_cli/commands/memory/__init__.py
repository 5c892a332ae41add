"""`carpeos memory`: the group, and the commands that inspect."""

import click

from carpeos.app.filters import Filters
from carpeos_cli.commands import search
from carpeos_cli.commands.list import command as list_memories
from carpeos_cli.commands.memory import context_pack, corrections
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.parameters import at_most, filtered, identified, include_held, limited
from carpeos_cli.render import render_details, render_records, render_steps
from carpeos_cli.results import emit_records, within


@click.group("memory", commands=[search.command, list_memories, context_pack.command, *corrections.COMMANDS])
def command() -> None:
    """Inspect and correct what is remembered."""


@command.command()
@identified
@invoked
def get(invocation: Invocation, reference: str) -> None:
    """One memory, claim or turn, with its source."""
    record = invocation.memory.get(reference)
    invocation.emit({"memory": record.to_json()}, render_details(record))


@command.command()
@identified
@click.option("--max-depth", type=click.IntRange(1, 8), default=4, show_default=True, help="How many steps to follow.")
@invoked
def trace(invocation: Invocation, reference: str, max_depth: int) -> None:
    """Why a memory exists, and what became of it."""
    found = invocation.memory.trace(reference, depth=max_depth)
    first, *lineage = found.records
    parts = [render_details(first)]
    if found.history:
        parts.append(f"History\n{render_steps(found.history)}")
    if lineage:
        parts.append(f"Lineage\n\n{render_records(lineage, empty='')}")
    invocation.emit({"memory": first.to_json(), **found.to_json()}, "\n\n".join(parts))


@command.command()
@identified
@at_most(10, 200)
@click.option("--max-depth", type=click.IntRange(1, 8), default=2, show_default=True, help="How many steps to follow.")
@include_held
@invoked
def related(invocation: Invocation, reference: str, limit: int, max_depth: int, include_held: bool) -> None:
    """Memories about the same files, tools or subject."""
    records = invocation.memory.related(reference, depth=max_depth, limit=limit, include_held=include_held)
    emit_records(invocation, records, "Nothing is related to it.")


@command.command()
@limited(50)
@include_held
@filtered
@invoked
def timeline(invocation: Invocation, limit: int | None, include_held: bool, filters: Filters) -> None:
    """The history, oldest first, with reversals and retractions."""
    records = invocation.memory.timeline(limit=limit, include_held=include_held, **filters)
    emit_records(invocation, records, f"No history{within(invocation)} yet.")
