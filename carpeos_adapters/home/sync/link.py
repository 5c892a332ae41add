"""Where a zone syncs to. A path and a token are private, so they are sealed in a file of their own."""

import json
import os

import attrs

from carpeos.errors import Damaged
from carpeos_adapters.crypto.aead import seal, unseal
from carpeos_adapters.crypto.keys import Keyring, subkey
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.storage.files import read_or_none, remove, write_atomically

_NAME = "sync.link"


@attrs.frozen(kw_only=True)
class Link:
    remote: str
    zone: str
    """The zone's name on the remote, which is the one it had on the device that began."""
    token: str | None = attrs.field(default=None, repr=False)

    @property
    def prefix(self) -> str:
        return f"{self.zone}/"

    def to_json(self) -> dict[str, str]:
        return {name: value for name, value in attrs.asdict(self).items() if value is not None}

    @classmethod
    def from_json(cls, fields: dict[str, str]) -> "Link":
        return cls(remote=fields["remote"], zone=fields["zone"], token=fields.get("token"))


def is_linked(folder: ZoneFolder) -> bool:
    return os.path.exists(_path(folder))


def read_link(folder: ZoneFolder, keyring: Keyring) -> Link | None:
    sealed = read_or_none(_path(folder))
    if sealed is None:
        return None
    plain = unseal(_key(keyring), sealed, _NAME.encode())
    if plain is None:
        raise Damaged(f"{_path(folder)} is damaged. Run `carpeos sync leave`, then `sync init` with the same remote.")
    return Link.from_json(json.loads(plain))


def write_link(folder: ZoneFolder, keyring: Keyring, link: Link) -> None:
    write_atomically(_path(folder), seal(_key(keyring), json.dumps(link.to_json()).encode(), _NAME.encode()))


def remove_link(folder: ZoneFolder) -> None:
    remove(_path(folder))


def _path(folder: ZoneFolder) -> str:
    return os.path.join(folder.path, _NAME)


def _key(keyring: Keyring) -> bytes:
    return subkey(keyring.keys[0], "link")
