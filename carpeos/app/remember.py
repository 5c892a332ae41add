"""`remember`: the person states a memory outright."""

from typing import get_args

from carpeos.app.author import Author
from carpeos.app.ingest import Recorder
from carpeos.app.zone import Zone
from carpeos.domain.candidate import Finding, Kind, Scope, Span
from carpeos.domain.evidence import Reading, admit, repair
from carpeos.domain.observation import STATED, observe
from carpeos.domain.policies import gate
from carpeos.domain.turn import Turn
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


def remember(zone: Zone, author: Author, recorder: Recorder, text: str, kind: Kind | None, scope: Scope | None) -> str:
    if kind not in (None, *get_args(Kind)):
        raise InvalidInput(f"A kind is one of {', '.join(get_args(Kind))}.")
    said = Turn(text=checked(text, "memory"), provider="carpeos", session_id=author.new_id("remember"))
    turn = recorder.sighting_of(said, author.principal.via)
    finding = Finding(
        span=Span(0, len(turn.text)),
        kind=kind or gate.kind_of(turn.text),
        statement=turn.text,
        verdict="promote",
        scope=checked_scope(scope or gate.scope_of(turn.text)),
        reasons=("stated",),
    )
    stamp = author.as_person()
    observation = observe(finding, STATED, turn, None, stamp)
    reading = Reading(**author.as_policy(), policy=STATED.name, rank=STATED.rank, sightings=(turn.sighting_id,))
    zone.commit([turn, observation, reading])
    return observation.observation_id
