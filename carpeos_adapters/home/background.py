"""The work that follows the end of a turn, so that no hook and no search has to wait for it."""

import os
from collections.abc import Callable

from carpeos_adapters.briefing import refresh_briefs
from carpeos_adapters.briefing.sessions import forget_old_sessions
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.spool_writer import tickets_in
from carpeos_adapters.storage.lock import Busy, file_lock


def catch_up(folder: ZoneFolder) -> int:
    """Works until no capture waits, and returns the number of rounds: 0 if the zone is gone or another is at it."""
    rounds, seen = 0, None
    # The spool is looked at after the lock is let go, since whoever found it taken has left its capture to us.
    while _exists(folder) and (waiting := tickets_in(folder.spool)) != seen and (waiting or not rounds):
        seen = waiting
        if not _round_unless_taken(folder):
            break
        rounds += 1
    return rounds


def _round_unless_taken(folder: ZoneFolder) -> bool:
    has_lock = False
    try:
        with file_lock(os.path.join(folder.path, "catch-up.lock"), 0):
            has_lock = True
            _round(folder)
    except Busy:
        if has_lock:
            raise
    return has_lock


def _round(folder: ZoneFolder) -> None:
    from carpeos_adapters.wiring import open_zone

    if not _exists(folder):
        return
    opened = open_zone(folder.home, trust_zone=folder.zone, cwd=folder.home, via="hook")
    steps: list[Callable[[], object]] = [
        # First by the rules alone: the next session may start before the encoder has loaded.
        lambda: refresh_briefs(opened),
        opened.memory.form,
        lambda: refresh_briefs(opened),
        # An embedder that the person configured is reached over the network, which only their own commands may use.
        *([] if opened.settings.text("embedder_model") else [opened.memory.update_index]),
        lambda: forget_old_sessions(opened.cache, folder.cache),
        opened.memory.close,
    ]
    for step in steps:
        if _exists(folder):
            step()


def _exists(folder: ZoneFolder) -> bool:
    return os.path.exists(folder.public_key)
