"""Carries out tombstones. Every step is safe to repeat, so a crash only means that the next read does it again."""

import hashlib

from carpeos.app import indexing
from carpeos.app.zone import KEPT_PREFIX, Zone
from carpeos.domain.erasure import Erasure
from carpeos.ports import Entry

_CARRIED_OUT = f"{KEPT_PREFIX}erasures"


def without_words(entry: Entry) -> Entry:
    return Entry(entry.event_id, entry.record)


def finish_erasures(zone: Zone) -> None:
    """Nearly free when every tombstone has been carried out."""
    if not zone.ledger().tombstones or zone.cache.load(_CARRIED_OUT) == _erasures(zone):
        return
    with zone.store.locked():
        erasures = _erasures(zone)
        if doomed := unpurged(zone):
            zone.store.rewrite(lambda entry: without_words(entry) if entry.event_id in doomed else entry)
        zone.drop_projections()
        indexing.update_memories(zone)
        indexing.update_evidence(zone)
        zone.save()
    zone.after_erasure()
    zone.cache.save(_CARRIED_OUT, erasures)


def unpurged(zone: Zone) -> set[str]:
    """The events that still have words although a tombstone covers them."""
    tombstones = zone.ledger().tombstones
    worded = (entry for _, entry in zone.log.entries() if entry.wrapped_key is not None)
    return {entry.event_id for entry in worded if tombstones.covers(zone.log.open(entry))}


def _erasures(zone: Zone) -> bytes:
    return hashlib.sha256(" ".join(sorted(each.id for each in zone.ledger().of_type(Erasure))).encode()).digest()
