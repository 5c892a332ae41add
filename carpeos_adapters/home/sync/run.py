"""Runs sync for an open zone."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import attrs

from carpeos.app.sync import Bounds, Replica, SyncResult, SyncStatus
from carpeos.app.sync.replica import Mode
from carpeos.domain.evidence import repair
from carpeos.domain.ids import derive_id
from carpeos.errors import InvalidInput
from carpeos.ports import Progress
from carpeos_adapters.home.layout import ZoneFolder, zones_in
from carpeos_adapters.home.sync.link import Link, is_linked, read_link
from carpeos_adapters.home.zone_storage import ZoneStorage
from carpeos_adapters.remotes.addresses import open_remote
from carpeos_adapters.storage.lock import file_lock

WAIT_SECONDS = 300


class SyncIsOff(InvalidInput):
    code = "sync_not_configured"


@attrs.frozen
class ZoneSync:
    storage: ZoneStorage
    replica: Replica

    @property
    def is_on(self) -> bool:
        return is_linked(self.storage.folder)

    @property
    def device_id(self) -> str:
        """Worked out and not stored, so that a copied home is another device."""
        return derive_id("dev", repair(platform.node()), repair(os.path.realpath(self.storage.folder.path)))

    def link(self) -> Link:
        folder = self.storage.folder
        link = read_link(folder, self.storage.keyring)
        if link is None:
            others = [name for name in zones_in(folder.home) if is_linked(ZoneFolder(folder.home, name))]
            raise SyncIsOff(
                f"Sync is off for zone {folder.zone}. Start it with `carpeos sync init --remote URL`,"
                " or give another device's invite to `carpeos sync join`."
                + (f" It is on for --trust-zone {', '.join(others)}." if others else "")
            )
        return link

    def status(self) -> SyncStatus | None:
        return self.replica.status() if self.is_on else None

    @contextmanager
    def locked(self, wait: float = WAIT_SECONDS) -> Iterator[None]:
        """Apart from the store's lock, so that local work never waits for the network. Raises Busy after `wait`."""
        with file_lock(os.path.join(self.storage.folder.path, "sync.lock"), wait):
            self.storage.vault.reload()
            yield

    def run(
        self,
        mode: Mode = "both",
        *,
        link: Link | None = None,
        bounds: Bounds | None = None,
        wait: float = WAIT_SECONDS,
        progress: Progress = lambda done, total: None,
    ) -> SyncResult:
        """`link` stands in for the zone's own in this run."""
        with self.locked(wait):
            link = link or self.link()
            return self.replica.sync(
                open_remote(link.remote, link.token),
                mode,
                prefix=link.prefix,
                device_id=self.device_id,
                device_name=repair(platform.node()),
                bounds=bounds,
                progress=progress,
            )
