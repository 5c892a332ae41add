"""Writes every zone of a home, with its keys and the settings, into one archive."""

import json
import os

from carpeos.app.batches import batches
from carpeos.app.sync.framing import frame, size_of
from carpeos.errors import InvalidInput, NotFound
from carpeos_adapters.backup.archive import ENTRIES, MAGIC, SETTINGS, ZONE, ArchiveWriter
from carpeos_adapters.home import zones_in
from carpeos_adapters.settings import Settings
from carpeos_adapters.streaming import written_atomically
from carpeos_adapters.sync.link import read_link
from carpeos_adapters.wiring import OpenZone, open_zone

_ENTRIES_PER_SECTION = 5000


def create_backup(home: str, path: str, passphrase: str) -> dict[str, int]:
    """Returns how many events each zone has. An earlier backup at `path` is replaced once the new one is whole."""
    if not zones_in(home):
        raise NotFound(f"There is no memory in {home} to back up.")
    _check_target(path)
    # Opening a zone delivers the captures that were parked, and that may make other zones.
    open_zone(home, trust_zone=zones_in(home)[0])
    with written_atomically(path) as file:
        archive = ArchiveWriter(file, passphrase)
        archive.write(SETTINGS, json.dumps(Settings(home).stored).encode())
        counts = {name: _write_zone(archive, open_zone(home, trust_zone=name, via="flag")) for name in zones_in(home)}
        archive.finish()
    return counts


def _write_zone(archive: ArchiveWriter, zone: OpenZone) -> int:
    link = read_link(zone.folder, zone.keyring)
    about = {"zone": zone.folder.zone, "keyring": json.loads(zone.keyring.to_json()), "link": link and link.to_json()}
    archive.write(ZONE, json.dumps(about).encode())
    count = 0
    with zone.memory as memory:
        for entries in batches(memory.replica().entries(), _ENTRIES_PER_SECTION, weight=size_of):
            # Damage is better found now than on the day that the backup is needed.
            for entry in entries:
                zone.vault.open(entry)
            archive.write(ENTRIES, frame(entries))
            count += len(entries)
    return count


def _check_target(path: str) -> None:
    if not os.path.exists(path):
        return
    if os.path.isfile(path):
        with open(path, "rb") as file:
            if file.read(len(MAGIC)) in (MAGIC, b""):
                return
    raise InvalidInput(f"{path} is there already and is not a backup. Choose another name.")
