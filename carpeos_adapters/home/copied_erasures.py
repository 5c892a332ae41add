"""A file syncer may swap in a database that lacks an erasure, which then lies only in the conflicted copy."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from carpeos.app.log import Log
from carpeos.app.purge import PurgeWaits
from carpeos.domain.erasure import Erasure
from carpeos.errors import Damaged
from carpeos.memory import Memory
from carpeos.ports import Entry
from carpeos_adapters.home.leftovers import conflicted_copies
from carpeos_adapters.home.zone_storage import ZoneStorage

_SEEN = "copied-erasures"


def obey_copied_erasures(memory: Memory, storage: ZoneStorage) -> None:
    """The rest of a copy waits for `repair`. The copies are read again only when they change, or the log is swapped."""
    if not (copies := conflicted_copies(storage.folder)):
        return
    log = Log(storage.store, storage.vault)
    files = repr([(path, os.path.getsize(path), os.path.getmtime(path)) for path in copies]).encode()
    # A damaged store refuses every read, and `repair` must be able to open it.
    with suppress(Damaged, PurgeWaits):
        stamp, _, seen = (storage.cache.load(_SEEN) or b"").partition(b"\n")
        if seen != files or log.position_of(stamp.decode()) is None:
            if erasures := [entry for path in copies for entry in _erasures_in(path, storage, log)]:
                memory.replica().merge([erasures], storage.vault)
            storage.cache.save(_SEEN, log.head().stamp.encode() + b"\n" + files)


def _erasures_in(path: str, storage: ZoneStorage, log: Log) -> Iterator[Entry]:
    from carpeos_adapters.storage.salvage import scan

    is_wal = ".wal" in os.path.basename(path)
    for entry in scan(Path(path).read_bytes(), storage.keyring.keys, is_wal=is_wal)[0]:
        with suppress(Damaged):
            if isinstance(log.open(entry), Erasure):
                yield entry
