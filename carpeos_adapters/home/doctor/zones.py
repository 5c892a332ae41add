"""Checks of one zone: its key, its store, its backlog, and what default search lets through."""

import os
import shlex
from collections.abc import Iterator

from carpeos.app.log import Log
from carpeos.app.statistics import Statistics
from carpeos.domain.record import IN_FORCE, local_time
from carpeos.memory import Memory
from carpeos_adapters.crypto.keys import is_new, keychain_account, open_keyring
from carpeos_adapters.home.deferral import is_routine
from carpeos_adapters.home.doctor.check import Check, guarded
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.leftovers import awaiting_repair, kept_aside
from carpeos_adapters.home.spool_writer import tickets_in
from carpeos_adapters.home.sync.run import ZoneSync
from carpeos_adapters.home.zone_storage import open_storage
from carpeos_adapters.hosts.setup.launcher import Launcher
from carpeos_adapters.hosts.setup.timer import Timer
from carpeos_adapters.wiring import whole_zone

_LOCK_SECONDS = 10
_PROBE_CHARACTERS = 200


class ZoneDoctor:
    def __init__(self, folder: ZoneFolder, launcher: Launcher, *, can_open: bool) -> None:
        """Without `can_open`, as when the settings are broken, the store is not looked at."""
        self._folder = folder
        self._launcher = launcher
        self._can_open = can_open

    def checks(self) -> Iterator[Check]:
        key = list(guarded("key", self._key, self._typed("keys", "recover")))
        yield from key
        if self._can_open and key[-1].status != "failure":
            yield from guarded("store", self._contents, self._typed("repair"))
        yield from guarded("old databases", self._old_databases)
        yield from guarded("captures", self._captures)

    def _key(self) -> Iterator[Check]:
        if is_new(self._folder):
            self._can_open = False
            yield Check("key", "warning", f"{self._folder.path} is empty.", self._typed("init"))
            return
        open_keyring(self._folder)
        if os.name == "posix" and os.stat(self._folder.key).st_mode & 0o077:
            yield Check("key", "warning", "Others may read the key.", shlex.join(["chmod", "600", self._folder.key]))
        elif keychain_account(self._folder):
            yield Check("key", "ok", "Locked by the OS keychain.")
        else:
            message = "In a plain file beside the data, so a copy of the home can be read in full."
            yield Check("key", "ok", f"{message} `carpeos keys use keychain` locks it, where there is a keychain.")

    def _contents(self) -> Iterator[Check]:
        storage = open_storage(self._folder, lock_timeout=_LOCK_SECONDS)
        # The figures may all come from snapshots.
        with storage.store.locked():
            Log(storage.store, storage.vault).check()
        memory = whole_zone(storage)
        figures = memory.statistics()
        yield self._store(figures)
        yield self._formation(figures)
        yield self._default_search(memory)
        yield from guarded(
            "sync", lambda: self._sync(ZoneSync(storage, memory.replica())), self._typed("sync", "status")
        )

    def _old_databases(self) -> Iterator[Check]:
        if waiting := awaiting_repair(self._folder):
            message = "A file syncer's conflicted copy, or a repair that was cut short, may hold what the store lacks:"
            yield Check("old databases", "warning", "\n".join([message, *waiting]), self._typed("repair"))
        elif kept_aside(self._folder):
            yield Check("old databases", "ok", f"Kept in {self._folder.damaged} until the next erasure.")

    def _store(self, figures: Statistics) -> Check:
        in_force = sum(figures.statuses.get(status, 0) for status in IN_FORCE)
        details = {"events": figures.events, "turns": figures.turns, "in_force": in_force, "statuses": figures.statuses}
        if not figures.events:
            return Check("store", "warning", "The store is empty.", self._launcher.typed("import"), details)
        counts = ", ".join(f"{count:,} {status}" for status, count in sorted(figures.statuses.items())) or "none yet"
        latest = f", the latest at {local_time(figures.last_said_at)}" if figures.last_said_at else ""
        return Check("store", "ok", f"Turns: {figures.turns:,}{latest}. Memories: {counts}.", None, details)

    def _formation(self, figures: Statistics) -> Check:
        details = {"policy_version": figures.policy, "counts": figures.dispositions, "pending": figures.pending_turns}
        outcomes = [
            f"{policy}: {each['promote']:,} promoted, {each['hold']:,} held, {each['reject']:,} rejected."
            for policy, each in figures.dispositions.items()
        ]
        message = " ".join([f"The policy is {figures.policy}.", *outcomes])
        if figures.pending_turns:
            message += f" Turns not read yet: {figures.pending_turns:,}."
            return Check("formation", "warning", message, self._typed("agentic", "run", "--materialize"), details)
        return Check("formation", "ok", message, None, details)

    def _default_search(self, memory: Memory) -> Check:
        """Searches for the very words of something that must stay hidden."""
        hidden = memory.list(status=("held", "outdated", "retracted", "draft"), all_projects=True, limit=1)
        hits = memory.search(hidden[0].statement[:_PROBE_CHARACTERS], all_projects=True) if hidden else []
        if leaked := {hit.status for hit in hits} - IN_FORCE:
            message = f"Default search returns what is {', '.join(sorted(leaked))}."
            return Check("default search", "failure", message, self._typed("retrieval", "rebuild"))
        proof = f"a search for what is {hidden[0].status} does not return it" if hidden else "there is nothing else yet"
        return Check("default search", "ok", f"Promoted only: {proof}.")

    def _sync(self, sync: ZoneSync) -> Iterator[Check]:
        if found := sync.status():
            when = f"Last synced at {local_time(found.synced_at)}." if found.synced_at else "Never synced."
            if found.problems:
                yield Check("sync", "warning", f"{when} Some objects could not be read.", self._typed("sync", "status"))
            elif found.outbox and not Timer(self._folder.home).status().active:
                message = f"{when} The outbox holds {found.outbox:,} events, and no timer runs to push them."
                yield Check("sync", "warning", message, self._launcher.typed("agentic", "timer", "install"))
            else:
                yield Check("sync", "ok", f"{when} Events to push: {found.outbox:,}.")

    def _captures(self) -> Iterator[Check]:
        pending = len(tickets_in(self._folder.spool)) + len(tickets_in(self._folder.unrouted))
        failed = len(tickets_in(self._folder.set_aside))
        details = {"pending": pending, "failed": failed}
        if failed:
            message = (
                f"Captures that could not be read: {failed:,}. The hosts' history has their turns; "
                f"import it, then delete {self._folder.set_aside}."
            )
            yield Check("captures", "warning", message, self._launcher.typed("import"), details)
        elif pending and pending == sum(map(is_routine, tickets_in(self._folder.spool))):
            yield Check("captures", "ok", f"Routine captures that wait for a few more: {pending:,}.", None, details)
        elif pending:
            message = f"Captures that wait, sealed, to be taken in: {pending:,}."
            yield Check("captures", "warning", message, self._typed("catch-up"), details)
        else:
            yield Check("captures", "ok", "None pending, none failed.", None, details)

    def _typed(self, *words: str) -> str:
        return self._launcher.typed(*words, "--trust-zone", self._folder.zone)
