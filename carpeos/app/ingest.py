"""Turns become evidence: checked, dated, and stored once each."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import compress
from typing import get_args

import attrs

from carpeos.app.arrivals import Arrivals, Intake
from carpeos.app.author import Author
from carpeos.app.batches import batches
from carpeos.app.records import record_of
from carpeos.app.zone import Zone
from carpeos.domain.evidence import Evidence, origin_of, repair, session_of, sight
from carpeos.domain.policies.tool_use import condensed
from carpeos.domain.record import Record
from carpeos.domain.tool_record import less_excluded, places_edited
from carpeos.domain.turn import Mark, Speaker, Turn
from carpeos.errors import IdempotencyConflict, InvalidInput, Unauthorized
from carpeos.ports import Routing, Spool

_BATCH = 2000
_CAPTURES_PER_COMMIT = 200
_YEARS = range(1969, 9000)
LONGEST_SKEW = timedelta(days=1)
"""A time this far ahead may be a fast clock's, or lack its zone. One that is further is wrong."""
_JUST_NOW = timedelta(minutes=1)
_ROLES: dict[str, Speaker] = {
    **dict.fromkeys(("user", "human"), "human"),
    **dict.fromkeys(("assistant", "model", "ai"), "assistant"),
    **dict.fromkeys(("system", "developer", "tool", "function"), "tool"),
}


@attrs.frozen
class Captured:
    turn: Record
    event_id: str
    replay: bool
    cut: bool = False
    """The turn was over the length limit, and only its start is kept."""


@attrs.frozen
class Recorder:
    _zone: Zone
    _author: Author
    _routing: Routing | None
    _spool: Spool | None

    def ingest(self, turns: Iterable[Turn], via: str = "import") -> Intake:
        intake = Intake()
        spoken = (self._as_given(turn) for turn in turns if turn.text.strip())
        for batch in batches(spoken, _BATCH, weight=lambda each: len(each.text)):
            admitted, limit = self._admitted(batch), self._author.clock() + LONGEST_SKEW
            timely = [turn for turn in admitted if turn.said_at is None or turn.said_at <= limit]
            intake.excluded += len(batch) - len(admitted)
            intake.postdated += len(admitted) - len(timely)
            self._store(self._unknown(timely, intake), via, intake)
        return intake

    def capture(self, turn: Turn) -> Record:
        intake = Intake()
        (sighting,) = self._store([self._checked_alone(turn)], self._author.principal.via, intake)
        return record_of(self._zone, attrs.evolve(sighting, words=None) if intake.erased else sighting)

    def capture_once(self, turn: Turn, key: str | None) -> Captured:
        """The key is kept as a session of its own, so that another turn under the same key shows."""
        zone, via = self._zone, self._author.principal.via
        turn = self._checked_alone(attrs.evolve(turn, session_id=f"key:{key}") if key else turn)
        with zone.store.locked():
            catalog, sighting = zone.catalog(), self.sighting_of(turn, via)
            positions = catalog.session(sighting.session) if key else catalog.sightings_of(sighting.evidence_id)
            earlier = list(zone.turns(positions).values())
            if key and any(each.sighting_id != sighting.sighting_id for each in earlier):
                raise IdempotencyConflict("That idempotency key was used for another request. Send a new key.")
            stored, *_ = earlier or self._store([turn], via, Intake())
        return Captured(record_of(zone, stored), stored.id, replay=bool(earlier), cut=stored.cut)

    def waiting(self) -> int:
        return len(self._spool.pending()) if self._spool else 0

    def take_captures(self, limit: int | None = None) -> int:
        """Move captures from the spool into the log. Returns how many are left."""
        if self._spool is None:
            return 0
        pending = self._spool.pending()
        for tickets in batches(pending[:limit], _CAPTURES_PER_COMMIT):
            # The hooks have routed these already.
            turns = (
                self._checked(turn) for ticket in tickets for turn in self._spool.open(ticket) if turn.text.strip()
            )
            for batch in batches(turns, _BATCH, weight=lambda each: len(each.text)):
                new = self._unknown(batch, Intake())
                self._store(_with_fast_clocks_first(new, self._author.clock()), "hook", Intake())
            for ticket in tickets:
                self._spool.discard(ticket)
        return len(pending) - len(pending[:limit])

    def sighting_of(self, turn: Turn, via: str) -> Evidence:
        """As it would be stored, whatever the log holds."""
        turn = self._located(turn)
        return self._sight(turn, session_of(turn, turn.place or self._zone.here), via, self._future())

    def _checked(self, turn: Turn) -> Turn:
        if turn.speaker not in get_args(Speaker):
            raise InvalidInput(f"A speaker is one of {', '.join(get_args(Speaker))}.")
        if turn.mark not in (None, *get_args(Mark)):
            raise InvalidInput(f"A mark is one of {', '.join(get_args(Mark))}.")
        if turn.said_at and turn.said_at.tzinfo is None:
            raise InvalidInput("A turn's time needs a time zone, such as tzinfo=UTC.")
        if turn.said_at and turn.said_at.year not in _YEARS:
            raise InvalidInput(f"A turn's time must lie between the years {_YEARS[0]} and {_YEARS[-1]}.")
        return turn

    def _as_given(self, turn: Turn) -> Turn:
        """Whatever an agent hands in was written by the agent, whoever it says spoke."""
        if self._author.principal.kind == "agent" and turn.speaker == "human":
            turn = attrs.evolve(turn, speaker="assistant", mark=None, message=None)
        return self._checked(_as_plain(turn) if self._author.principal.kind == "agent" else turn)

    def _checked_alone(self, turn: Turn) -> Turn:
        if not turn.text.strip():
            raise InvalidInput("The text is empty.")
        turn = self._as_given(_as_plain(turn))
        if turn.said_at and turn.said_at > self._author.clock() + LONGEST_SKEW:
            raise InvalidInput("The turn is dated more than a day ahead. Check its time, and this machine's clock.")
        if not self._admitted([turn]):
            raise Unauthorized("A pause or a folder rule keeps this turn out of the zone. Nothing was stored.")
        return turn

    def _admitted(self, turns: list[Turn]) -> list[Turn]:
        if self._routing is None:
            return turns
        placed = [turn if turn.place else attrs.evolve(turn, place=self._zone.here) for turn in turns]
        return list(compress(turns, self._routing.admits(placed)))

    def _located(self, turn: Turn) -> Turn:
        return attrs.evolve(turn, place=self._zone.locate(turn.place) if turn.place else self._zone.here)

    def _unknown(self, turns: Sequence[Turn], intake: Intake) -> list[Turn]:
        """The end of each turn brings a transcript's earlier work again. What its origin shows to be stored stops
        here, before the cost of masking."""
        catalog, tombstones = self._zone.catalog(), self._zone.ledger().tombstones

        def is_stored(turn: Turn) -> bool:
            origin = turn.speaker != "human" and origin_of(turn, turn.place or self._zone.here, repair(turn.text))
            return bool(origin and origin not in tombstones and catalog.holds("origin", origin))

        unknown = [turn for turn in turns if not is_stored(turn)]
        intake.duplicates += len(turns) - len(unknown)
        return unknown

    def _store(self, turns: Sequence[Turn], via: str, intake: Intake) -> list[Evidence]:
        turns = self._less_excluded([_condensed(self._located(each)) for each in turns])
        with self._zone.store.locked():
            arrivals, future = Arrivals(self._zone, self._author, intake), self._future()
            sightings = [arrivals.add(turn, partial(self._sight, via=via, future=future)) for turn in turns]
            self._zone.commit(arrivals.events)
        return sightings

    def _less_excluded(self, turns: list[Turn]) -> list[Turn]:
        """The settings are read once for all the edits."""
        records = {turn: turn.place for turn in turns if turn.is_tool_record and turn.place}
        edited = {place for turn, session in records.items() for place in places_edited(turn.text, session)}
        hidden = self._routing.excluded(edited) if self._routing and edited else frozenset()
        texts = {turn: less_excluded(turn.text, session, hidden) for turn, session in records.items()}
        kept = (attrs.evolve(turn, text=texts[turn]) if turn in texts else turn for turn in turns)
        return [turn for turn in kept if turn.text]

    def _sight(self, turn: Turn, session: str, via: str, future: tuple[datetime, datetime] | None) -> Evidence:
        stamp = self._author.as_recorder(via)
        sighting = sight(turn, turn.place or self._zone.here, session, stamp)
        said_at = min(sighting.said_at, stamp["recorded_at"])
        is_live = via == "hook" and turn.origin_id is None
        after = future[0] if future and (is_live or said_at >= future[1]) else None
        return (
            sighting
            if (said_at, after) == (sighting.said_at, None)
            else attrs.evolve(sighting, said_at=said_at, after=after)
        )

    def _future(self) -> tuple[datetime, datetime] | None:
        """Where the log holds a time that is yet to come: that time, and since when it is known to have been there."""
        ledger, now = self._zone.ledger(), self._author.clock()
        if ledger.horizon is None or ledger.horizon < now:
            return None
        beside = (each for each in ledger.events.values() if ledger.horizon in (each.after, each.when.shown))
        return ledger.horizon, min(now - _JUST_NOW, *(min(each.recorded_at, each.when.shown) for each in beside))


def turns_in(messages: Iterable[Mapping[str, object]], session_id: str, provider: str) -> list[Turn]:
    """A chat's messages. Their positions name them, so a conversation that has grown can be given again."""
    turns = []
    for position, message in enumerate(messages, 1):
        role = message.get("role") if isinstance(message, Mapping) else None
        if not isinstance(role, str) or role not in _ROLES:
            raise InvalidInput(f"Message {position} needs a `role`, one of {', '.join(_ROLES)}. Nothing was stored.")
        content = message.get("content") or ""
        if not isinstance(content, str | list | tuple):
            raise InvalidInput(f"The `content` of message {position} is neither text nor a list. Nothing was stored.")
        # Tool results and images come as parts of the user's message, and have no `text`.
        parts = (each.get("text") if isinstance(each, Mapping) else each for each in content)
        text = content if isinstance(content, str) else "\n".join(each for each in parts if isinstance(each, str))
        turns.append(
            Turn(text=text, speaker=_ROLES[role], provider=provider, session_id=session_id, turn_id=str(position))
        )
    return turns


def _as_plain(turn: Turn) -> Turn:
    """Only a host's transcript gives tool records."""
    return attrs.evolve(turn, name=None) if turn.is_tool_record else turn


def _condensed(turn: Turn) -> Turn:
    return attrs.evolve(turn, text=condensed(turn.text, turn.place)) if turn.is_tool_record and turn.place else turn


def _with_fast_clocks_first(turns: list[Turn], now: datetime) -> list[Turn]:
    """A capture from the future was made before the clock was put right, and so before those with a sound time."""
    ahead = [turn for turn in turns if turn.said_at and turn.said_at > now + _JUST_NOW]
    sound = [turn.said_at for turn in turns if turn.said_at and turn.said_at <= now and turn.origin_id is None]
    if not ahead or not sound:
        return turns
    shift = max(turn.said_at for turn in ahead if turn.said_at) - min(sound) + timedelta(seconds=1)
    return [
        attrs.evolve(turn, said_at=turn.said_at - shift) if turn.said_at and turn in ahead else turn for turn in turns
    ]
