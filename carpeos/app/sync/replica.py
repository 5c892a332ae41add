"""A zone's log as one copy among several."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, Literal

import attrs

from carpeos import codec
from carpeos.app.sync.holdings import turns_by_project
from carpeos.app.sync.journal import JOURNAL, Device, Journal, Problem
from carpeos.app.sync.merge import merge, open_all
from carpeos.app.sync.outbox import survey
from carpeos.app.sync.pull import pull
from carpeos.app.sync.push import push
from carpeos.app.sync.run import Bounds, Run, SyncResult
from carpeos.app.zone import Zone
from carpeos.ports import BlobStore, Entry, Progress, Vault

Mode = Literal["both", "pull", "push", "greet", "repair"]


@attrs.frozen(kw_only=True)
class SyncStatus:
    """As of the last run; working it out uses no network."""

    outbox: int
    packs: int
    packs_holding_erased: int
    devices: tuple[Device, ...]
    problems: tuple[Problem, ...]
    synced_at: datetime | None
    pushed: int
    pulled: int


class Replica:
    """Every device that shares a remote needs a vault with the same newest key. Run one `sync` of a zone at a time."""

    def __init__(self, zone: Zone, new_id: Callable[[str], str], settle: Callable[[], None]) -> None:
        self._zone, self._new_id, self._settle = zone, new_id, settle

    def sync(
        self,
        remote: BlobStore,
        mode: Mode = "both",
        *,
        prefix: str = "",
        device_id: str = "device",
        device_name: str = "",
        bounds: Bounds | None = None,
        progress: Progress = lambda done, total: None,
    ) -> SyncResult:
        """Safe to interrupt and to repeat. Bad objects are in the result; an unreachable remote raises.

        `greet` only makes this device known. `repair` reads every pack again, and deletes those that are damaged.
        """
        journal = Journal() if mode == "repair" else Journal.load(self._zone)
        run = Run(
            zone=self._zone,
            new_id=self._new_id,
            remote=remote,
            prefix=prefix,
            device_id=device_id,
            device_name=device_name,
            bounds=bounds or Bounds(),
            progress=progress,
            journal=journal,
        )
        try:
            if mode == "greet":
                run.put([])
            else:
                self._exchange(run, mode)
        finally:
            journal.save(self._zone)
        return run.result

    def status(self) -> SyncStatus:
        self._settle()
        journal = Journal.load(self._zone)
        outbox = survey(self._zone, journal)
        return SyncStatus(
            outbox=len(outbox.unsent),
            packs=len(journal.packs),
            packs_holding_erased=len(outbox.holding_erased),
            devices=tuple(sorted(journal.devices.values(), key=lambda each: each.seen_at, reverse=True)),
            problems=tuple(journal.problems),
            synced_at=journal.synced_at,
            pushed=journal.pushed,
            pulled=journal.pulled,
        )

    def turns_by_project(self) -> dict[str, int]:
        """What a remote would get."""
        self._settle()
        return turns_by_project(self._zone)

    def forget_remote(self) -> None:
        """For when the remote or the key changes."""
        self._zone.cache.delete(JOURNAL)

    def entries(self) -> Iterator[Entry]:
        """The whole log, sealed, with pending captures taken in and erasures carried out."""
        self._settle()
        return (entry for _, entry in self._zone.log.entries())

    def events(self) -> Iterator[dict[str, Any]]:
        """The whole log in the clear, with every stored field, known to this release or not."""
        return (codec.parse(entry.event_id, *self._zone.log.vault.open(entry)) for entry in self.entries())

    def merge(self, batches: Iterable[Sequence[Entry]], source: Vault) -> int:
        """Adds another copy's entries, which `source` opens, and revives nothing. Returns how many were new."""
        new = sum(merge(self._zone, open_all(self._zone, batch, source)).new for batch in batches)
        self._settle()
        return new

    def _exchange(self, run: Run, mode: Mode) -> None:
        pull(run, only_erasures=mode == "push")
        self._settle()
        if run.before_erasures:
            run.result.erased_memories, run.result.erased_turns = run.before_erasures.erased_since(self._zone)
        # The packs that are still unread may hold erasures, so nothing goes out before them.
        if mode != "pull" and run.result.is_complete:
            push(run)
        if mode == "repair":
            for problem in [each for each in run.result.problems if each.is_damage]:
                run.delete(problem.name)
            run.journal.problems = [each for each in run.result.problems if not each.is_damage]
        run.journal.synced_at = self._zone.clock()
        run.journal.pushed, run.journal.pulled = run.result.pushed, run.result.pulled
