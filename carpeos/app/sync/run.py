"""One run of sync: what it works with, how far it may go, and what it did."""

import time
from collections.abc import Callable, Sequence

import attrs

from carpeos.app.sync.holdings import Holdings
from carpeos.app.sync.journal import Contents, Device, Journal, Problem
from carpeos.app.sync.packs import is_pack_name, write_pack
from carpeos.app.zone import Zone
from carpeos.ports import BlobStore, Entry, Progress


@attrs.frozen(kw_only=True)
class Bounds:
    """A run that meets a bound stops at the end of a pack, and the next run goes on from there."""

    seconds: float | None = None
    events_pushed: int | None = None
    events_pulled: int | None = None
    packs_pulled: int | None = None


@attrs.define(kw_only=True)
class SyncResult:
    pushed: int = 0
    pulled: int = 0
    replaced: int = 0
    """Packs that were written anew, to leave out erased words or to merge small ones."""
    erased_memories: int = 0
    erased_turns: int = 0
    """What this device held, and lost to erasures that were made on another."""
    is_complete: bool = True
    """False when a bound was met."""
    problems: list[Problem] = attrs.Factory(list)

    def add(self, other: "SyncResult") -> None:
        self.pushed += other.pushed
        self.pulled += other.pulled
        self.replaced += other.replaced
        self.erased_memories += other.erased_memories
        self.erased_turns += other.erased_turns
        self.is_complete &= other.is_complete
        self.problems += other.problems


@attrs.define(kw_only=True)
class Run:
    zone: Zone
    new_id: Callable[[str], str]
    remote: BlobStore
    prefix: str
    device_id: str
    device_name: str
    bounds: Bounds
    progress: Progress
    journal: Journal
    result: SyncResult = attrs.Factory(SyncResult)
    before_erasures: Holdings | None = None
    """Taken when the first new erasure arrives, since most runs bring none."""
    _strays: list[str] = attrs.field(init=False, factory=list)
    _started: float = attrs.field(init=False, factory=time.monotonic)

    @property
    def is_out_of_time(self) -> bool:
        return self.bounds.seconds is not None and time.monotonic() - self._started >= self.bounds.seconds

    def list_packs(self) -> set[str]:
        names = {name.removeprefix(self.prefix) for name in self.remote.names(self.prefix)}
        self._strays = [name for name in names if not is_pack_name(name)]
        return names.difference(self._strays)

    def put(self, entries: Sequence[Entry]) -> None:
        now = self.zone.clock()
        devices = self.journal.devices | {self.device_id: Device(self.device_id, self.device_name, now)}
        pack, data = write_pack(self.zone.log.vault, self.new_id("evt"), entries, list(devices.values()))
        self.remote.put(self.prefix + pack.name, data)
        self.journal.packs[pack.name] = Contents.of(entries, pack.size, is_taken_in=True)
        self.journal.devices, self.journal.wrote_at = devices, now

    def delete(self, name: str) -> None:
        """A file syncer's conflict copies of the pack hold the same words, so they go first."""
        digest = name.partition(".")[0]
        for each in (*(stray for stray in self._strays if stray.startswith(digest)), name):
            self.remote.delete(self.prefix + each)
        self.journal.packs.pop(name, None)
