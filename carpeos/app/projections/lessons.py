"""Each session's lessons, kept in the cache. Only the sessions that have grown since are read again."""

import json
from weakref import WeakKeyDictionary

from carpeos.app.zone import Zone
from carpeos.codec import converter
from carpeos.domain.lesson import Lesson, newest_first

# A release that finds or words lessons otherwise takes the next number, and so derives them all again.
_NAME = "lessons-3"
_known: WeakKeyDictionary[Zone, tuple[str, list[Lesson]]] = WeakKeyDictionary()


def current_lessons(zone: Zone) -> list[Lesson]:
    """Of every project, the newest first."""
    if zone not in _known or _known[zone][0] != zone.log.head().stamp:
        with zone.store.locked():
            found = [each for lessons in _by_session(zone).values() for each in lessons]
            _known[zone] = zone.log.head().stamp, newest_first(converter.structure(found, list[Lesson]))
    return _known[zone][1]


def _by_session(zone: Zone) -> dict[str, list[object]]:
    stamp, erasures = zone.log.head().stamp, zone.ledger().erasures
    saved = json.loads(zone.cache.load(_NAME) or b"{}")
    # An erasure holds at once, even while the log cannot be rewritten.
    position = zone.log.position_of(saved["stamp"]) if saved.get("erasures") == erasures else None
    sessions: dict[str, list[object]] = saved["sessions"] if position is not None else {}
    if position is not None and saved["stamp"] == stamp:
        return sessions
    # Most commands find the lessons up to date, and need not compile these.
    from carpeos.domain.policies.fixes import WINDOW, Step
    from carpeos.domain.policies.lesson_wording import lessons_in

    for positions in zone.catalog().work_since(position or 0):
        first_new = next((n for n, at in enumerate(positions) if at > (position or 0)), 0)
        turns = zone.turns(positions[max(0, first_new - WINDOW - 1) :])
        if any(Step(turn).failed for turn in turns.values()):
            turns = zone.turns([at for at in positions if at not in turns]) | turns
            kept = [turns[at] for at in positions if at in turns and turns[at].words]
            sessions[kept[0].session or ""] = converter.unstructure(list(lessons_in(kept)), list[Lesson])
    zone.cache.save(_NAME, json.dumps({"stamp": stamp, "erasures": erasures, "sessions": sessions}).encode())
    return sessions
