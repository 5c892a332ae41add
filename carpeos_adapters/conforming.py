"""The built-in adapters, as `carpeos.conformance` takes them."""

import json
import time
from collections.abc import Sequence
from pathlib import Path

from carpeos.conformance import Adapters
from carpeos.domain.policies import DEFAULT_RULES
from carpeos.domain.turn import Turn
from carpeos_adapters.blobs.addresses import open_remote
from carpeos_adapters.cache import SealedCache
from carpeos_adapters.duckdb_store import DuckDBEventStore
from carpeos_adapters.home import DEFAULT_ZONE, ZoneFolder
from carpeos_adapters.keys import KEY_BYTES, open_keyring
from carpeos_adapters.search.index import HybridIndex
from carpeos_adapters.settings import Settings
from carpeos_adapters.spool import SealedSpool
from carpeos_adapters.spooling import deliver
from carpeos_adapters.vault import NaClVault


def _cache(folder: Path) -> SealedCache:
    return SealedCache(folder / "cache", bytes(KEY_BYTES))


def _spool(folder: Path, turns: Sequence[Turn]) -> SealedSpool:
    home = str(folder)
    for turn in turns:
        envelope = {"received_at": time.time(), "provider": "claude", "zone": DEFAULT_ZONE, "environment": {}}
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": turn.session_id, "prompt": turn.text}
        deliver(home, Settings(home), envelope | {"cwd": home}, json.dumps(payload).encode())
    zone = ZoneFolder(home, DEFAULT_ZONE)
    return SealedSpool(zone, open_keyring(zone))


BUILT_IN = Adapters(
    store=lambda folder: DuckDBEventStore(folder / "events.duckdb"),
    vault=NaClVault,
    cache=_cache,
    index=lambda folder: HybridIndex(_cache(folder)),
    spool=_spool,
    blobs=lambda folder: open_remote(str(folder), None),
    extractor=lambda: DEFAULT_RULES,
)
