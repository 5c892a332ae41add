"""A memory or a turn, as the record that a read returns."""

from carpeos.app.zone import Zone
from carpeos.domain.evidence import Evidence
from carpeos.domain.record import Record
from carpeos.domain.status.view import ViewRow


def record_of(zone: Zone, found: ViewRow | Evidence, text: str | None = None) -> Record:
    """`text` is the part of a turn to show, by default all of it."""
    if isinstance(found, ViewRow):
        return found.record
    place, text = found.place, found.text if text is None else text
    return Record(
        id=found.evidence_id,
        kind="evidence",
        status="evidence" if place else "erased",
        statement=text,
        project=zone.projects().name_of(place) if place else None,
        said_at=found.said_at,
        recorded_at=found.recorded_at,
        source=found.cite(text),
        worktree=place.worktree if place else None,
        branch=place.branch if place else None,
    )
