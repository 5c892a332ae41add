"""Carries out tombstones. Every step is safe to repeat, so a crash only means that the next read does it again."""

import hashlib
from collections.abc import Callable, Iterable
from weakref import WeakSet

from carpeos.app import indexing
from carpeos.app.follower import position_in, stamp_of
from carpeos.app.zone import KEPT_PREFIX, Zone
from carpeos.domain.claim import Claim
from carpeos.domain.erasure import Erasure
from carpeos.domain.events import Event
from carpeos.domain.ledger import Ledger
from carpeos.domain.observation import Observation
from carpeos.ports import Entry

_CARRIED_OUT = f"{KEPT_PREFIX}erasures"
_under_way: WeakSet[Zone] = WeakSet()


def without_words(entry: Entry) -> Entry:
    return Entry(entry.event_id, entry.record)


def finish_erasures(zone: Zone) -> bool:
    """Nearly free when there is nothing to do. False when called from within `after_erasure`, which reads memory."""
    if zone in _under_way:
        return False
    if not zone.ledger().tombstones or zone.cache.load(_CARRIED_OUT) == _progress(zone):
        return True
    _under_way.add(zone)
    try:
        with zone.store.locked():
            has_purged, progress = _purge(zone), _progress(zone)
        if has_purged:
            zone.after_erasure()
        zone.cache.save(_CARRIED_OUT, progress)
    finally:
        _under_way.discard(zone)
    return True


def erased_in(ledger: Ledger) -> Callable[[Event], bool]:
    """Tells what a tombstone covers, and what rests on that: a device that was offline may have built on it."""
    covers = ledger.tombstones.covers
    if not ledger.tombstones:
        return covers
    stated: list[Observation | Claim] = [*ledger.of_type(Observation), *ledger.of_type(Claim)]
    gone = {each.about[0] for each in stated if each.words is None or covers(each)}
    gone |= derived_from(ledger, gone)
    return lambda event: covers(event) or not gone.isdisjoint(event.about)


def derived_from(ledger: Ledger, ids: Iterable[str]) -> set[str]:
    """The observations formed from these turns, and the claims that rest on any of them."""
    derived, newest = set[str](), set(ids)
    while newest:
        events = [each for each in ledger.about(newest, Event) if isinstance(each, Observation | Claim)]
        newest = {event.about[0] for event in events} - derived
        derived |= newest
    return derived


def unpurged(zone: Zone, after: int = 0) -> set[str]:
    """The events that still have words although they are erased."""
    is_erased = erased_in(zone.ledger())
    worded = (entry for _, entry in zone.log.entries(after) if entry.wrapped_key is not None)
    late = {entry.event_id for entry in worded if is_erased(zone.log.open(entry))}
    # What arrived late may be the link between a tombstone and an event that was here before.
    return late | {
        each.id for each in zone.ledger().events.values() if getattr(each, "words", None) and is_erased(each)
    }


def _purge(zone: Zone) -> bool:
    """A new tombstone is held against the whole log, and the old ones against what has come since."""
    erasures, _, stamp = (zone.cache.load(_CARRIED_OUT) or b"").decode(errors="replace").partition(" ")
    are_carried_out = erasures == _digest_of_erasures(zone)
    checked = position_in(zone.store.head(), stamp) if are_carried_out else None
    doomed = unpurged(zone, checked or 0)
    if are_carried_out and not doomed:
        return False
    zone.cache.delete(_CARRIED_OUT)
    if doomed:
        zone.store.rewrite(lambda entry: without_words(entry) if entry.event_id in doomed else entry)
    zone.drop_projections()
    indexing.update_memories(zone)
    indexing.update_evidence(zone)
    zone.save()
    return True


def _progress(zone: Zone) -> bytes:
    return f"{_digest_of_erasures(zone)} {stamp_of(zone.store.head())}".encode()


def _digest_of_erasures(zone: Zone) -> str:
    return hashlib.sha256(" ".join(sorted(each.id for each in zone.ledger().of_type(Erasure))).encode()).hexdigest()
