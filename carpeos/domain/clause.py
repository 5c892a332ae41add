"""A clause: some words of one turn, with every policy's verdict on them."""

from collections.abc import Iterable
from datetime import datetime

import attrs

from carpeos.domain.observation import Observation

_STRENGTH = {"reject": 0, "hold": 1, "promote": 2}


@attrs.frozen
class Clause:
    observations: tuple[Observation, ...]
    """Oldest first. The first one names the clause, so its id outlasts later policies."""

    @property
    def id(self) -> str:
        return self.observations[0].observation_id

    @property
    def winner(self) -> Observation:
        """The highest rank decides; within a rank, the stronger verdict and then the first time it was said."""
        if len(self.observations) == 1:
            return self.observations[0]
        return min(self.observations, key=lambda each: (-each.rank, -_STRENGTH[each.verdict], each.said_at, each.id))

    @property
    def occasions(self) -> list[datetime]:
        """Each time it was said, in order."""
        first_seen: dict[str, datetime] = {}
        for each in self.observations:
            first_seen[each.sighting_id] = min(each.said_at, first_seen.get(each.sighting_id, each.said_at))
        return sorted(first_seen.values())


def clauses_of(observations: Iterable[Observation]) -> list[Clause]:
    """Overlapping spans from two policies are one clause; two spans from one policy never are."""
    by_anchor: dict[str, list[list[Observation]]] = {}
    for observation in sorted(observations, key=lambda each: (each.recorded_at, each.rank, each.span, each.id)):
        groups = by_anchor.setdefault(observation.anchor, [])
        group = _group_for(observation, groups)
        if group is None:
            groups.append([observation])
        else:
            group.append(observation)
    return [Clause(tuple(group)) for groups in by_anchor.values() for group in groups]


def _group_for(observation: Observation, groups: list[list[Observation]]) -> list[Observation] | None:
    for group in groups:
        if any(member.span == observation.span for member in group):
            return group
    for group in groups:
        if group[0].span.overlaps(observation.span) and all(member.policy != observation.policy for member in group):
            return group
    return None
