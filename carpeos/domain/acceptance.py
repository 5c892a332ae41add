"""A person decides on a claim. Nothing else makes it a fact."""

from typing import Literal

import attrs

from carpeos.domain.events import Note, PersonsAct

Decision = Literal["accepted", "rejected", "needs_review"]


@attrs.frozen(kw_only=True)
class AcceptanceDecision(PersonsAct):
    claim_id: str
    decision: Decision
    replaces: tuple[str, ...] = ()
    """The earlier decisions that the person had before them. Clocks disagree, so only naming one overrules it."""
    words: Note | None = None

    @property
    def about(self) -> tuple[str, ...]:
        return (self.claim_id,)
