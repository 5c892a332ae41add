"""Merges an archive into a home. What the home has stays, and so does what it has erased."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import attrs

from carpeos.app.sync.framing import unframe
from carpeos_adapters.backup.archive import ENTRIES, SETTINGS, ZONE, ArchiveReader
from carpeos_adapters.home import ZoneFolder
from carpeos_adapters.keys import Keyring, put_back_keyring
from carpeos_adapters.settings import Settings
from carpeos_adapters.sync.link import Link, is_linked, write_link
from carpeos_adapters.vault import NaClVault
from carpeos_adapters.wiring import open_zone


@attrs.define
class Restored:
    zones: dict[str, int] = attrs.Factory(dict)
    """How many events were new in each."""
    settings: list[str] = attrs.Factory(list)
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
    zone = open_zone(home, trust_zone=name, via="flag")
    with zone.memory as memory:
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
