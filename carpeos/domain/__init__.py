"""The model: events, and the pure functions that derive memory from any set of them."""

from carpeos.domain.acceptance import AcceptanceDecision
from carpeos.domain.attribution import Attribution
from carpeos.domain.candidate import Candidate, Exchange, Policy, Span
from carpeos.domain.claim import Claim, Support
from carpeos.domain.erasure import Erasure
from carpeos.domain.events import Actor, Event
from carpeos.domain.evidence import Evidence
from carpeos.domain.ledger import Ledger
from carpeos.domain.observation import Observation
from carpeos.domain.record import Record, Source
from carpeos.domain.relation import Bearing, Comparison
from carpeos.domain.status import derive
from carpeos.domain.supersession import Supersession
from carpeos.domain.turn import Place, Reach, Turn

__all__ = [
    "AcceptanceDecision",
    "Actor",
    "Attribution",
    "Bearing",
    "Candidate",
    "Claim",
    "Comparison",
    "Erasure",
    "Event",
    "Evidence",
    "Exchange",
    "Ledger",
    "Observation",
    "Place",
    "Policy",
    "Reach",
    "Record",
    "Source",
    "Span",
    "Supersession",
    "Support",
    "Turn",
    "derive",
]
