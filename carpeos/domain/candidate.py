"""What extractors read and propose, and what the gate makes of it."""

from typing import Literal

import attrs

Kind = Literal["decision", "constraint", "preference", "procedure", "fact_candidate"]
Scope = Literal["project", "personal"]
Verdict = Literal["promote", "hold", "reject"]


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


@attrs.frozen(kw_only=True)
class Candidate:
    """An extractor's proposal. Nothing in it is trusted until it has passed the gate."""

    span: Span
    kind: Kind
    sure: bool
    confidence: float | None = None
    statement: str | None = None
    """A model's paraphrase. The gate falls back to the quote when it drifts."""
    proposal: Span | None = None
    """For an approval: the words in `Exchange.previous` that were approved."""
    reasons: tuple[str, ...] = ()
    """Codes, never free text: they are stored outside the protected value."""


@attrs.frozen(kw_only=True)
class Finding:
    """A candidate after the gate: whole clauses, a statement that stands alone, and a verdict."""

    span: Span
    kind: Kind
    statement: str
    verdict: Verdict
    scope: Scope = "project"
    confidence: float | None = None
    proposal: Span | None = None
    reasons: tuple[str, ...] = ()

    def to_json(self) -> dict[str, object]:
        return {"disposition": self.verdict, "kind": self.kind, "statement": self.statement, "reasons": [*self.reasons]}
