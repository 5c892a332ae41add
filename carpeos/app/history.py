"""Everything that policies and people have decided about a record, in order."""

from datetime import datetime
from typing import Any

import attrs

from carpeos.app.zone import Zone
from carpeos.domain.claim import AcceptanceDecision, Claim
from carpeos.domain.correction import Coexistence, Rescoping, Restoration, Review, Rewording, Supersession
from carpeos.domain.events import Event
from carpeos.domain.evidence import Evidence
from carpeos.domain.observation import Observation
from carpeos.domain.record import iso
from carpeos.domain.view import Standing


@attrs.frozen(kw_only=True)
class Step:
    event_id: str
    record_id: str
    at: datetime
    action: str
    by: str
    """A policy's name, `person` or `agent`."""
    via: str
    reasons: tuple[str, ...] = ()
    confidence: float | None = None
    note: str | None = None

    def to_json(self) -> dict[str, Any]:
        return attrs.asdict(self) | {"at": iso(self.at), "reasons": list(self.reasons)}


def history_of(zone: Zone, found: Standing | Evidence) -> list[Step]:
    ledger = zone.ledger()
    standings = [found] if isinstance(found, Standing) else zone.view().citing(found.evidence_id)
    steps = [
        _step(event, standing)
        for standing in standings
        for event in ledger.about(standing.ids, Event)
        if not isinstance(event, Claim) or event.claim_id in standing.ids
    ]
    return sorted(steps, key=lambda step: (step.at, step.event_id))


def _step(event: Event, standing: Standing) -> Step:
    step = Step(
        event_id=event.id,
        record_id=standing.record.id,
        at=event.recorded_at,
        action=_action(event),
        by=event.actor.kind,
        via=event.actor.via,
    )
    if isinstance(event, Observation):
        by = event.policy if event.actor.kind == "policy" else step.by
        return attrs.evolve(step, by=by, reasons=event.reasons, confidence=event.confidence)
    if (
        isinstance(event, Supersession | Rewording | AcceptanceDecision)
        and event.words
        and standing.record.status != "erased"
    ):
        return attrs.evolve(step, note=event.words.text)
    return step


def _action(event: Event) -> str:
    if isinstance(event, Observation | Review):
        return event.verdict
    if isinstance(event, AcceptanceDecision):
        return event.decision
    if isinstance(event, Rescoping):
        return f"scope_{event.scope}"
    names: dict[type[Event], str] = {
        Claim: "propose",
        Supersession: "retract",
        Restoration: "restore",
        Rewording: "reword",
        Coexistence: "keep_both",
    }
    return names[type(event)]
