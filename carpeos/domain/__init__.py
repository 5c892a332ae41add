"""The model: events, and the pure functions that derive memory from any set of them."""

# A hook passes through here to a policy, and has no time for the rest.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from carpeos.domain.acceptance import AcceptanceDecision
    from carpeos.domain.attribution import Attribution
    from carpeos.domain.candidate import Candidate, Exchange, Finding, Policy, Span
    from carpeos.domain.claim import Claim, Support
    from carpeos.domain.erasure import Erasure
    from carpeos.domain.events import Actor, Event
    from carpeos.domain.evidence import Evidence
    from carpeos.domain.ledger import Ledger
    from carpeos.domain.observation import Observation
    from carpeos.domain.record import Lapsed, Record, Source
    from carpeos.domain.relation import Bearing, Comparison
    from carpeos.domain.status import derive
    from carpeos.domain.supersession import Supersession
    from carpeos.domain.turn import Place, Reach, Turn
else:

    def __getattr__(name):
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = next(home for home, names in _HOMES.items() if name in names)
        return getattr(import_module(f"{__name__}.{home}"), name)


_HOMES = {
    "acceptance": ("AcceptanceDecision",),
    "attribution": ("Attribution",),
    "candidate": ("Candidate", "Exchange", "Finding", "Policy", "Span"),
    "claim": ("Claim", "Support"),
    "erasure": ("Erasure",),
    "events": ("Actor", "Event"),
    "evidence": ("Evidence",),
    "ledger": ("Ledger",),
    "observation": ("Observation",),
    "record": ("Lapsed", "Record", "Source"),
    "relation": ("Bearing", "Comparison"),
    "status": ("derive",),
    "supersession": ("Supersession",),
    "turn": ("Place", "Reach", "Turn"),
}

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
    "Finding",
    "Lapsed",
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
