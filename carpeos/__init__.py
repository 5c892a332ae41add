"""Private, cited memory for people who work with coding agents.

`carpeos_adapters.open_memory` gives a `Memory` on the default adapters.
"""

from carpeos.errors import (
    CarpeOSError,
    Damaged,
    IdempotencyConflict,
    InvalidInput,
    KeyUnavailable,
    ModelUnavailable,
    NotFound,
    StorageUnavailable,
    Unauthorized,
    UpgradeNeeded,
)

# The hooks import this package for its errors and have no time for the rest, nor for `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from carpeos.app.adjudicate import Adjudication, Adjudicator, PolicyPlan
    from carpeos.app.arrivals import Intake
    from carpeos.app.author import Principal
    from carpeos.app.check import Inspection, Problem
    from carpeos.app.claims import ClaimRequest, Proposed
    from carpeos.app.context.brief import Item
    from carpeos.app.context.briefing import Briefing
    from carpeos.app.context.changes import Changes
    from carpeos.app.context.file_lines import FileLine
    from carpeos.app.context.guard.rules import Guarded
    from carpeos.app.context.guard.tally import Met
    from carpeos.app.context.handoff import HandOff
    from carpeos.app.context.pack import ContextPack
    from carpeos.app.filters import Filters
    from carpeos.app.forget import ErasurePlan
    from carpeos.app.form import Formed
    from carpeos.app.graph import Edge
    from carpeos.app.ingest import Captured
    from carpeos.app.sessions import Session
    from carpeos.app.share import Share
    from carpeos.app.statistics import Statistics
    from carpeos.app.sync import Replica, SyncResult, SyncStatus
    from carpeos.app.trace import Step, Trace
    from carpeos.app.transcript import Transcript
    from carpeos.app.verify import Verification
    from carpeos.domain import Observation, Place, Reach, Record, Source, Support, Turn
    from carpeos.domain.guarding import Guard, Trigger
    from carpeos.domain.lesson import Lesson
    from carpeos.domain.rule_file import RuleFile
    from carpeos.memory import Memory
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(next(home for home, names in _HOMES.items() if name in names)), name)


_HOMES = {
    "carpeos.app.adjudicate": ("Adjudication", "Adjudicator", "PolicyPlan"),
    "carpeos.app.arrivals": ("Intake",),
    "carpeos.app.author": ("Principal",),
    "carpeos.app.check": ("Inspection", "Problem"),
    "carpeos.app.claims": ("ClaimRequest", "Proposed"),
    "carpeos.app.context.brief": ("Item",),
    "carpeos.app.context.briefing": ("Briefing",),
    "carpeos.app.context.changes": ("Changes",),
    "carpeos.app.context.file_lines": ("FileLine",),
    "carpeos.app.context.handoff": ("HandOff",),
    "carpeos.app.context.guard.rules": ("Guarded",),
    "carpeos.app.context.guard.tally": ("Met",),
    "carpeos.app.context.pack": ("ContextPack",),
    "carpeos.app.filters": ("Filters",),
    "carpeos.app.forget": ("ErasurePlan",),
    "carpeos.app.form": ("Formed",),
    "carpeos.app.graph": ("Edge",),
    "carpeos.app.ingest": ("Captured",),
    "carpeos.app.sessions": ("Session",),
    "carpeos.app.share": ("Share",),
    "carpeos.app.statistics": ("Statistics",),
    "carpeos.app.sync": ("Replica", "SyncResult", "SyncStatus"),
    "carpeos.app.trace": ("Step", "Trace"),
    "carpeos.app.transcript": ("Transcript",),
    "carpeos.app.verify": ("Verification",),
    "carpeos.domain": ("Observation", "Place", "Reach", "Record", "Source", "Support", "Turn"),
    "carpeos.domain.lesson": ("Lesson",),
    "carpeos.domain.guarding": ("Guard", "Trigger"),
    "carpeos.domain.rule_file": ("RuleFile",),
    "carpeos.memory": ("Memory",),
}


__all__ = [
    "Adjudication",
    "Adjudicator",
    "Briefing",
    "Captured",
    "CarpeOSError",
    "Changes",
    "ClaimRequest",
    "ContextPack",
    "Damaged",
    "Edge",
    "ErasurePlan",
    "FileLine",
    "Filters",
    "Formed",
    "Guard",
    "Guarded",
    "HandOff",
    "IdempotencyConflict",
    "Inspection",
    "Intake",
    "InvalidInput",
    "Item",
    "KeyUnavailable",
    "Lesson",
    "Memory",
    "Met",
    "ModelUnavailable",
    "NotFound",
    "Observation",
    "Place",
    "PolicyPlan",
    "Principal",
    "Problem",
    "Proposed",
    "Reach",
    "Record",
    "Replica",
    "RuleFile",
    "Session",
    "Share",
    "Source",
    "Statistics",
    "Step",
    "StorageUnavailable",
    "Support",
    "SyncResult",
    "SyncStatus",
    "Trace",
    "Transcript",
    "Trigger",
    "Turn",
    "Unauthorized",
    "UpgradeNeeded",
    "Verification",
]
