"""Claims: statements that anyone may propose. Each is a draft until a person decides on it."""

from datetime import datetime
from typing import Literal

import attrs

from carpeos.domain.events import Spoken
from carpeos.domain.ids import derive_id
from carpeos.domain.record import Source
from carpeos.domain.turn import Place

ClaimType = Literal["factual", "inference", "decision"]
Relationship = Literal["derived_from", "supports", "contradicts", "quotes", "supersedes", "redacts"]


@attrs.frozen
class Support:
    ref_id: str
    relationship: Relationship = "supports"


@attrs.frozen(kw_only=True)
class ClaimWording:
    statement: str
    source: Source
    place: Place
    subject: str | None = None
    external: tuple[Support, ...] = ()
    """References to things outside the log. They are free text, so they are protected."""


@attrs.frozen(kw_only=True)
class Claim(Spoken):
    claim_id: str
    claim_type: ClaimType
    support: tuple[Support, ...] = ()
    confidence: float | None = None
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    fingerprint: str
    """Of the request, to tell a retry from another request under the same idempotency key."""
    became: str | None = None
    """The memory that the gate made of it. Until a person decides on the claim, it is shown as that memory."""
    words: ClaimWording | None = None

    @property
    def about(self) -> tuple[str, ...]:
        return (self.claim_id, *(support.ref_id for support in self.support))

    @property
    def place(self) -> Place | None:
        return self.words.place if self.words else None


def claim_id_for(memory_id: str) -> str:
    """Of the claim that restates a memory, for the person to accept."""
    return derive_id("claim", memory_id)
