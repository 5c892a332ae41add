"""One zone's files, opened."""

import attrs

from carpeos_adapters.crypto.keys import Keyring, open_keyring
from carpeos_adapters.crypto.vault import NaClVault
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.spool import SealedSpool
from carpeos_adapters.storage.cache import SealedCache
from carpeos_adapters.storage.duckdb_store import DuckDBEventStore


@attrs.frozen(kw_only=True)
class ZoneStorage:
    folder: ZoneFolder
    keyring: Keyring
    store: DuckDBEventStore
    vault: NaClVault
    cache: SealedCache
    spool: SealedSpool


def open_storage(folder: ZoneFolder, *, lock_timeout: float = 120, postpones_checkpoints: bool = False) -> ZoneStorage:
    """The first use makes the zone."""
    keyring = open_keyring(folder)
    return ZoneStorage(
        folder=folder,
        keyring=keyring,
        store=DuckDBEventStore(folder.database, lock_timeout=lock_timeout, postpones_checkpoints=postpones_checkpoints),
        vault=NaClVault(*keyring.keys, reload=lambda: open_keyring(folder).keys),
        cache=SealedCache(folder.cache, keyring.cache_key),
        spool=SealedSpool(folder, keyring),
    )
