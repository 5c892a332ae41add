"""Which memories a person may give to their team, and in which words."""

from collections.abc import Iterator, Sequence

import attrs

from carpeos.app.context.selector import as_seen
from carpeos.app.lookup import rows_named
from carpeos.app.zone import Zone
from carpeos.domain.record import IN_FORCE, Record, local_day
from carpeos.domain.secrets import mask_announced
from carpeos.domain.status.view import View
from carpeos.domain.turn import Reach
from carpeos.errors import InvalidInput


@attrs.frozen
class Share:
    record: Record
    statement: str
    ids: tuple[str, ...]
    """Its own, and those of the memories that it replaced. A shared line with one of them gives way to it."""


def shares_of(zone: Zone, references: Sequence[str]) -> Iterator[Share]:
    view = zone.view()
    for reference in references:
        row, *others = rows_named(zone, reference)
        record = row.record
        if others:
            raise InvalidInput("That turn holds several memories. Give the id of one.")
        if obstacle := obstacle_to_sharing(record):
            raise InvalidInput(f"{record.id} {obstacle}, so it cannot be shared. Nothing was written.")
        is_here = view.projects.are_nested(row.project or "", view.projects.key_of(zone.here))
        if not is_here and record.scope != "personal":
            raise InvalidInput(f"{record.id} belongs to {record.project}. Share it there. Nothing was written.")
        replaced = (each for each in view.rows if successor_of(each.record, view) is record)
        yield Share(record, shared_statement(record), (*row.ids, *(an_id for each in replaced for an_id in each.ids)))


def obstacle_to_sharing(record: Record) -> str | None:
    if record.status not in IN_FORCE:
        return f"is {'forgotten' if record.status == 'erased' else record.status}"
    return "is private" if record.private else None


def shared_statement(record: Record) -> str:
    """With its limits, which a reader of the file would not otherwise know."""
    statement, limits = mask_announced(as_seen(record).statement), limits_in_words(record)
    return f"Only {limits}: {statement}" if limits else statement


def limits_in_words(record: Record) -> str:
    """Such as "in apps/web and until 2026-05-01". Empty for a memory without limits."""
    reach = record.applies_to or Reach()
    limits = (
        reach.path and f"in {reach.path}",
        reach.branch and f"on branch {reach.branch}",
        f"until {local_day(record.valid_until)}" if record.valid_until else None,
    )
    return " and ".join(filter(None, limits))


def successor_of(record: Record, view: View) -> Record | None:
    """The memory in force at the end of its reversals."""
    seen = {record.id}
    while (row := view.by_id.get(record.replaced_by or "")) and row.record.id not in seen:
        record = row.record
        if record.status in IN_FORCE:
            return record
        seen.add(record.id)
    return None
