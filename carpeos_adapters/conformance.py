"""The built-in adapters, as `carpeos.conformance` takes them."""

import json
import time
from collections.abc import Sequence
from pathlib import Path

from carpeos.conformance import Adapters
from carpeos.domain.policies.pair_rules import PairRules
from carpeos.domain.policies.rule_sets import DEFAULT_RULES
from carpeos.domain.turn import Turn
from carpeos_adapters.crypto.keys import KEY_BYTES, open_keyring
from carpeos_adapters.crypto.vault import NaClVault
from carpeos_adapters.home.layout import DEFAULT_ZONE, ZoneFolder
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.home.spool import SealedSpool
from carpeos_adapters.home.spool_writer import deliver
from carpeos_adapters.remotes.addresses import open_remote
from carpeos_adapters.search.index import HybridIndex
from carpeos_adapters.storage.cache import SealedCache
from carpeos_adapters.storage.duckdb_store import DuckDBEventStore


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
    judge=PairRules,
)
