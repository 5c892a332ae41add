"""`carpeos memory context-pack`."""

import click

from carpeos.app.context.brief import short_id
from carpeos.app.context.pack import ContextPack
from carpeos.app.filters import Filters
from carpeos.domain.record import Record, citation_of, local_day
from carpeos_adapters.exports.agents_md import agents_md
from carpeos_adapters.exports.speakers import is_agents_claim, speaker_named
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import json_text, one_line
from carpeos_cli.parameters import filtered

_TITLES = {
    "accepted_facts": "Accepted facts",
    "conflicts": "In conflict, for the person to settle",
    "supersessions": "No longer in force",
    "observations": "Settled",
    "evidence_summaries": "Procedures and turns",
    "draft_claims": "Drafts that nobody has accepted",
    "rejected_claims": "Rejected by the person",
    "verification_gaps": "Held, not confirmed",
    "lessons": "What an assistant did about earlier errors, unverified",
}


@click.command("context-pack")
@click.option(
    "--task", default="", help="What the agent is about to do. Without it, the pack holds the standing rules."
)
@click.option("--max-items", type=click.IntRange(1, 200), help="At most this many.  [default: 16; agents-md: all]")
@click.option("--max-characters", type=click.IntRange(1, 200_000), help="Bounds all that is printed.  [default: 8000]")
@click.option(
    "--format",
    "layout",
    type=click.Choice(["text", "agents-md"]),
    default="text",
    help="agents-md: the current rules as Markdown.",
)
@click.option("--include-held", is_flag=True, help="Also what is held.")
@click.option("--include-evidence", is_flag=True, help="Also raw turns.")
@filtered
@invoked
def command(
    invocation: Invocation,
    task: str,
    max_items: int | None,
    max_characters: int | None,
    layout: str,
    include_held: bool,
    include_evidence: bool,
    filters: Filters,
) -> None:
    """What an agent should load for a task, within a budget.

    \b
    carpeos memory context-pack --task "add refunds to billing"
    carpeos memory context-pack --format agents-md >> AGENTS.md
    """
    budget = max_characters or 8000
    if layout == "agents-md":
        markdown = agents_md(invocation.memory, task=task, max_items=max_items, max_characters=budget - 1, **filters)
        invocation.emit({"markdown": markdown}, markdown)
        return
    printed = _as_json if invocation.as_json else _as_text
    pack = invocation.memory.context_pack(
        task,
        max_items=max_items or 16,
        max_characters=budget,
        include_held=include_held,
        include_evidence=include_evidence,
        measure=lambda pack: len(printed(pack)) + 1,
        **filters,
    )
    invocation.emit(pack.to_json(), _as_text(pack)[: budget - 1])


def _as_json(pack: ContextPack) -> str:
    return json_text({"ok": True, **pack.to_json()})


def _as_text(pack: ContextPack) -> str:
    parts = [
        "\n".join([f"{_TITLES[name]}:", *map(_line, records)]) for name, records in pack.sections.items() if records
    ]
    if pack.last_session:
        parts.append(pack.last_session)
    if pack.omitted:
        parts.append(f"{pack.omitted} more left out.")
    return "\n\n".join(parts) or "Nothing remembered bears on this task."


def _line(record: Record) -> str:
    what: str = "claim proposed by an agent" if is_agents_claim(record) else record.kind
    if record.source.path:
        what = f"from {one_line(citation_of(record.source))}, not the person's words"
    elif record.kind == "evidence":
        what = f"turn of {one_line(speaker_named(record.source, 'the person'), 40)}"
    return f"- {one_line(record.statement)} ({what}, {local_day(record.said_at)}, {short_id(record.id)})"
