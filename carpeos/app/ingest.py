"""Turns become evidence, once each."""

from collections.abc import Iterable

import attrs

from carpeos.app.batches import batches
from carpeos.app.lookup import record_of
from carpeos.app.zone import Zone
from carpeos.domain.events import Actor
from carpeos.domain.evidence import Evidence, sight
from carpeos.domain.record import Record
from carpeos.domain.turn import Turn
from carpeos.errors import IdempotencyConflict, InvalidInput

_BATCH = 2000
_YEARS = range(1969, 9000)
_SPEAKERS = ("human", "assistant", "tool")


@attrs.define
class Intake:
    """What became of some turns. `turns` and `human_turns` count the new ones."""

    turns: int = 0
    human_turns: int = 0
    duplicates: int = 0
    erased: int = 0
    """Left out because the person has erased them."""
    cut: int = 0
    """Kept only up to the limit on a turn's length."""


@attrs.frozen
class Captured:
    turn: Record
    event_id: str
    replay: bool


def ingest(zone: Zone, turns: Iterable[Turn], via: str) -> Intake:
    intake = Intake()
    sightings = (evidence_of(zone, turn, via) for turn in turns if turn.text.strip())
    for batch in batches(sightings, _BATCH, weight=lambda each: len(each.text)):
        store_new(zone, batch, intake)
    return intake


def capture(zone: Zone, turn: Turn) -> Record:
    sighting = evidence_of(zone, turn, zone.via)
    return record_of(zone, attrs.evolve(sighting, words=None) if _store_one(zone, sighting).erased else sighting)


def capture_once(zone: Zone, turn: Turn, key: str | None) -> Captured:
    """The key is kept as a session of its own, so that another turn under the same key shows."""
    keyed = attrs.evolve(turn, session_id=f"key:{key}") if key else turn
    sighting = evidence_of(zone, keyed, zone.via)
    with zone.store.locked():
        catalog = zone.catalog()
        earlier = list(
            zone.turns(
                catalog.session(sighting.session) if key else catalog.sightings_of(sighting.evidence_id)
            ).values()
        )
        if key and any(each.sighting_id != sighting.sighting_id for each in earlier):
            raise IdempotencyConflict("That idempotency key was used for another request. Send a new key.")
        if not earlier:
            _store_one(zone, sighting)
    stored = earlier[0] if earlier else sighting
    return Captured(record_of(zone, stored), stored.id, replay=bool(earlier))


def _store_one(zone: Zone, sighting: Evidence) -> Intake:
    if not sighting.text:
        raise InvalidInput("The text is empty.")
    store_new(zone, [sighting], intake := Intake())
    return intake


def take_captures(zone: Zone, limit: int | None = None) -> int:
    """Move captures from the spool into the log. Returns how many are left."""
    spool = zone.spool
    if spool is None:
        return 0
    pending = spool.pending()
    for tickets in batches(pending[:limit], 200):
        ingest(zone, (turn for ticket in tickets for turn in spool.open(ticket)), "hook")
        for ticket in tickets:
            spool.discard(ticket)
    return len(pending) - len(pending[:limit])


def evidence_of(zone: Zone, turn: Turn, via: str) -> Evidence:
    if turn.speaker not in _SPEAKERS:
        raise InvalidInput(f"A speaker is one of {', '.join(_SPEAKERS)}.")
    if turn.said_at and turn.said_at.tzinfo is None:
        raise InvalidInput("A turn's time needs a time zone, such as tzinfo=UTC.")
    if turn.said_at and turn.said_at.year not in _YEARS:
        raise InvalidInput(f"A turn's time must lie between the years {_YEARS[0]} and {_YEARS[-1]}.")
    if via == "mcp" and turn.speaker == "human":
        # Whatever comes through MCP was written by the agent, whoever it says spoke.
        turn = attrs.evolve(turn, speaker="assistant")
    place = zone.locate(turn.place) if turn.place else zone.here
    return sight(turn, place, zone.stamp(Actor("agent" if via == "mcp" else "recorder", via)))


def store_new(zone: Zone, sightings: list[Evidence], intake: Intake) -> None:
    with zone.store.locked():
        catalog, tombstones = zone.catalog(), zone.ledger().tombstones
        fresh: list[Evidence] = []
        seen: set[str | None] = set()

        def known(column: str, an_id: str) -> bool:
            return an_id in seen or catalog.holds(column, an_id)

        for each in sightings:
            if tombstones and (tombstones.covers(each) or any(an_id in tombstones for an_id in each.ids_to_erase)):
                intake.erased += 1
                continue
            # A turn that a hook gave is stored again when its transcript adds the id by which forks are known.
            if known("origin", each.origin) if each.origin else known("sighting", each.sighting_id):
                intake.duplicates += 1
                continue
            if known("evidence", each.evidence_id):
                intake.duplicates += 1
            else:
                intake.turns += 1
                intake.human_turns += each.speaker == "human"
                intake.cut += each.cut
            fresh.append(each)
            seen.update((each.origin, each.sighting_id, each.evidence_id))
        zone.commit(fresh)
