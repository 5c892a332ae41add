"""Carries out tombstones. Every step is safe to repeat, so a crash only means that the next read does it again."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from itertools import chain

from carpeos.app.projections import search_index
from carpeos.app.zone import KEPT_PREFIX, Zone
from carpeos.domain.erasure import Erasure
from carpeos.errors import StorageUnavailable
from carpeos.ports import Entry, SearchIndex

_CARRIED_OUT = f"{KEPT_PREFIX}erasures"


class PurgeWaits(StorageUnavailable):
    """The tombstone is stored and reads obey it, but the log could not be rewritten, as on a full disk."""


def without_words(entry: Entry) -> Entry:
    return Entry(entry.event_id, entry.record)


def finish_erasures(zone: Zone, index: SearchIndex, then: Callable[[], None]) -> None:
    """Nearly free when there is nothing to do. `then` is called after each purge, until it has run to its end."""
    if not zone.ledger().tombstones or zone.cache.load(_CARRIED_OUT) == _progress(zone):
        return
    try:
        with zone.store.locked():
            has_purged, progress = _purge(zone, index), _progress(zone)
    except PurgeWaits:
        with suppress(StorageUnavailable):
            then()
        raise
    if has_purged:
        then()
    zone.cache.save(_CARRIED_OUT, progress)


def _unpurged(zone: Zone, after: int = 0) -> set[str]:
    """The events that still have words although a tombstone covers them."""
    ledger = zone.ledger()
    logged = (zone.log.open(entry) for _, entry in zone.log.entries(after) if entry.wrapped_key is not None)
    # What arrived late may be the link between a tombstone and an event that was here before.
    earlier = (event for event in ledger.events.values() if getattr(event, "words", None))
    return {event.id for event in chain(logged, earlier) if ledger.tombstones.covers(event)}


def _purge(zone: Zone, index: SearchIndex) -> bool:
    """A new tombstone is held against the whole log, and the old ones against what has come since."""
    erasures, _, stamp = (zone.cache.load(_CARRIED_OUT) or b"").decode(errors="replace").partition(" ")
    are_carried_out = erasures == _digest_of_erasures(zone)
    checked = zone.log.position_of(stamp) if are_carried_out else None
    doomed = _unpurged(zone, checked or 0)
    if are_carried_out and not doomed:
        return False
    zone.cache.delete(_CARRIED_OUT)
    if doomed:
        try:
            zone.store.rewrite(lambda entry: without_words(entry) if entry.event_id in doomed else entry)
        except StorageUnavailable as error:
            raise PurgeWaits(
                f"The erased words are hidden from every read, but their bytes are still stored. {error}"
                " The next command that can do so deletes them."
            ) from error
    zone.drop_projections()
    search_index.update_memories(zone, index)
    search_index.update_evidence(zone, index)
    zone.save()
    return True


def _progress(zone: Zone) -> bytes:
    return f"{_digest_of_erasures(zone)} {zone.log.head().stamp}".encode()


def _digest_of_erasures(zone: Zone) -> str:
    return hashlib.sha256(" ".join(sorted(each.id for each in zone.ledger().of_type(Erasure))).encode()).hexdigest()
