"""The rules in force as Markdown, for AGENTS.md and for hosts that take no injection."""

from collections.abc import Sequence
from typing import Unpack

from carpeos.app.context.selector import as_seen, is_standing_rule, select
from carpeos.app.filters import Filters
from carpeos.app.share import shared_statement
from carpeos.domain.record import Record, local_day
from carpeos.memory import Memory
from carpeos_adapters.exports.contents import KIND_TITLES, home_of
from carpeos_adapters.exports.managed_block import block, bullet
from carpeos_adapters.exports.markdown import inline
from carpeos_adapters.exports.phrases import authorship

_HEADING = "## Settled with the user\n\nKept by CarpeOS. What the user says now comes first."


def agents_md(
    memory: Memory, *, task: str, max_items: int | None, max_characters: int, **filters: Unpack[Filters]
) -> str:
    """Never longer than `max_characters`, and no memory is cut. What bears on `task` gets room first."""
    records = select(memory.list(**filters))
    if task.strip():
        relevant = memory.search(task, limit=max_items or 50, **filters)
        records = [*relevant, *filter(is_standing_rule, records)]
    shared = [
        as_seen(record) for record in records if not (record.private or record.source.path or record.kind == "lesson")
    ]
    with_project = bool(filters.get("all_projects"))
    distinct = list({(home_of(record), shared_statement(record)): record for record in shared}.values())
    chosen: list[Record] = []
    text = ""
    for record in distinct:
        if len(chosen) == max_items:
            break
        if len(text) + len(record.statement) < max_characters:
            longer = _render([*chosen, record], len(distinct), with_project)
            if len(longer) <= max_characters:
                chosen.append(record)
                text = longer
    empty = _render([], len(distinct), with_project)
    return text or (empty if len(empty) <= max_characters else "")


def _render(records: Sequence[Record], total: int, with_project: bool) -> str:
    def line(record: Record) -> str:
        remarks = (inline(home_of(record)) if with_project else "", authorship(record), local_day(record.said_at))
        return bullet(shared_statement(record), ", ".join(filter(None, remarks)))

    oldest_first = sorted(records, key=lambda record: (record.said_at, record.id))
    parts = [_HEADING]
    for kind, title in KIND_TITLES.items():
        if lines := [line(record) for record in oldest_first if record.kind == kind]:
            parts += [f"### {title}", "\n".join(lines)]
    if total > len(records):
        parts.append(f"{total - len(records):,} more: `carpeos search QUERY`.")
    return block("export", "\n\n".join(parts if total else [_HEADING, "Nothing is settled yet."]))
