"""`repair`: makes a new database from all that can be read of the old one, its conflicted copies and the snapshots."""

import os
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

import attrs

from carpeos.app.log import Log
from carpeos.app.projections.ledger import LedgerSnapshot
from carpeos.app.purge import without_words
from carpeos.domain.events import Spoken, UnknownEvent
from carpeos.domain.ledger import Ledger
from carpeos.errors import Damaged, KeyUnavailable
from carpeos.ports import Entry
from carpeos_adapters.crypto.keys import key_id
from carpeos_adapters.crypto.vault import key_id_in
from carpeos_adapters.home.leftovers import conflicted_copies, files_in
from carpeos_adapters.home.zone_storage import ZoneStorage
from carpeos_adapters.storage.duckdb_file import open_database
from carpeos_adapters.storage.files import make_private_folder, remove, sync_folder
from carpeos_adapters.storage.head_note import last_noted, noted_head
from carpeos_adapters.storage.salvage import scan
from carpeos_adapters.wiring import whole_zone

_PAGE = 500


@attrs.frozen(kw_only=True)
class Repaired:
    recovered: int
    """How many events the log holds now."""
    lost: int = 0
    """How many more it is known to have held."""
    was_sound: bool = False
    merged: tuple[str, ...] = ()
    """The conflicted copies."""
    kept_aside: tuple[str, ...] = ()


def repair(storage: ZoneStorage) -> Repaired:
    """Safe to kill and to repeat: until all is done the old files lie in `repairing`, for the next run to read."""
    folder, store = storage.folder, storage.store
    with store.locked():
        copies, unfinished = conflicted_copies(folder), files_in(folder.repairing)
        own = [path for path in (folder.database, f"{folder.database}.wal") if os.path.exists(path)]
        if not copies and not unfinished and _is_sound(storage):
            return Repaired(recovered=store.head().position, was_sound=True)
        store.release()
        rescue = _Rescue(storage)
        for path in filter(os.path.exists, (*own, *unfinished, *copies)):
            rescue.read_file(path)
        rescue.read_snapshots()
        entries, prefix = rescue.entries(), time.strftime("%Y%m%dT%H%M%SZ-", time.gmtime()) + os.urandom(2).hex()
        erased_in = rescue.sources_of_erased_words
        moved = {path: path for path in unfinished}

        def move_aside(path: str) -> None:
            moved[path] = _move(path, folder.repairing, f"{prefix}-{os.path.basename(path)}")

        store.replace(entries, move_aside)
        for path in copies:
            move_aside(path)
    with whole_zone(storage) as memory:
        # What was lost here may still be on the remote, in packs that count as read.
        memory.replica().forget_remote()
        # Carries out the tombstones, before the old files are among those that an erasure deletes.
        memory.replica().merge((), storage.vault)
    kept = []
    with store.locked():
        for source, path in moved.items():
            if source in erased_in:
                remove(path)
            elif os.path.exists(path):
                kept.append(_move(path, folder.damaged, os.path.basename(path)))
        shutil.rmtree(folder.repairing, ignore_errors=True)
    return Repaired(recovered=len(entries), lost=rescue.lost, merged=tuple(copies), kept_aside=tuple(kept))


def _is_sound(storage: ZoneStorage) -> bool:
    # After a crash, opening the file would drop a damaged end of its write-ahead log unseen.
    if os.path.exists(f"{storage.folder.database}.wal") and not noted_head(storage.folder.database):
        return False
    try:
        Log(storage.store, storage.vault).check()
    except Damaged:
        return False
    return True


def _move(path: str, folder: str, name: str) -> str:
    make_private_folder(folder)
    os.rename(path, target := os.path.join(folder, name))
    sync_folder(folder)
    return target


@attrs.define
class _Found:
    entry: Entry
    recorded_at: datetime
    is_whole: bool
    """False when it has no words and may have had some."""
    worded_in: tuple[str, ...] = ()


class _Rescue:
    """Gathers the best copy of each event."""

    def __init__(self, storage: ZoneStorage) -> None:
        self._storage, self._log = storage, Log(storage.store, storage.vault)
        self._key_ids = set(map(key_id, storage.keyring.keys))
        self._found: dict[str, _Found] = {}
        self._ledger = Ledger()
        self._seen: set[str] = set()
        self._most = _position_in(last_noted(storage.folder.database))
        self.sources_of_erased_words: set[str] = set()
        self.lost = 0

    def read_file(self, path: str) -> None:
        listed = list(self._listed(path))
        known = [entry for entry in listed if self._add(entry, path, is_whole=True)]
        data = Path(path).read_bytes()
        scanned, ids = scan(data, self._storage.keyring.keys, is_wal=".wal" in os.path.basename(path), known=known)
        # One strange key id is damage. The same one again and again is a key that is missing.
        strange = Counter(key_id_in(each.record) for each in listed if key_id_in(each.record) not in self._key_ids)
        if max(strange.values(), default=0) > 1:
            raise KeyUnavailable(
                f"{path} was sealed with a key that this zone does not have. Put that key back with `carpeos keys"
                " recover` or `sync join`, or move the file away. Nothing was changed."
            )
        self._seen |= ids
        for entry in scanned:
            self._add(entry, path, is_whole=entry.value is not None)

    def read_snapshots(self) -> None:
        """A ledger has every memory, correction and tombstone up to its stamp, though no turn."""
        cache = self._storage.cache
        for name in cache.names("reach-"):
            self._most = max(self._most, _position_in((cache.load(name) or b"").decode().partition("\n")[2]))
        for name in cache.names("ledger-"):
            stamp, _, data = (cache.load(name) or b"").partition(b"\n")
            self._most = max(self._most, _position_in(stamp.decode()))
            for event in LedgerSnapshot.load(data).events.values() if data else ():
                found = self._found.get(event.id)
                if not (found and found.is_whole) and not isinstance(event, UnknownEvent):
                    self._add(self._log.seal(event), "", is_whole=True)

    def entries(self) -> list[Entry]:
        """Oldest first, without erased words. Words that are merely lost take their event with them.

        Left in the log, such an event would read as erased, and neither a backup nor the remote could mend it.
        """
        entries, tombstones = [], self._ledger.tombstones
        for found in sorted(self._found.values(), key=lambda each: each.recorded_at):
            event = self._log.open(found.entry)
            if found.entry.value and tombstones.covers(event):
                self.sources_of_erased_words.update(found.worded_in)
                entries.append(without_words(found.entry))
            elif found.is_whole or not isinstance(event, Spoken) or tombstones.covers(event):
                entries.append(found.entry)
        self.lost = max(0, max(self._most, len(self._seen)) - len(entries))
        return entries

    def _listed(self, path: str) -> Iterator[Entry]:
        """What DuckDB reads."""
        with suppress(Damaged), closing(open_database(path)) as database:
            database.attach(read_only=True)
            last = database.head().position
            self._most = max(self._most, last)
            for first in range(1, last + 1, _PAGE):
                with suppress(Damaged):
                    yield from (entry for _, entry in database.between(first, first + _PAGE - 1))

    def _add(self, entry: Entry, source: str, *, is_whole: bool) -> bool:
        """Returns whether it opens."""
        found = self._found.get(entry.event_id)
        if not (found and found.entry == entry):
            try:
                event = self._log.open(entry)
            except Damaged:
                return False
            if found is None:
                found = self._found[entry.event_id] = _Found(entry, event.recorded_at, is_whole)
            elif is_whole and (not found.is_whole or entry.value is None):
                # Of two whole copies, the one without words has had them erased.
                found.entry = entry
            self._ledger.apply(event)
        found.is_whole |= is_whole
        if entry.value:
            found.worded_in += (source,)
        return True


def _position_in(stamp: str) -> int:
    position = "".join(stamp.split(":")[1:2])
    return int(position) if position.isdecimal() else 0
