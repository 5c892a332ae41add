"""A preview of what one policy would change in another's dispositions. It holds ids and codes, and no text."""

import hashlib
from collections import Counter
from typing import Any

import attrs

from carpeos.app.forming import Prompt, preview, prompts_at
from carpeos.app.packing import compact_json
from carpeos.app.zone import Zone
from carpeos.domain.candidate import Finding, Policy
from carpeos.ports import Extractor

_BUCKETS = ("eligible_write", "eligible_noop", "unsafe_unchanged")
_ACTIONS = ("replace", "invalidate", "already_applied")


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


def plan(zone: Zone, old: Extractor, new: Extractor, limit: int) -> PolicyPlan:
    catalog = zone.catalog()
    prompts = list({each.turn.evidence_id: each for each in prompts_at(zone, catalog.latest_human(limit))}.values())
    exchanges = [prompt.exchange for prompt in prompts]
    pairs = zip(prompts, preview(old, exchanges), preview(new, exchanges), strict=True)
    return PolicyPlan(
        zone=zone.name,
        from_policy=old.policy.name,
        to_policy=new.policy.name,
        limit=limit,
        candidates=catalog.turn_counts()[1],
        entries=tuple(_entry(zone, prompt, _kept(before), _kept(after), new.policy) for prompt, before, after in pairs),
    )


def _kept(findings: list[Finding] | None) -> set[tuple[str, str]]:
    return {(finding.verdict, finding.statement) for finding in findings or () if finding.verdict != "reject"}


def _entry(
    zone: Zone, prompt: Prompt, before: set[tuple[str, str]], after: set[tuple[str, str]], new: Policy
) -> PlanEntry:
    turn = prompt.turn
    if before == after:
        return PlanEntry(turn.id, "eligible_noop", "none", "same_disposition")
    if any(each.record.reviewed_at or each.record.retracted_at for each in zone.view().citing(turn.evidence_id)):
        return PlanEntry(turn.id, "unsafe_unchanged", "none", "conflicting_intent_unsafe")
    reason = "different_disposition" if before and after else "newly_found" if after else "no_longer_found"
    if new in zone.catalog().readers_of(turn.sighting_id):
        return PlanEntry(turn.id, "eligible_noop", "already_applied", reason)
    return PlanEntry(turn.id, "eligible_write", "replace" if after else "invalidate", reason)
