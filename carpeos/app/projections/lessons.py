"""Each session's lessons, kept in the cache. Only the sessions that have grown since are read again."""

import json
import zlib
from collections.abc import Collection
from weakref import WeakKeyDictionary

from carpeos.app.zone import Zone
from carpeos.codec import converter
from carpeos.domain.lesson import Lesson, newest_first
from carpeos.domain.project import place_key
from carpeos.domain.turn import Place

# A release that finds or words lessons otherwise takes the next number, and so derives them all again.
_NAME = "lessons-4"
_REACH = f"{_NAME}-reach"

_Sessions = dict[str, tuple[list[str], str]]
"""For each, the keys of the places of its failures, and its lessons as JSON, which other projects leave unparsed."""
_known: WeakKeyDictionary[Zone, tuple[str, _Sessions, dict[str, list[Lesson]]]] = WeakKeyDictionary()


def current_lessons(zone: Zone, places: Collection[Place]) -> list[Lesson]:
    """Those of the sessions that met an error in one of the places, the newest first."""
    if zone not in _known or _known[zone][0] != zone.log.head().stamp:
        with zone.store.locked():
            _known[zone] = zone.log.head().stamp, _by_session(zone), {}
    (_, sessions, parsed), wanted = _known[zone], set(map(place_key, places))
    chosen = [session for session, (keys, _) in sessions.items() if not wanted.isdisjoint(keys)]
    for session in set(chosen) - parsed.keys():
        parsed[session] = converter.structure(json.loads(sessions[session][1]), list[Lesson])
    return newest_first(lesson for session in chosen for lesson in parsed[session])


def _by_session(zone: Zone) -> _Sessions:
    """Most turns bring no lesson, so how far they reach is an entry of its own."""
    head, erasures, content = zone.log.head(), zone.ledger().erasures, zone.cache.load(_NAME) or b"{}"
    stamp, *basis = json.loads(zone.cache.load(_REACH) or b"[null]")
    # An erasure holds at once, even while the log cannot be rewritten.
    position = zone.log.position_of(stamp) if basis == [erasures, zlib.crc32(content)] else None
    sessions: _Sessions = json.loads(content) if position is not None else {}
    if position != head.position:
        if (found := _found_since(zone, position or 0)) or position is None:
            sessions |= found
            zone.cache.save(_NAME, content := json.dumps(sessions).encode())
        zone.cache.save(_REACH, json.dumps([head.stamp, erasures, zlib.crc32(content)]).encode())
    return sessions


def _found_since(zone: Zone, position: int) -> _Sessions:
    # Most commands find the lessons up to date, and need not compile these.
    from carpeos.domain.policies.fixes import WINDOW, Step
    from carpeos.domain.policies.lesson_wording import lessons_in

    found: _Sessions = {}
    for positions in zone.catalog().work_since(position):
        first_new = next((n for n, at in enumerate(positions) if at > position), 0)
        turns = zone.turns(positions[max(0, first_new - WINDOW - 1) :])
        if any(Step(turn).failed for turn in turns.values()):
            turns = zone.turns([at for at in positions if at not in turns]) | turns
            kept = [turns[at] for at in positions if at in turns and turns[at].words]
            lessons = list(lessons_in(kept))
            keys = sorted({place_key(each.places[0]) for each in lessons})
            found[kept[0].session or ""] = keys, json.dumps(converter.unstructure(lessons, list[Lesson]))
    return found
