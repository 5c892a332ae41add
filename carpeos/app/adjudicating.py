"""The policies at close range: one turn at a time, or two rule sets side by side."""

from typing import Literal

import attrs

from carpeos.app import policy_plan
from carpeos.app.catching_up import catch_up
from carpeos.app.forming import form, preview, prompts_at
from carpeos.app.ingest import take_captures
from carpeos.app.linking import link
from carpeos.app.lookup import find
from carpeos.app.zone import Zone
from carpeos.domain.candidate import Exchange, Finding
from carpeos.domain.record import Record
from carpeos.domain.view import Standing
from carpeos.errors import InvalidInput
from carpeos.ports import Extractor

_TURNS_LOOKED_AT = 2000


@attrs.frozen(kw_only=True)
class Adjudication:
    event_id: str
    policy: str
    status: Literal["extracted", "replay", "skipped"]
    """A policy's disposition of a turn is recorded once. A turn that is not the person's is skipped."""
    findings: tuple[Finding, ...] = ()
    memories: tuple[Record, ...] = ()


@attrs.frozen
class Adjudicator:
    _zone: Zone
    _default: Extractor

    def judge(self, reference: str, extractor: Extractor | None = None) -> Adjudication:
        """Have an extractor read one turn, even if a higher policy has. The higher one still decides."""
        zone, reader = self._zone, extractor or self._default
        positions = self._sightings(reference)
        turn, prompts = zone.turns(positions)[positions[0]], prompts_at(zone, positions)
        if not prompts or zone.formation == "off":
            return Adjudication(event_id=turn.id, policy=reader.policy.name, status="skipped")
        replay = reader.policy in zone.catalog().readers_of(turn.sighting_id)
        form(zone, reader, positions=positions)
        link(zone)
        return Adjudication(
            event_id=turn.id,
            policy=reader.policy.name,
            status="replay" if replay else "extracted",
            findings=tuple(preview(reader, [prompts[0].exchange])[0] or ()),
            memories=tuple(each.record for each in zone.view().citing(turn.evidence_id)),
        )

    def readers_of(self, reference: str) -> list[str]:
        """The policies that have read a turn, or the turn that a memory cites."""
        catalog, turns = self._zone.catalog(), self._zone.turns(self._sightings(reference)).values()
        return list(dict.fromkeys(policy.name for turn in turns for policy in catalog.readers_of(turn.sighting_id)))

    def latest_exchanges(self, limit: int, *, all_projects: bool = False) -> list[Exchange]:
        zone = self._zone
        catch_up(zone)
        places = zone.view().projects.places_of(zone.here)
        prompts = prompts_at(zone, zone.catalog().latest_human(limit if all_projects else _TURNS_LOOKED_AT))
        return [prompt.exchange for prompt in prompts if all_projects or prompt.turn.place in places][:limit]

    def compare(self, old: Extractor, new: Extractor, limit: int) -> policy_plan.PolicyPlan:
        """Writes nothing, and so leaves pending captures out."""
        return policy_plan.plan(self._zone, old, new, limit)

    def reconcile(self) -> int:
        """Compare every promoted memory with the others again. Returns how many links are new."""
        catch_up(self._zone)
        return link(self._zone, everything=True)

    def _sightings(self, reference: str) -> list[int]:
        take_captures(self._zone)
        found = find(self._zone, reference)
        cited = found.record.source.evidence_id if isinstance(found, Standing) else found.evidence_id
        if not cited or not (positions := self._zone.catalog().sightings_of(cited)):
            raise InvalidInput("That record cites no turn that is in this zone.")
        return positions
