"""The work that follows the end of a turn, so that no hook and no search has to wait for it."""

import os
from contextlib import AbstractContextManager, nullcontext, suppress

from carpeos.errors import StorageUnavailable
from carpeos_adapters.home import deferral
from carpeos_adapters.home.briefs.sessions import forget_old_sessions
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.home.spool_writer import tickets_in
from carpeos_adapters.storage.lock import Busy, file_lock

_INDEXED = "indexed-at"


def catch_up(folder: ZoneFolder, *, mid_session: bool = False, unless_fruitless: bool = False) -> int:
    """Works until no capture waits, and returns the number of rounds: 0 if the zone is gone or another is at it.

    In mid-session the search index and the database's checkpoint wait until enough has gathered. A search brings the
    index up to date by itself.
    """
    if unless_fruitless:
        from carpeos_adapters.home.screening import defer_if_fruitless

        if defer_if_fruitless(folder):
            return 0
    rounds, seen = 0, None
    # The spool is looked at after the lock is let go, since whoever found it taken has left its capture to us.
    while _exists(folder) and (waiting := tickets_in(folder.spool)) != seen and (waiting or not rounds):
        seen = waiting
        if not _round_unless_taken(folder, mid_session):
            break
        rounds += 1
    return rounds


def _round_unless_taken(folder: ZoneFolder, mid_session: bool) -> bool:
    has_lock = False
    try:
        with file_lock(os.path.join(folder.path, "catch-up.lock"), 0):
            has_lock = True
            _round(folder, mid_session)
    except Busy:
        if has_lock:
            raise
    return has_lock


def _round(folder: ZoneFolder, mid_session: bool) -> None:
    from carpeos.app.projections.search_index import GATHERED
    from carpeos_adapters.home.importer.stored import disown_once
    from carpeos_adapters.home.zone_storage import open_storage
    from carpeos_adapters.storage.regex_cache import regexes_kept_in
    from carpeos_adapters.wiring import whole_zone

    def while_it_exists(_: str) -> AbstractContextManager[None]:
        if not _exists(folder):
            raise _Gone
        return nullcontext()

    if not _exists(folder):
        return
    with suppress(_Gone):
        storage = open_storage(folder, postpones_checkpoints=True)
        with deferral.TakeOver(folder), regexes_kept_in(storage.cache):
            memory, head = whole_zone(storage), None
            disown_once(storage, memory)
            # A turn that comes in behind the extractor's back gets another pass.
            while head != (head := storage.store.head()):
                memory.catch_up(index=False, stage=while_it_exists)
        indexed_at = int(storage.cache.load(_INDEXED) or 0)
        can_wait = mid_session and indexed_at > 0 and 0 <= head.position - indexed_at < GATHERED
        # An embedder that the person configured is reached over the network, which only their own commands may use.
        if not can_wait and _exists(folder) and not Settings(folder.home).text("embedder_model"):
            memory.advance_index()
            storage.cache.save(_INDEXED, b"%d" % head.position)
        if not mid_session and _exists(folder):
            # On a full disk, all stays safe in the write-ahead log.
            with suppress(StorageUnavailable):
                storage.store.checkpoint()
        forget_old_sessions(storage.cache, folder.cache)


class _Gone(Exception):
    """The zone was deleted meanwhile, and must not be made again."""


def _exists(folder: ZoneFolder) -> bool:
    return os.path.exists(folder.public_key)
