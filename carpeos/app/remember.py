"""`remember`: the person states a memory outright."""

from datetime import datetime
from typing import get_args

import attrs

from carpeos.app.author import Author
from carpeos.app.excerpt import excerpt
from carpeos.app.ingest import Recorder
from carpeos.app.lookup import find, turn_named
from carpeos.app.zone import Zone
from carpeos.domain.candidate import Finding, Kind, Scope, Span
from carpeos.domain.events import Note
from carpeos.domain.evidence import Reading, admit, repair
from carpeos.domain.observation import STATED, Observation, observe
from carpeos.domain.policies import gate
from carpeos.domain.review import Correction, Label, Labelling, Review, Rewording
from carpeos.domain.status.view import ViewRow
from carpeos.domain.supersession import Restoration, Supersession
from carpeos.domain.turn import Reach, Turn
from carpeos.errors import InvalidInput

MAX_STATEMENT_CHARACTERS = 4000


def checked(text: str, what: str) -> str:
    """Free text that comes with a command, masked and within its limit."""
    if not text.strip():
        raise InvalidInput(f"The {what} is empty.")
    if len(text) > MAX_STATEMENT_CHARACTERS:
        raise InvalidInput(f"The {what} has {len(text):,} characters; the limit is {MAX_STATEMENT_CHARACTERS:,}.")
    if repair(text) != text:
        raise InvalidInput(f"The {what} is not valid UTF-8. Check the encoding of your terminal or file.")
    return admit(text)


def checked_scope(scope: Scope) -> Scope:
    if scope not in get_args(Scope):
        raise InvalidInput(f"A scope is one of {', '.join(get_args(Scope))}.")
    return scope


@attrs.frozen(kw_only=True)
class Stated:
    """What the person says of a memory beside its words."""

    kind: Kind | None = None
    scope: Scope | None = None
    reach: Reach | None = None
    valid_until: datetime | None = None
    labels: tuple[Label, ...] = ()

    def labellings(self, observation: Observation, author: Author) -> list[Labelling]:
        targets = (observation.observation_id,)
        return [Labelling(**author.as_person(), targets=targets, label=label, value=True) for label in self.labels]


def checked_reach(branch: str | None, path: str | None, scope: Scope | None) -> Reach | None:
    folder = "/".join(part for part in (path or "").replace("\\", "/").split("/") if part not in ("", "."))
    if (path or "").startswith(("/", "~")) or ".." in folder.split("/"):
        raise InvalidInput("A path is a folder of the repository, from its root: apps/web.")
    if (branch or folder) and scope == "personal":
        raise InvalidInput("A memory for all projects cannot be limited to a branch or a folder.")
    return Reach(branch=branch and checked(branch, "branch"), path=folder or None) if branch or folder else None


def remember(zone: Zone, author: Author, recorder: Recorder, text: str, stated: Stated) -> str:
    said = Turn(text=checked(text, "memory"), provider="carpeos", session_id=author.new_id("remember"))
    turn = recorder.sighting_of(said, author.principal.via)
    observation = observe(_finding(turn.text, Span(0, len(turn.text)), stated), STATED, turn, None, author.as_person())
    reading = Reading(**author.as_policy(), policy=STATED.name, rank=STATED.rank, sightings=(turn.sighting_id,))
    zone.commit([turn, observation, reading, *stated.labellings(observation, author)])
    return observation.observation_id


def keep_turn(zone: Zone, author: Author, reference: str, text: str | None, stated: Stated) -> str:
    """A stored turn becomes a memory, with its quote and its date, and in the words of `text` if that is given."""
    found = find(zone, reference)
    turn = turn_named(zone, found.record.source.evidence_id or "") if isinstance(found, ViewRow) else found
    if turn is None or turn.words is None:
        raise InvalidInput("That id names no turn that is still stored.")
    if turn.speaker != "human":
        raise InvalidInput("That turn is not yours, so it cannot be quoted as yours. State the memory without it.")
    if text is None and len(turn.text) > MAX_STATEMENT_CHARACTERS:
        raise InvalidInput("That turn is too long to be one memory. Give the words to keep as well.")
    statement = turn.text if text is None else checked(text, "memory")
    quote = turn.text if text is None else excerpt(turn.text, statement)
    start = turn.text.index(quote)
    finding = _finding(statement, Span(start, start + len(quote)), stated)
    observation = observe(finding, STATED, turn, None, author.as_person())
    with zone.store.locked():
        zone.commit([observation, *stated.labellings(observation, author)])
        row = zone.views().about(observation.observation_id).by_id[observation.observation_id]
        # The turn may have been kept or turned down before, and this act comes after that one.
        earlier = [each for each in zone.ledger().about(row.ids, Correction) if isinstance(each, Review | Rewording)]
        replaces, ids = tuple(each.id for each in earlier), (observation.observation_id,)
        if row.record.statement != statement:
            zone.commit([Rewording(**author.as_person(), targets=ids, replaces=replaces, words=Note(statement))])
        if row.record.status in ("held", "rejected"):
            zone.commit([Review(**author.as_person(), targets=ids, verdict="promote", replaces=replaces)])
        if row.record.status == "retracted":
            undone = tuple(each.id for each in zone.ledger().about(row.ids, Supersession))
            zone.commit([Restoration(**author.as_person(), targets=row.ids, replaces=undone)])
    return observation.observation_id


def _finding(statement: str, span: Span, stated: Stated) -> Finding:
    if stated.kind not in (None, *get_args(Kind)):
        raise InvalidInput(f"A kind is one of {', '.join(get_args(Kind))}.")
    if stated.valid_until and stated.valid_until.tzinfo is None:
        raise InvalidInput("`until` needs a time zone, such as tzinfo=UTC.")
    return Finding(
        span=span,
        kind=stated.kind or gate.kind_of(statement),
        statement=statement,
        verdict="promote",
        scope=checked_scope(stated.scope or ("project" if stated.reach else gate.scope_of(statement))),
        reach=stated.reach,
        valid_until=stated.valid_until,
        reasons=("stated",),
    )
