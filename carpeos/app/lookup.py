"""From an id that a person or an agent typed to the thing that it names."""

from carpeos.app.lessons import lesson_rows
from carpeos.app.rule_files import PREFIX
from carpeos.app.zone import Zone
from carpeos.domain.acceptance import AcceptanceDecision
from carpeos.domain.claim import Claim
from carpeos.domain.events import Event
from carpeos.domain.evidence import Evidence
from carpeos.domain.observation import Observation
from carpeos.domain.record import Record
from carpeos.domain.regexes import lazy_regex
from carpeos.domain.relation import Comparison, Relation
from carpeos.domain.review import Correction
from carpeos.domain.status.view import ViewRow
from carpeos.errors import InvalidInput, NotFound

_ID = lazy_regex(r"(?:(obs|claim|evd|evt|lsn)_)?([0-9a-f]{1,24})")
_MOST_TO_FETCH = 50


def find(zone: Zone, reference: str) -> ViewRow | Evidence:
    """Takes the id of a memory, a claim, a turn or an event, or any start of it that names one thing."""
    if (whole := zone.row(reference)) and not is_withheld(zone, whole):
        return whole
    parsed = _ID.fullmatch(reference.strip().lower())
    found = _candidates(zone, *parsed.groups()) if parsed else {}
    found = {an_id: each for an_id, each in found.items() if not is_withheld(zone, each)}
    if len(found) > 1:
        raise InvalidInput(f"That id is the start of several: {', '.join(sorted(found)[:5])}. Give more of it.")
    if not found and (line := line_named(zone, reference)):
        raise InvalidInput(
            f"{line.id} is line {line.source.line} of {line.source.path}, and no memory of yours. Edit that file, or "
            f"stop following it: `carpeos import --unfollow {line.source.path}`."
        )
    if not found:
        raise NotFound(
            f"No memory or turn in zone {zone.name} has that id. `carpeos list --status all` shows the memories' ids. "
            "A session's id is for `carpeos show` and `memory_get`, which give the ids of its turns."
        )
    return found.popitem()[1]


def is_of_a_line(reference: str) -> bool:
    return reference.strip().lower().startswith(f"{PREFIX}_")


def line_named(zone: Zone, reference: str) -> Record | None:
    """A line of a followed rule file, by its id or a start of it."""
    start = reference.strip().lower()
    lines = zone.file_lines() if is_of_a_line(reference) else ()
    found = [each.record for each in lines if each.record.id.startswith(start)]
    return found[0] if len(found) == 1 else None


def rows_named(zone: Zone, reference: str) -> list[ViewRow]:
    """A turn stands for the memories that were formed from it."""
    found = find(zone, reference)
    if isinstance(found, ViewRow):
        return [found]
    formed = [each for each in zone.citing(found.evidence_id) if each.record.kind != "claim"]
    if not formed:
        raise NotFound(f"No memory was formed from turn {found.evidence_id}. `carpeos remember` states one.")
    return formed


def is_withheld(zone: Zone, found: ViewRow | Evidence) -> bool:
    return found.place is not None and bool(zone.withheld([found.place]))


def turn_named(zone: Zone, evidence_id: str) -> Evidence | None:
    return next(iter(zone.turns(zone.catalog().sightings_of(evidence_id)[:1]).values()), None)


def _candidates(zone: Zone, prefix: str | None, digits: str) -> dict[str, ViewRow | Evidence]:
    def named(an_id: str) -> bool:
        kind, _, rest = an_id.partition("_")
        return prefix in (None, kind) and rest.startswith(digits)

    if prefix == "lsn":
        return {row.record.id: row for _, row in lesson_rows(zone, {"all_projects": True}) if named(row.record.id)}
    view = zone.view() if prefix in (None, "evt") else zone.views().starting([f"{prefix}_{digits}"])
    ids = [an_id for an_id in view.by_id if named(an_id)]
    if prefix in (None, "evt"):
        ids += [subject for event in zone.ledger().events.values() if named(event.id) and (subject := _subject(event))]
    found: dict[str, ViewRow | Evidence] = {
        view.by_id[each].record.id: view.by_id[each] for each in ids if each in view.by_id
    }
    for column in {None: ("evidence", "event"), "evd": ("evidence",), "evt": ("event",)}.get(prefix, ()):
        for turn in zone.turns(zone.catalog().starting_with(column, digits)[:_MOST_TO_FETCH]).values():
            if named(turn.evidence_id) or named(turn.id):
                found.setdefault(turn.evidence_id, turn)
    return found


def _subject(event: Event) -> str | None:
    if isinstance(event, Relation | Comparison):
        return event.second
    return (
        next(iter(event.about), None)
        if isinstance(event, Observation | Claim | AcceptanceDecision | Correction)
        else None
    )
