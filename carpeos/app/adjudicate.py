"""The policies at close range: one turn at a time, or two rule sets side by side."""

import hashlib
from collections import Counter
from typing import Any, Literal

import attrs

from carpeos.app.catch_up import Pipeline
from carpeos.app.context.pack import compact_json
from carpeos.app.form import Prompt, preview, prompts_at
from carpeos.app.lookup import find
from carpeos.app.zone import Zone
from carpeos.domain.candidate import Finding, Policy
from carpeos.domain.record import Record
from carpeos.domain.status.view import ViewRow
from carpeos.errors import InvalidInput
from carpeos.ports import Extractor, Readers

_TURNS_LOOKED_AT = 2000
_BUCKETS = ("eligible_write", "eligible_noop", "unsafe_unchanged")
_ACTIONS = ("replace", "invalidate", "already_applied")


@attrs.frozen(kw_only=True)
class Adjudication:
    event_id: str
    policy: str
    status: Literal["extracted", "replay", "skipped"]
    """A policy's disposition of a turn is recorded once. A turn that is not the person's is skipped."""
    findings: tuple[Finding, ...] = ()
    memories: tuple[Record, ...] = ()


@attrs.frozen
class PlanEntry:
    source_event_id: str
    bucket: str
    action: str
    reason_code: str


@attrs.frozen(kw_only=True)
class PolicyPlan:
    zone: str
    from_policy: str
    to_policy: str
    limit: int
    candidates: int = 0
    entries: tuple[PlanEntry, ...] = ()

    def to_json(self) -> dict[str, Any]:
        tally = Counter(value for entry in self.entries for value in (entry.bucket, entry.action))
        reasons = sorted(Counter(entry.reason_code for entry in self.entries).items())
        plan = {
            "trust_zone_id": self.zone,
            "from_policy": self.from_policy,
            "to_policy": self.to_policy,
            "limit": self.limit,
            "total_candidate_count": self.candidates,
            "classified_count": len(self.entries),
            "truncated": self.candidates > len(self.entries),
            "counts": {
                **{f"{name}_count": tally[name] for name in (*_BUCKETS, *_ACTIONS)},
                "reason_code_counts": [{"reason_code": code, "count": count} for code, count in reasons],
            },
            "entries": [attrs.asdict(entry) for entry in self.entries],
        }
        return plan | {"plan_digest": f"sha256:{hashlib.sha256(compact_json(plan).encode()).hexdigest()}"}


@attrs.frozen
class Adjudicator:
    _pipeline: Pipeline
    _default: Extractor

    @property
    def _zone(self) -> Zone:
        return self._pipeline.zone

    def judge(self, reference: str, extractor: Extractor | None = None) -> Adjudication:
        """Have an extractor read one turn, even if a higher policy has. The higher one still decides."""
        zone, reader = self._zone, extractor or self._default
        positions = self._sightings(reference)
        turn, prompts = zone.turns(positions)[positions[0]], prompts_at(zone, positions)
        if not prompts or self._pipeline.former.mode == "off":
            return Adjudication(event_id=turn.id, policy=reader.policy.name, status="skipped")
        replay = reader.policy in zone.catalog().readers_of(turn.sighting_id)
        self._pipeline.read(reader, positions=positions)
        return Adjudication(
            event_id=turn.id,
            policy=reader.policy.name,
            status="replay" if replay else "extracted",
            findings=tuple(preview(reader, [prompts[0].exchange])[0] or ()),
            memories=tuple(each.record for each in zone.citing(turn.evidence_id)),
        )

    def readers_of(self, reference: str) -> list[str]:
        """The policies that have read a turn, or the turn that a memory cites."""
        catalog, turns = self._zone.catalog(), self._zone.turns(self._sightings(reference)).values()
        return list(dict.fromkeys(policy.name for turn in turns for policy in catalog.readers_of(turn.sighting_id)))

    def drafts(self, readers: Readers, limit: int, *, all_projects: bool = False) -> list[list[Finding] | None]:
        """What a reader would keep of the latest turns. Nothing is stored."""
        zone = self._zone
        self._pipeline.before_a_read()
        places = zone.projects().places_of(zone.here)
        prompts = prompts_at(zone, zone.catalog().latest_human(limit if all_projects else _TURNS_LOOKED_AT))
        latest = [prompt for prompt in prompts if all_projects or prompt.turn.place in places][:limit]
        return self._pipeline.sessions.drafts(readers, latest)

    def compare(self, old: Extractor, new: Extractor, limit: int) -> PolicyPlan:
        """Writes nothing, and so leaves pending captures out."""
        zone, catalog = self._zone, self._zone.catalog()
        prompts = list({each.turn.evidence_id: each for each in prompts_at(zone, catalog.latest_human(limit))}.values())
        exchanges = [prompt.exchange for prompt in prompts]
        pairs = zip(prompts, preview(old, exchanges), preview(new, exchanges), strict=True)
        return PolicyPlan(
            zone=zone.name,
            from_policy=old.policy.name,
            to_policy=new.policy.name,
            limit=limit,
            candidates=catalog.turn_counts()[1],
            entries=tuple(
                _entry(zone, prompt, _kept(before), _kept(after), new.policy) for prompt, before, after in pairs
            ),
        )

    def reconcile(self) -> int:
        """Compare every promoted memory with the others again. Returns how many links are new."""
        self._pipeline.before_a_read()
        return self._pipeline.relate(everything=True)

    def _sightings(self, reference: str) -> list[int]:
        self._pipeline.recorder.take_captures()
        found = find(self._zone, reference)
        cited = found.record.source.evidence_id if isinstance(found, ViewRow) else found.evidence_id
        if not cited or not (positions := self._zone.catalog().sightings_of(cited)):
            raise InvalidInput("That record cites no turn that is in this zone.")
        return positions


def _kept(findings: list[Finding] | None) -> set[tuple[str, str]]:
    return {(finding.verdict, finding.statement) for finding in findings or () if finding.verdict != "reject"}


def _entry(
    zone: Zone, prompt: Prompt, before: set[tuple[str, str]], after: set[tuple[str, str]], new: Policy
) -> PlanEntry:
    turn = prompt.turn
    if before == after:
        return PlanEntry(turn.id, "eligible_noop", "none", "same_disposition")
    if any(each.record.reviewed_at or each.record.retracted_at for each in zone.citing(turn.evidence_id)):
        return PlanEntry(turn.id, "unsafe_unchanged", "none", "conflicting_intent_unsafe")
    reason = "different_disposition" if before and after else "newly_found" if after else "no_longer_found"
    if new in zone.catalog().readers_of(turn.sighting_id):
        return PlanEntry(turn.id, "eligible_noop", "already_applied", reason)
    return PlanEntry(turn.id, "eligible_write", "replace" if after else "invalidate", reason)
