"""The lists that the page shows."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime

import attrs

from carpeos.app.accepted import folded
from carpeos.domain.record import Record, iso
from carpeos.errors import InvalidInput
from carpeos_cli.output import counted
from carpeos_cli.render import GUARD_ORIGINS, guard_caveat
from carpeos_cli.viewer import finding
from carpeos_cli.viewer.reviewing import waiting
from carpeos_cli.viewer.served import Fields, Served
from carpeos_cli.viewer.shapes import Json

FACETS: Mapping[str, Callable[[Record], object]] = {
    "pinned": lambda record: record.pinned,
    "limited": lambda record: record.applies_to,
    "ending": lambda record: record.valid_until,
    "everywhere": lambda record: record.scope == "personal",
}
"""Beside the kinds, the parts of what is in force that can be shown alone."""


@attrs.frozen
class Listing:
    records: Sequence[Record]
    remarks: Mapping[str, Json] = attrs.Factory(dict)
    """What this list has to add to a record, by id."""
    note: str = ""


def listing(served: Served, fields: Fields) -> Listing:
    memory, filters, part = served.memory, fields.filters, fields["part"]
    match fields["list"]:
        case "force":
            is_in = FACETS.get(part, lambda record: part in ("", record.kind))
            return Listing([*filter(is_in, folded(memory.list(**filters)))])
        case "files":
            return Listing([each for each in memory.list(include_files=True, **filters) if each.source.path])
        case "review":
            return Listing(waiting(memory, **filters))
        case "outdated" | "rejected" | "retracted" | "expired" as status:
            return Listing(folded(memory.list(status=status, **filters)))
        case "timeline":
            return Listing(folded(memory.timeline(**filters)[::-1]))
        case "lessons":
            return Listing(memory.list(status=part or "unverified", **filters | {"kind": "lesson"}))
        case "search":
            return _searched(finding.memories_for(memory, fields["query"], filters))
        case "turns":
            return _searched(finding.turns_for(memory, fields["query"], filters))
        case "guard":
            return _guarded(served, fields)
        case "check":
            return _checked(served, fields)
    raise InvalidInput("There is no such list.")


def _searched(found: finding.Found) -> Listing:
    return Listing(folded([*found.literal, *found.close]), {each.id: {"is_close": True} for each in found.close})


def _guarded(served: Served, fields: Fields) -> Listing:
    """The rules that stop something or once did, the one that was met last first."""
    records, remarks = {}, {}
    for zone, project in served.chosen(fields):
        triggers, tally = zone.memory.triggers(project=project), zone.memory.met_by_guard()
        for record in zone.memory.list(status="all", project=project):
            if (met := tally.get(record.id)) or triggers.get(record.id):
                records[record.id] = served.marked(zone, record)
                remarks[record.id] = {
                    "stopped": met.stopped if met else 0,
                    "met_at": iso(datetime.fromtimestamp(met.last_at, UTC)) if met else "",
                    "triggers": [
                        {"action": str(each), "deny": each.deny, "origin": GUARD_ORIGINS[each.origin]}
                        for each in triggers.get(record.id, ())
                    ],
                }
    mode = served.settings.text("guard")
    ordered = sorted(records.values(), key=lambda record: str(remarks[record.id]["met_at"]), reverse=True)
    return Listing(ordered, remarks, "" if mode == "once" else guard_caveat(mode))


def _checked(served: Served, fields: Fields) -> Listing:
    inspections = [(zone, zone.memory.check(project=project)) for zone, project in served.chosen(fields)]
    records, problems = {}, defaultdict(list)
    for zone, problem in ((zone, each) for zone, inspection in inspections for each in inspection.problems):
        records[problem.record.id] = served.marked(zone, problem.record)
        problems[problem.record.id].append({"kind": problem.kind, "why": problem.why, "advice": problem.advice})
    files = [each for _, inspection in inspections for each in inspection.files]
    notes = [f"{each.path} was not read: {each.problem}." for each in files if each.problem]
    if any(inspection.fingerprint for _, inspection in inspections):
        notes.insert(0, f"Checked against git's history and {counted(len(files), 'rule file')}.")
    remarks = {an_id: {"problems": found} for an_id, found in problems.items()}
    return Listing([*records.values()], remarks, " ".join(notes) or "No checkout is here to check against.")
