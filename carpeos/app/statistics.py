"""Counts for `doctor`, `agentic status` and `adjudicate --stats`."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

import attrs

from carpeos.app.zone import Zone
from carpeos.domain.candidate import Policy
from carpeos.domain.observation import STATED, Observation

_WEEK = timedelta(days=7)


@attrs.frozen(kw_only=True)
class Statistics:
    events: int
    turns: int
    human_turns: int
    cut_turns: int
    last_said_at: datetime | None
    pending_captures: int
    pending_turns: int
    """People's turns that `policy` has yet to read."""
    policy: str
    statuses: Mapping[str, int]
    dispositions: Mapping[str, Mapping[str, int]]
    """For each policy: clauses promoted and held, and turns in which it found nothing."""
    week: Mapping[str, int]
    """The statuses of what policies formed in the last seven days."""


def count(zone: Zone, policy: Policy, pending_captures: int) -> Statistics:
    catalog, view = zone.catalog(), zone.view()
    turns, human_turns = catalog.turn_counts()
    last_said, since = catalog.last_said(), zone.clock() - _WEEK
    formed = (each.record for each in view.rows if each.record.policy not in (None, STATED.name))
    return Statistics(
        events=zone.store.head().position,
        turns=turns,
        human_turns=human_turns,
        cut_turns=catalog.cut_turns,
        last_said_at=None if last_said is None else datetime.fromtimestamp(last_said, UTC),
        pending_captures=pending_captures,
        pending_turns=len(catalog.unread_by(policy)),
        policy=policy.name,
        statuses=dict(Counter(each.record.status for each in view.rows)),
        dispositions={name: _dispositions(zone, name, read) for name, read in sorted(catalog.read_counts().items())},
        week=dict(Counter(record.status for record in formed if record.recorded_at >= since)),
    )


def _dispositions(zone: Zone, policy: str, read: int) -> dict[str, int]:
    kept = [each for each in zone.ledger().of_type(Observation) if each.policy == policy and each.verdict != "reject"]
    verdicts = Counter(verdict for _, verdict in {(each.observation_id, each.verdict) for each in kept})
    fruitful = len({each.sighting_id for each in kept})
    return {"promote": verdicts["promote"], "hold": verdicts["hold"], "reject": max(0, read - fruitful)}
