"""What each session has been told. Injected text stays in a session's history, so nothing is worth saying twice."""

import os
import time

from carpeos import quick_json
from carpeos.app.context.brief import Item
from carpeos_adapters.crypto.keys import Keyring, read_keyring
from carpeos_adapters.home.briefs.ready import cache_name
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.storage.cache import SealedCache

_PREFIX = "state-session-"
_KEPT_SECONDS = 30 * 24 * 3600


class Session:
    """Holds ids and a time, and no private text."""

    def __init__(self, cache: SealedCache, keyring: Keyring, session_id: str) -> None:
        self._cache = cache
        self._id = session_id
        self._name = cache_name(_PREFIX, session_id, keyring)
        stored = quick_json.loads(cache.load(self._name) or b"{}")
        self.is_new = not stored
        self._told: set[str] = set(stored.get("told", ()))
        self.began_at: float = stored.get("began_at", 0)
        self.is_owed_brief: bool = stored.get("owed", False)
        self.source: str = stored.get("source", "")
        """Why it last started, in the host's word: `startup`, `resume` or `compact`, say."""

    def begin_afresh(self) -> None:
        """The agent's history is new, cleared or compacted."""
        self._told, self.began_at = set(), time.time()

    def compacted(self) -> None:
        """For a host that reports no start after a compaction: the brief is owed at the next chance."""
        self.source = "compact"
        self.begin_afresh()
        self.record([], owed_brief=True)

    def knows(self, item: Item) -> bool:
        return item.id in self._told or (item.session == self._id and item.said_at >= self.began_at)

    def was_told_any(self, ids: list[str]) -> bool:
        return not self._told.isdisjoint(ids)

    def record(self, ids: list[str], *, owed_brief: bool = False) -> None:
        self._told.update(ids)
        self.is_owed_brief = owed_brief
        state = {"told": sorted(self._told), "began_at": self.began_at, "owed": owed_brief, "source": self.source}
        self._cache.save(self._name, quick_json.dumps(state).encode())


def session_in(folder: ZoneFolder, session_id: str) -> Session:
    keyring = read_keyring(folder)
    return Session(SealedCache(folder.cache, keyring.cache_key), keyring, session_id)


def forget_old_sessions(cache: SealedCache, folder: str) -> None:
    for name in cache.names(_PREFIX):
        if os.path.getmtime(os.path.join(folder, name)) < time.time() - _KEPT_SECONDS:
            cache.delete(name)
