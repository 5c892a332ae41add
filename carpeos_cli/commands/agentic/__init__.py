"""`carpeos agentic`: the group, and its reports."""

from typing import Any

import click

from carpeos.domain.record import iso
from carpeos_adapters.home.reading import may_send
from carpeos_adapters.home.settings import Settings, switched_off, switched_on
from carpeos_cli.commands.agentic import claims, golden, held, run, timer
from carpeos_cli.commands.memory.corrections import restore, retract
from carpeos_cli.commands.search import search, search_options
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import counted, labelled
from carpeos_cli.render import render_counts
from carpeos_cli.results import emit_records


@click.group(
    "agentic", commands=[run.command, run.flush, golden.command, timer.command, retract, restore, *claims.COMMANDS]
)
def command() -> None:
    """Run formation and its timer; decide on claims."""


command.commands.update(held.COMMANDS, backfill=run.flush)


@command.command()
@invoked
def status(invocation: Invocation) -> None:
    """What waits, what was formed, and the week's rates."""
    counts = invocation.memory.statistics()
    week = {
        "promote": counts.week.get("active", 0) + counts.week.get("outdated", 0),
        "hold": counts.week.get("held", 0),
        "retract": counts.week.get("retracted", 0) + counts.week.get("rejected", 0),
    }
    formed = sum(week.values())
    rates = {name: round(count / formed, 3) if formed else 0.0 for name, count in week.items()}
    enabled, network = not switched_off("CARPEOS_AGENTIC"), may_send(Settings(invocation.home))
    data = {
        "policy_version": counts.policy,
        "agentic_enabled": enabled,
        "hold_first": switched_on("CARPEOS_AGENTIC_HOLD_FIRST"),
        "allow_network": network,
        "turns": counts.turns,
        "human_turns": counts.human_turns,
        "pending": counts.pending_turns + counts.pending_captures,
        "last_said_at": counts.last_said_at and iso(counts.last_said_at),
        "statuses": counts.statuses,
        "week": {"formed": formed, **week, **{f"{name}_rate": rate for name, rate in rates.items()}},
    }
    shares = ", ".join(
        f"{rates[name]:.0%} {word}" for name, word in zip(week, ("promoted", "held", "struck out by you"), strict=True)
    )
    lines = {
        "Formation": f"{counts.policy if enabled else 'off'}; model calls {'on' if network else 'off'}",
        "Evidence": f"{counted(counts.turns, 'turn')}, {counts.human_turns:,} yours, {data['pending']:,} not read yet",
        "Memory": render_counts(counts.statuses),
        "Last 7 days": f"{formed:,} formed: {shares}" if formed else "nothing formed",
    }
    invocation.emit(data, labelled(lines.items()))


@command.command()
@invoked
def reconcile(invocation: Invocation) -> None:
    """Compare all memories with each other again, and show what needs a person."""
    memory = invocation.memory
    links = memory.adjudicator.reconcile()
    records = memory.list(status="all", all_projects=invocation.all_projects)
    unsettled = [
        each
        for each in records
        if each.conflicts_with or each.status == "conflicted" or "near_duplicate" in each.reasons
    ]
    emit_records(
        invocation, unsettled, f"No conflicts or near-duplicates; {counted(links, 'new link')}.", new_links=links
    )


@command.command()
@search_options
@invoked
def graphrag(invocation: Invocation, /, **options: Any) -> None:
    """Search, and add what the graph ties to the results."""
    search(invocation, widen=True, **options)
