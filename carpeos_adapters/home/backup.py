"""Backups: every zone of a home, with its keys and the settings, written to one file and restored from it."""

import json
import os
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import attrs

from carpeos.app.batches import batches
from carpeos.app.sync.frames import frame, size_of, unframe
from carpeos.errors import InvalidInput, NotFound
from carpeos_adapters.crypto.keys import Keyring
from carpeos_adapters.crypto.recovery import put_back_keyring
from carpeos_adapters.crypto.vault import NaClVault
from carpeos_adapters.exports.user_file import user_file
from carpeos_adapters.home.backup_file import ENTRIES, MAGIC, SETTINGS, ZONE, ArchiveReader, ArchiveWriter
from carpeos_adapters.home.layout import ZoneFolder, zones_in
from carpeos_adapters.home.repair import repair
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.home.spool import route_parked
from carpeos_adapters.home.sync.link import Link, is_linked, read_link, write_link
from carpeos_adapters.home.zone_storage import ZoneStorage, open_storage
from carpeos_adapters.wiring import whole_zone

_ENTRIES_PER_SECTION = 5000


def create_backup(home: str, path: str, passphrase: str) -> dict[str, int]:
    """Returns how many events each zone has. An earlier backup at `path` is replaced once the new one is whole."""
    if not zones_in(home):
        raise NotFound(f"There is no memory in {home} to back up.")
    _check_target(path)
    # The captures that were parked may make other zones.
    route_parked(home, Settings(home))
    with user_file(path) as file:
        archive = ArchiveWriter(file, passphrase)
        archive.write(SETTINGS, json.dumps(Settings(home).stored).encode())
        counts = {name: _write_zone(archive, open_storage(ZoneFolder(home, name))) for name in zones_in(home)}
        archive.finish()
    return counts


def _write_zone(archive: ArchiveWriter, zone: ZoneStorage) -> int:
    link = read_link(zone.folder, zone.keyring)
    about = {"zone": zone.folder.zone, "keyring": json.loads(zone.keyring.to_json()), "link": link and link.to_json()}
    archive.write(ZONE, json.dumps(about).encode())
    count = 0
    with whole_zone(zone) as memory:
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


@attrs.define
class Restored:
    zones: dict[str, int] = attrs.Factory(dict)
    """How many events were new in each."""
    settings: list[str] = attrs.Factory(list)
    repaired: list[str] = attrs.Factory(list)
    """The zones whose store was damaged."""
    syncing: list[str] = attrs.Factory(list)
    """The zones that sync again."""
    to_rejoin: list[str] = attrs.Factory(list)
    """The zones that synced when the backup was made, and have another key here."""


def restore_backup(home: str, path: str, passphrase: str) -> Restored:
    """Nothing changes unless the whole file is sound. Safe to repeat, also after a crash."""
    restored = Restored()
    with open(path, "rb") as file:
        archive = ArchiveReader(file, path, passphrase)
        described = [(kind, json.loads(content)) for kind, content in archive.sections() if kind in (SETTINGS, ZONE)]
        for kind, about in described:
            if kind == SETTINGS:
                restored.settings = _merge_settings(Settings(home), about)
            else:
                put_back_keyring(ZoneFolder(home, about["zone"]), _keyring_in(about))
        for about, sections in groupby(_by_zone(archive), key=lambda each: each[0]):
            _merge_zone(home, about, (content for _, content in sections), restored)
    return restored


def _by_zone(archive: ArchiveReader) -> Iterator[tuple[dict[str, Any], bytes]]:
    about: dict[str, Any] = {}
    for kind, content in archive.sections():
        if kind == ZONE:
            about = json.loads(content)
            yield about, b""
        elif kind == ENTRIES:
            yield about, content


def _merge_zone(home: str, about: dict[str, Any], sections: Iterator[bytes], restored: Restored) -> None:
    name, keyring = about["zone"], _keyring_in(about)
    zone = open_storage(ZoneFolder(home, name))
    # A repair drops the entries that do not open, which makes way for the backup's.
    if not repair(zone).was_sound:
        restored.repaired.append(name)
    with whole_zone(zone) as memory:
        batches = (list(unframe(content)) for content in sections)
        restored.zones[name] = memory.replica().merge(batches, NaClVault(*keyring.keys))
    if not about["link"] or is_linked(zone.folder):
        return
    if zone.keyring.current == keyring.current:
        write_link(zone.folder, zone.keyring, Link.from_json(about["link"]))
        restored.syncing.append(name)
    else:
        restored.to_rejoin.append(name)


def _keyring_in(about: dict[str, Any]) -> Keyring:
    return Keyring.from_json(json.dumps(about["keyring"]).encode())


def _merge_settings(settings: Settings, saved: dict[str, Any]) -> list[str]:
    """Only what is not set here. A pause is left out: it would silently drop this device's captures."""
    changes = {name: value for name, value in saved.items() if name not in (*settings.stored, "paused")}
    ruled = {rule["path"] for rule in settings.folder_rules()}
    if added := [rule for rule in saved.get("folders", ()) if rule["path"] not in ruled]:
        changes["folders"] = [*settings.folder_rules(), *added]
    if changes:
        settings.save(changes)
    return sorted(changes)
