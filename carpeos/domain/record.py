"""The one shape in which memories, claims and raw turns are handed to people and programs."""

from datetime import MAXYEAR, MINYEAR, UTC, datetime
from typing import Any, Literal

import attrs

from carpeos.domain.candidate import Kind, Scope, Writer
from carpeos.domain.guarding import Guard, Trigger
from carpeos.domain.turn import Reach, Speaker
from carpeos.domain.undated import UNDATED, is_undated

RecordKind = Kind | Literal["claim", "evidence", "lesson"]
Status = Literal[
    "active",
    "held",
    "outdated",
    "expired",
    "retracted",
    "erased",
    "draft",
    "accepted",
    "rejected",
    "conflicted",
    "evidence",
    "unverified",
]
IN_FORCE: frozenset[Status] = frozenset({"active", "accepted"})


def iso(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def local_day(moment: datetime) -> str:
    """For people, by their time zone's rules as of that moment."""
    return UNDATED if is_undated(moment.timestamp()) else f"{_local(moment):%Y-%m-%d}"


def local_time(moment: datetime) -> str:
    return UNDATED if is_undated(moment.timestamp()) else f"{_local(moment):%Y-%m-%d %H:%M}"


def _local(moment: datetime) -> datetime:
    """At either end of the calendar, another time zone's day may not exist."""
    return moment.astimezone() if MINYEAR < moment.year < MAXYEAR else moment


def writer_named(writer: Writer) -> str:
    return "an agent" if writer == "agent" else "a model"


@attrs.frozen(kw_only=True)
class Source:
    """Who said it. `quote` is an exact substring of the cited turn, and empty where no words can be cited."""

    evidence_id: str | None = None
    quote: str = ""
    speaker: Speaker
    provider: str | None = None
    session_id: str | None = None
    turn_id: str | None = None
    name: str | None = None
    proposal: "Source | None" = None
    """Where the person approved something: the assistant's words."""

    @property
    def path(self) -> str | None:
        """Only a `FileSource` has a path and a line."""
        return None

    @property
    def line(self) -> int | None:
        return None

    def to_json(self) -> dict[str, Any]:
        always = {
            "evidence_id": self.evidence_id,
            "quote": self.quote,
            "speaker": self.speaker,
            "provider": self.provider,
            "session_id": self.session_id,
            "turn_id": self.turn_id,
        }
        proposal = self.proposal and self.proposal.to_json()
        return always | _present(name=self.name, proposal=proposal, path=self.path, line=self.line)


@attrs.frozen(kw_only=True)
class Lapsed:
    """Words of a turn that no longer hold, and the memory that they state. A turn that was taken back has neither."""

    status: Status | Literal["taken_back"]
    words: str | None = None
    id: str | None = None


@attrs.frozen(kw_only=True)
class FileSource(Source):
    """A line of a rule file. It is never stored. Its `name` is that of whoever shared the line."""

    speaker: Literal["document"] = "document"  # type: ignore[assignment]  # No turn has this speaker.
    path: str
    line: int


def citation_of(source: Source) -> str:
    return f"{source.path}:{source.line}{f', shared by {source.name}' if source.name else ''}"


@attrs.frozen(kw_only=True)
class Record:
    id: str
    kind: RecordKind
    status: Status
    statement: str
    project: str | None
    said_at: datetime
    recorded_at: datetime
    source: Source
    replaced_by: str | None = None
    score: float | None = None
    scope: Scope = "project"
    applies_to: Reach | None = None
    replaced_on: tuple[str, ...] = ()
    """The unmerged branches on which a later word has replaced it. Everywhere else it holds."""
    worded_by: Writer | None = None
    """Set when the statement is not in the person's own words. `source.quote` always is."""
    pinned: bool = False
    """It never drops out of the brief."""
    private: bool = False
    """It is for the person and their own agents, and stays out of all that is meant for others."""
    guard: Guard | None = None
    triggers: tuple[Trigger, ...] = ()
    """The reader's, beside those in `guard`, which are the person's."""
    confirmed_at: tuple[datetime, ...] = ()
    """When the person said the same again."""
    conflicts_with: tuple[str, ...] = ()
    policy: str | None = None
    reasons: tuple[str, ...] = ()
    reviewed_at: datetime | None = None
    """When a person stated, promoted, reworded or accepted it. None where a policy alone decided."""
    retracted_at: datetime | None = None
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    worktree: str | None = None
    branch: str | None = None
    zone: str | None = None
    """Set only on records from another zone than the one that was opened."""
    unconfirmed: bool = False
    """A lead: the person said it, and it is no memory in force."""
    not_in_force: tuple[Lapsed, ...] = ()

    @property
    def is_unverified(self) -> bool:
        """A turn that the person did not type."""
        return self.status == "evidence" and self.source.speaker != "human"

    @property
    def last_said_at(self) -> datetime:
        return max((self.said_at, *self.confirmed_at))

    def to_json(self) -> dict[str, Any]:
        """The fields that every record has, and those of the rest that hold something."""
        always = {
            "id": self.id,
            "kind": self.kind,
            "status": self.status,
            "statement": self.statement,
            "project": self.project,
            "said_at": iso(self.said_at),
            "replaced_by": self.replaced_by,
            "score": None if self.score is None else round(self.score, 3),
            "source": self.source.to_json(),
        }
        return always | _present(
            scope=self.scope if self.scope != "project" else None,
            applies_to=self.applies_to and self.applies_to.to_json(),
            replaced_on=list(self.replaced_on),
            worded_by=self.worded_by,
            pinned=self.pinned,
            private=self.private,
            guard=self.guard and self.guard.to_json(),
            confirmations=len(self.confirmed_at),
            conflicts_with=list(self.conflicts_with),
            reasons=list(self.reasons) if self.status == "held" else None,
            valid_from=self.valid_from and iso(self.valid_from),
            valid_until=self.valid_until and iso(self.valid_until),
            branch=self.branch,
            trust_zone=self.zone,
            unconfirmed=self.unconfirmed,
            unverified=self.is_unverified,
            not_in_force=[_present(**attrs.asdict(each)) for each in self.not_in_force],
        )

    def to_lean_json(self) -> dict[str, Any]:
        """For a model that reads many: without empty fields, the ids of the source, or the same words twice."""
        source, proposal = self.source, self.source.proposal
        cited = _present(
            speaker=source.speaker,
            name=source.name,
            path=source.path,
            line=source.line,
            quote=source.quote if _folded(source.quote) != _folded(self.statement) and not source.path else None,
            proposal=proposal and _present(speaker=proposal.speaker, quote=proposal.quote),
        )
        fields = self.to_json() | {"source": cited, "project": None, "score": None, "branch": None}
        return {name: value for name, value in fields.items() if value is not None}


def safeguards_of(record: Record) -> str:
    """What the person has set that ends with the memory, such as "its pin and its deny". Empty for most."""
    guard = record.guard or Guard()
    denies = guard.derived == "deny" or any(each.deny for each in guard.triggers)
    stops = "its deny" if denies else "its guard" if guard.triggers else ""
    return " and ".join(filter(None, ("its pin" if record.pinned else "", stops)))


def _folded(text: str) -> str:
    return text.casefold().rstrip(".!")


def _present(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
