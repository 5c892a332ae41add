"""Runs sync for an open zone."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

from carpeos.app.sync import Bounds, SyncResult, SyncStatus
from carpeos.app.sync.replica import Mode
from carpeos.domain.evidence import repair
from carpeos.domain.ids import derive_id
from carpeos.errors import InvalidInput
from carpeos.ports import Progress
from carpeos_adapters.home.layout import ZoneFolder, zones_in
from carpeos_adapters.home.sync.link import Link, is_linked, read_link
from carpeos_adapters.remotes.addresses import open_remote
from carpeos_adapters.storage.lock import file_lock
from carpeos_adapters.wiring import OpenZone

WAIT_SECONDS = 300


class SyncIsOff(InvalidInput):
    code = "sync_not_configured"


def link_of(zone: OpenZone) -> Link:
    link = read_link(zone.folder, zone.keyring)
    if link is None:
        others = [name for name in zones_in(zone.folder.home) if is_linked(ZoneFolder(zone.folder.home, name))]
        raise SyncIsOff(
            f"Sync is off for zone {zone.folder.zone}. Start it with `carpeos sync init --remote URL`,"
            " or give another device's invite to `carpeos sync join`."
            + (f" It is on for --trust-zone {', '.join(others)}." if others else "")
        )
    return link


def status_of(zone: OpenZone) -> SyncStatus | None:
    return zone.memory.replica().status() if is_linked(zone.folder) else None


@contextmanager
def sync_lock(zone: OpenZone, wait: float = WAIT_SECONDS) -> Iterator[None]:
    """Apart from the store's lock, so that local work never waits for the network. Raises Busy after `wait`."""
    with file_lock(os.path.join(zone.folder.path, "sync.lock"), wait):
        zone.vault.reload()
        yield


def sync(
    zone: OpenZone,
    mode: Mode = "both",
    *,
    link: Link | None = None,
    bounds: Bounds | None = None,
    wait: float = WAIT_SECONDS,
    progress: Progress = lambda done, total: None,
) -> SyncResult:
    """`link` stands in for the zone's own in this run."""
    with sync_lock(zone, wait):
        link = link or link_of(zone)
        return zone.memory.replica().sync(
            open_remote(link.remote, link.token),
            mode,
            prefix=link.prefix,
            device_id=device_id(zone),
            device_name=repair(platform.node()),
            bounds=bounds,
            progress=progress,
        )


def device_id(zone: OpenZone) -> str:
    """Worked out and not stored, so that a copied home is another device."""
    return derive_id("dev", repair(platform.node()), repair(os.path.realpath(zone.folder.path)))
