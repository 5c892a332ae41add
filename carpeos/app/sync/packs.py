"""A pack, the only kind of object on a remote: entries as they are stored, under a sealed cover."""

import hashlib
import json
from collections.abc import Sequence

import attrs

from carpeos import codec
from carpeos.app.sync.frames import frame, size_of, unframe
from carpeos.app.sync.journal import Device
from carpeos.domain.regexes import lazy_regex
from carpeos.errors import Damaged, UpgradeNeeded
from carpeos.ports import Entry, Vault

_MAGIC = b"CPPK"
_HEADER = _MAGIC + b"\x01"
_NAME = lazy_regex(r"[0-9a-f]{64}\.pack")


class OtherKey(Damaged):
    """A pack is whole, but was not made with this zone's key."""


@attrs.frozen
class Pack:
    name: str
    size: int
    entries: Sequence[Entry]
    devices: Sequence[Device]
    """Every device that its writer knew of."""


def is_pack_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def is_current(vault: Vault, entry: Entry) -> bool:
    """A vault that also opens older keys has `is_current`. Other devices hold only the newest."""
    return not hasattr(vault, "is_current") or bool(vault.is_current(entry))


def write_pack(vault: Vault, cover_id: str, entries: Sequence[Entry], devices: Sequence[Device]) -> tuple[Pack, bytes]:
    framed = frame(entries)
    body = {"type": "pack", "sha256": _digest(framed), "devices": codec.converter.unstructure(devices, list[Device])}
    data = b"".join((_HEADER, frame([vault.seal(cover_id, codec.dump_json(body), None)]), framed))
    return Pack(_name_of(data), len(data), entries, devices), data


def read_pack(vault: Vault, name: str, data: bytes) -> Pack:
    """An error's message is a clause that can follow the object's name."""
    if _name_of(data) != name:
        raise Damaged("it is half-copied or was changed")
    if not data.startswith(_MAGIC) or len(data) <= len(_HEADER):
        raise Damaged("it is not a pack")
    if not data.startswith(_HEADER):
        raise UpgradeNeeded("it was made by a later release; upgrade CarpeOS")
    cover, *entries = unframe(data[len(_HEADER) :])
    try:
        body, _ = vault.open(cover)
    except Damaged as error:
        raise OtherKey("it was made with another key") from error
    if not is_current(vault, cover):
        raise OtherKey("it was made with an earlier key")
    stated = json.loads(body)
    if stated.get("type") != "pack" or stated["sha256"] != _digest(data[len(_HEADER) + size_of(cover) :]):
        raise Damaged("its entries were changed")
    return Pack(name, len(data), entries, codec.converter.structure(stated["devices"], list[Device]))


def _name_of(data: bytes) -> str:
    return f"{_digest(data)}.pack"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
