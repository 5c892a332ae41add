"""What extractors read and propose, and what the gate makes of it."""

from datetime import datetime
from typing import Literal

import attrs

from carpeos.domain.turn import Place, Reach

Kind = Literal["decision", "constraint", "preference", "procedure", "fact_candidate"]
Scope = Literal["project", "personal"]
Verdict = Literal["promote", "hold", "reject"]
Writer = Literal["model", "agent"]


@attrs.frozen(order=True)
class Span:
    """A half-open range of code points in a turn's text."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


@attrs.frozen
class Policy:
    """A named, frozen way of judging. Of two in one lane that judged the same words, the higher rank wins."""

    name: str
    rank: int
    lane: str = ""
    """The policy's job. One with another job takes a lane of its own, and so overrules nothing in this one."""
    model: str | None = attrs.field(default=None, eq=False)
    """The model that it runs on, for the record."""


@attrs.frozen
class Exchange:
    """A person's turn, with secrets masked, and the assistant's turn that it answers."""

    text: str
    previous: str | None = None
    said_at: datetime | None = attrs.field(default=None, eq=False)
    """In the person's time zone, which is the one that "until Friday" is in."""
    place: Place | None = attrs.field(default=None, eq=False)


@attrs.frozen(kw_only=True)
class Candidate:
    """An extractor's proposal. Nothing in it is trusted until it has passed the gate."""

    span: Span
    kind: Kind
    sure: bool
    confidence: float | None = None
    statement: str | None = None
    """Other words than the person's. The gate falls back to the quote when it cannot verify them."""
    worded_by: Writer = "model"
    context: str = ""
    """Earlier turns of the session that the statement draws on, beside the one that is answered."""
    reach: Reach | None = None
    valid_until: datetime | None = None
    proposal: Span | None = None
    """For an approval: the words in `Exchange.previous` that were approved."""
    reasons: tuple[str, ...] = ()
    """Codes, never free text: they are stored outside the protected value."""
    only_revokes: bool = False
    """The words end what they contradict, and make no memory of their own."""


@attrs.frozen(kw_only=True)
class Finding:
    """A candidate after the gate: whole clauses, a statement that stands alone, and a verdict."""

    span: Span
    kind: Kind
    statement: str
    verdict: Verdict
    scope: Scope = "project"
    reach: Reach | None = None
    valid_until: datetime | None = None
    worded_by: Writer | None = None
    confidence: float | None = None
    proposal: Span | None = None
    reasons: tuple[str, ...] = ()
    revokes: bool = False
    """The words outdate what they contradict, though they are not in force themselves."""

    def to_json(self) -> dict[str, object]:
        return {"disposition": self.verdict, "kind": self.kind, "statement": self.statement, "reasons": [*self.reasons]}
