"""Observations: one policy's verdict on one clause of a turn."""

from datetime import datetime

import attrs

from carpeos.domain import ids
from carpeos.domain.candidate import Finding, Kind, Policy, Scope, Span, Verdict, Writer
from carpeos.domain.events import Spoken, Stamp
from carpeos.domain.evidence import Evidence
from carpeos.domain.guarding import Trigger
from carpeos.domain.record import Source
from carpeos.domain.turn import Place, Reach

# Both rank above every extractor, so no later policy takes back what a person stated or an agent pointed at.
POINTED = Policy("agent_quote_v2", 901)
STATED = Policy("stated", 1000)


@attrs.frozen(kw_only=True)
class Wording:
    statement: str
    source: Source
    place: Place
    reach: Reach | None = None
    triggers: tuple[Trigger, ...] = ()
    """The commands and paths that the reader says would go against it."""


@attrs.frozen(kw_only=True)
class Observation(Spoken):
    observation_id: str
    evidence_id: str
    """The person's turn."""
    sighting_id: str
    anchor: str
    """The turn that `span` lies in: the person's, or for an approval the assistant's."""
    span: Span
    """In the normalised text, which is the same in every sighting."""
    kind: Kind
    scope: Scope
    policy: str
    rank: int
    lane: str = ""
    verdict: Verdict
    reasons: tuple[str, ...] = ()
    confidence: float | None = None
    worded_by: Writer | None = None
    valid_until: datetime | None = None
    revokes: bool = False
    """It outdates what it contradicts, whatever its verdict: a request can undo a rule without being one."""
    draws_on: tuple[str, ...] = ()
    """Other turns that the statement takes words from."""
    words: Wording | None = None

    @property
    def about(self) -> tuple[str, ...]:
        return (self.observation_id, self.evidence_id, self.anchor, *self.draws_on)

    @property
    def place(self) -> Place | None:
        return self.words.place if self.words else None

    def overlaps(self, other: "Observation") -> bool:
        return self.anchor == other.anchor and self.span.overlaps(other.span)


def observation_id_of(finding: Finding, turn: Evidence, previous: Evidence | None) -> str:
    return ids.observation_id(*_anchored(finding, turn, previous))


def _anchored(finding: Finding, turn: Evidence, previous: Evidence | None) -> tuple[str, Span]:
    anchor, span = (previous, finding.proposal) if finding.proposal and previous else (turn, finding.span)
    return anchor.evidence_id, ids.normalised_span(anchor.text, span)


def observe(finding: Finding, policy: Policy, turn: Evidence, previous: Evidence | None, stamp: Stamp) -> Observation:
    if turn.words is None or turn.speaker != "human":
        raise ValueError("Only a person's turn can be observed.")
    source = turn.cite(finding.span.of(turn.text))
    if finding.proposal and previous:
        source = attrs.evolve(source, proposal=previous.cite(finding.proposal.of(previous.text)))
    anchor, span = _anchored(finding, turn, previous)
    return Observation(
        **stamp | {"after": turn.after},
        said_at=turn.said_at,
        session=turn.session,
        observation_id=ids.observation_id(anchor, span),
        evidence_id=turn.evidence_id,
        sighting_id=turn.sighting_id,
        anchor=anchor,
        span=span,
        kind=finding.kind,
        scope=finding.scope,
        policy=policy.name,
        rank=policy.rank,
        lane=policy.lane,
        verdict=finding.verdict,
        reasons=finding.reasons,
        confidence=finding.confidence,
        worded_by=finding.worded_by,
        valid_until=finding.valid_until,
        revokes=finding.revokes,
        words=Wording(statement=finding.statement, source=source, place=turn.words.place, reach=finding.reach),
    )
