"""A clause: some words of one turn, with every policy's verdict on them."""

from collections.abc import Iterable
from datetime import datetime

import attrs

from carpeos.domain.events import When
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
        """In each lane the highest rank decides. Then the stronger verdict does, and then the first to be said."""
        if len(self.observations) == 1:
            return self.observations[0]
        highest = {each.lane: each.rank for each in sorted(self.observations, key=lambda each: each.rank)}
        deciding = (each for each in self.observations if each.rank == highest[each.lane])
        return min(deciding, key=lambda each: (-_STRENGTH[each.verdict], each.lane, each.said_at, each.id))

    @property
    def valid_until(self) -> datetime | None:
        """What holds "until Friday" and is said again a week later ends a week later."""
        winner = self.winner
        ends = (each.valid_until for each in self.observations if each.policy == winner.policy and each.valid_until)
        return max(ends) if winner.valid_until else None

    @property
    def occasions(self) -> list[When]:
        """Each time it was said, in order."""
        first_seen: dict[str, When] = {}
        for each in self.observations:
            when = each.when
            first_seen[each.sighting_id] = min(when, first_seen.get(each.sighting_id, when))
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
