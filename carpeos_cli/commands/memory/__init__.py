"""`carpeos memory`: reading."""

from collections.abc import Sequence
from typing import Any

import click

from carpeos.app.filters import STATUSES, Filters
from carpeos.domain.record import IN_FORCE, Record
from carpeos_cli.commands.memory import context_pack, corrections
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import note, one_line
from carpeos_cli.parameters import filtered, identified, limited, stacked
from carpeos_cli.render import backlog_note, render_details, render_records, render_steps

_include_held = click.option("--include-held", is_flag=True, help="Also what is held, drafted or in conflict.")
search_options = stacked(
    click.argument("words", metavar="[QUERY]", nargs=-1),
    click.option("--query", help="The same as giving QUERY."),
    click.option("--limit", type=click.IntRange(1, 1000), default=10, show_default=True, help="At most this many."),
    _include_held,
    click.option("--include-outdated", is_flag=True, help="Also what you later reversed."),
    click.option("--include-evidence", is_flag=True, help="Also the raw turns."),
    click.option("--rerank", is_flag=True, help="Have a second, slower model weigh the order."),
    filtered,
)


@click.group("memory", commands=[context_pack.command, corrections.reword, corrections.scope, corrections.keep_both])
def command() -> None:
    """Search, list and inspect what is remembered."""


@command.command()
@search_options
@invoked
def search(invocation: Invocation, /, **options: Any) -> None:
    """Find what was settled.

    \b
    carpeos memory search "which database for billing?"
    """
    run_search(invocation, **options)


def run_search(
    invocation: Invocation, words: tuple[str, ...], query: str | None, filters: Filters, **options: Any
) -> None:
    if query is None and not words:
        raise click.UsageError('Give a query: carpeos memory search "billing database".')
    memory, query = invocation.memory, " ".join([query or "", *words]).strip()
    hits = memory.search(query, **options, **filters)
    if not hits and not invocation.as_json and memory.search(query, include_held=True, **filters):
        hint = "Something that is held or in conflict matches: --include-held shows it."
    elif options["include_evidence"]:
        hint = "--all-projects looks further."
    else:
        hint = "--include-evidence searches the raw turns too."
    emit_records(invocation, hits, f"Nothing relevant{_within(invocation)}. {hint}")


@command.command("list")
@click.option(
    "--status",
    "statuses",
    type=click.Choice([*STATUSES, "all"]),
    metavar="STATUS",
    multiple=True,
    help=f"{', '.join(STATUSES[:-1])}, or all.",
)
@limited(50)
@filtered
@invoked
def list_memories(invocation: Invocation, statuses: tuple[str, ...], limit: int | None, filters: Filters) -> None:
    """What is in force, newest first."""
    records = invocation.memory.list(
        status="all" if "all" in statuses else statuses or IN_FORCE, limit=limit, **filters
    )
    emit_records(invocation, records, f"No such memories{_within(invocation)}. `carpeos import` reads your history.")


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
@click.option("--limit", type=click.IntRange(1, 200), default=10, show_default=True, help="At most this many.")
@click.option("--max-depth", type=click.IntRange(1, 8), default=2, show_default=True, help="How many steps to follow.")
@_include_held
@invoked
def related(invocation: Invocation, reference: str, limit: int, max_depth: int, include_held: bool) -> None:
    """Memories about the same files, tools or subject."""
    records = invocation.memory.related(reference, depth=max_depth, limit=limit, include_held=include_held)
    emit_records(invocation, records, "Nothing is related to it.")


@command.command()
@limited(50)
@_include_held
@filtered
@invoked
def timeline(invocation: Invocation, limit: int | None, include_held: bool, filters: Filters) -> None:
    """The history, oldest first, with reversals and retractions."""
    records = invocation.memory.timeline(limit=limit, include_held=include_held, **filters)
    emit_records(invocation, records, f"No history{_within(invocation)} yet.")


def emit_records(invocation: Invocation, records: Sequence[Record], empty: str, **more: object) -> None:
    if invocation.project:
        empty += " `carpeos project list` shows the projects' names."
    backlog = invocation.memory.backlog
    text = "" if invocation.as_json else render_records(records, empty=empty, with_project=invocation.all_projects)
    invocation.emit({"results": [record.to_json() for record in records], "pending": backlog, **more}, text)
    if backlog and not invocation.as_json:
        note(backlog_note(backlog))


def _within(invocation: Invocation) -> str:
    return "" if invocation.all_projects or invocation.as_json else f" in {one_line(invocation.memory.project)}"
