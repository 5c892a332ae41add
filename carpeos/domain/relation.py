"""How two memories bear on each other. Which one gives way is derived from when they were said."""

from typing import Literal

import attrs

from carpeos.domain.events import Event

Bearing = Literal["contradicts", "repeats", "resembles", "unrelated", "unsure"]


@attrs.frozen(kw_only=True)
class Comparison(Event):
    """A policy's verdict on two statements. It counts for as long as both memories are worded as it read them."""

    first: str
    second: str
    wordings: tuple[str, ...]
    """For each of the two, the Observation or Rewording that holds the statement."""
    verdict: Bearing
    policy: str
    rank: int

    @property
    def about(self) -> tuple[str, ...]:
        return (self.first, self.second)


@attrs.frozen(kw_only=True)
class Relation(Event):
    """A link that names neither policy nor wording. It is read, never written, and any Comparison outranks it."""

    first: str
    second: str
    relation: Literal["contradicts", "repeats", "resembles"]
