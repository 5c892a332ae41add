"""Entries from another device or a backup enter the log, without any words that a person has erased."""

from collections.abc import Sequence

import attrs

from carpeos.app.log import Log
from carpeos.app.purge import without_words
from carpeos.app.sync.packs import is_current
from carpeos.app.zone import Zone
from carpeos.domain.erasure import Erasure
from carpeos.domain.events import Event
from carpeos.domain.ledger import Ledger
from carpeos.ports import Entry, Vault

Opened = tuple[Entry, Event]


@attrs.frozen
class Merged:
    new: int
    held_erased_words: bool


def open_all(zone: Zone, entries: Sequence[Entry], source: Vault) -> list[Opened]:
    """Each entry under this zone's newest key, with its event. `source` holds the keys that they came under."""
    log = Log(zone.store, source)
    return [(under_current_key(zone.log.vault, entry, source), log.open(entry)) for entry in entries]


def under_current_key(vault: Vault, entry: Entry, source: Vault | None = None) -> Entry:
    return entry if is_current(vault, entry) else vault.seal(entry.event_id, *(source or vault).open(entry))


def merge(zone: Zone, opened: Sequence[Opened]) -> Merged:
    """Tombstones among the entries are only recorded: catching up carries them out on the rest of the log."""
    with zone.store.locked():
        # Once level with the log, the catalog takes the events as they are appended and need not read them back.
        zone.catalog()
        erased = _erased_among(opened, zone.ledger())
        kept = [_stripped(zone, entry) if entry.event_id in erased else (entry, event) for entry, event in opened]
        kept.sort(key=lambda each: each[1].recorded_at)
        new = zone.append([entry for entry, _ in kept], [event for _, event in kept]) if kept else 0
    return Merged(new, bool(erased))


def _erased_among(opened: Sequence[Opened], ledger: Ledger) -> set[str]:
    # The entries may bring tombstones of their own, and rest on each other.
    together = Ledger([*ledger.of_type(Erasure), *(event for _, event in opened)]).tombstones
    worded = [event for entry, event in opened if entry.wrapped_key] if together else []
    return {event.id for event in worded if together.covers(event) or ledger.tombstones.covers(event)}


def _stripped(zone: Zone, entry: Entry) -> Opened:
    return without_words(entry), zone.log.open(without_words(entry))
