"""Reading on: a whole session, or the turns round a memory or a turn."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import attrs

from carpeos.app import lookup, sessions
from carpeos.app.context.handoff import HandOff
from carpeos.app.context.session_account import handoff_of
from carpeos.app.records import record_of
from carpeos.app.retired import marked_record
from carpeos.app.sessions import Session
from carpeos.app.zone import Zone
from carpeos.domain.evidence import Evidence
from carpeos.domain.record import Record
from carpeos.domain.status.view import ViewRow
from carpeos.errors import InvalidInput, NotFound

AROUND = 3
_RECORD_PREFIXES = ("obs_", "claim_", "evd_", "evt_", "lsn_")


@attrs.frozen(kw_only=True)
class Transcript:
    """A stretch of one session."""

    session: Session | None = None
    """None for a record that has no turn, or whose turn is erased."""
    record: Record | None = None
    """What was asked for, unless that was the session."""
    turns: tuple[Record, ...] = ()
    event_ids: tuple[str, ...] = ()
    """Of all the session's turns, to read on from: each "yes" in it has the same id, but its own event id."""
    focus: int = 0
    """Which of the turns was asked for."""
    earlier: int = 0
    later: int = 0
    """How many turns of the session lie outside the stretch."""

    def to_json(self) -> dict[str, Any]:
        return {
            "memory": self.record and self.record.to_json(),
            "session": self.session and self.session.to_json(),
            "turns": [turn.to_json() for turn in self.turns],
            "earlier": self.earlier,
            "later": self.later,
        }


def transcript(zone: Zone, reference: str, before: int | None, after: int | None) -> Transcript:
    if min(before or 0, after or 0) < 0:
        raise InvalidInput("`before` and `after` cannot be negative.")
    found = find(zone, reference)
    if isinstance(found, str):
        turns = sessions.turns_of(zone, found)
        if before is not None and after is not None:
            raise InvalidInput("For a session, give `after` for its first turns or `before` for its last, not both.")
        start = 0 if before is None else len(turns) - _reach(turns[::-1], before)
        end = len(turns) if after is None else _reach(turns, after)
        return _stretch(zone, turns, start, start if before is None else end - 1, end)
    record, turn = marked_record(zone, found), _cited_by(zone, found)
    turns = sessions.turns_of(zone, turn.session) if turn and turn.session else []
    own = [number for number, each in enumerate(turns) if turn and each.evidence_id == turn.evidence_id]
    if not turn or not own:
        return Transcript(record=record)
    focus = min(own, key=lambda number: (turns[number].id != turn.id, abs(turns[number].said_at - turn.said_at)))
    before, after = (AROUND, AROUND) if before is None and after is None else (before or 0, after or 0)
    start, end = focus - _reach(turns[:focus][::-1], before), focus + 1 + _reach(turns[focus + 1 :], after)
    return attrs.evolve(_stretch(zone, turns, start, focus, end), record=record)


def handoff(zone: Zone, reference: str) -> HandOff | None:
    """Where that session stopped."""
    if not isinstance(found := find(zone, reference), str):
        raise InvalidInput("That id names no session. `carpeos sessions` lists them.")
    return handoff_of(zone, sessions.turns_of(zone, found))


def find(zone: Zone, reference: str) -> ViewRow | Evidence | str:
    """As `lookup.find`, or the id of a session, given ours or the host's, or a unique start of either."""
    reference = reference.strip()
    if reference.lower().startswith(_RECORD_PREFIXES) or not (named := sessions.named(zone, reference)):
        try:
            return lookup.find(zone, reference)
        except NotFound as error:
            advice = "`carpeos list --status all` and `carpeos sessions` show the ids"
            raise NotFound(f"Nothing in zone {zone.name} has that id. {advice}.") from error
    choices = sorted(named)
    if not any(reference in names for names in named.items()):
        with suppress(NotFound):
            choices.append(record_of(zone, lookup.find(zone, reference)).id)
    if len(choices) > 1:
        raise InvalidInput(f"That id fits several: {', '.join(choices[:5])}. Give one of these.")
    return choices[0]


def _cited_by(zone: Zone, found: ViewRow | Evidence) -> Evidence | None:
    """Of a turn that was said more than once, the sighting that the memory was formed from."""
    if isinstance(found, Evidence):
        return found
    cited = found.record.source.evidence_id
    sightings = zone.turns(zone.catalog().sightings_of(cited)).values() if cited else ()
    return min(sightings, key=lambda each: abs(each.said_at - found.record.said_at), default=None)


def _reach(turns: Sequence[Evidence], count: int) -> int:
    """How many turns it takes to have `count` prompts and replies. What tools printed between them comes along."""
    spoken = [number for number, turn in enumerate(turns, 1) if turn.speaker != "tool"]
    return [0, *spoken][count] if count < len(spoken) or not count else len(turns)


def _stretch(zone: Zone, turns: Sequence[Evidence], start: int, focus: int, end: int) -> Transcript:
    return Transcript(
        session=sessions.summary_of(zone, turns),
        turns=tuple(marked_record(zone, turn) for turn in turns[start:end]),
        event_ids=tuple(turn.id for turn in turns),
        focus=max(0, focus - start),
        earlier=start,
        later=len(turns) - end,
    )
