"""A zone's keys, and the file that holds them."""

import os

from carpeos import quick_json
from carpeos_adapters.crypto import keychain
from carpeos_adapters.crypto.primitives import blake2b, box_keys
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.problems import reserve_room
from carpeos_adapters.storage.files import make_private_folder, read_or_none, remove, unavailable, write_atomically

KEY_BYTES = 32
KEY_ID_BYTES = 8


def subkey(key: bytes, purpose: str) -> bytes:
    return blake2b(f"carpeos 1 {purpose}".encode(), key=key, digest_size=KEY_BYTES).digest()


def key_id(key: bytes) -> bytes:
    return subkey(key, "id")[:KEY_ID_BYTES]


class Keyring:
    """Oldest first. The newest seals records; the oldest seals what never leaves this device."""

    def __init__(self, *keys: bytes) -> None:
        self.keys = keys

    @property
    def current(self) -> bytes:
        return self.keys[-1]

    @property
    def cache_key(self) -> bytes:
        return subkey(self.keys[0], "cache")

    @property
    def spool_keys(self) -> tuple[bytes, bytes]:
        """Public, then secret."""
        return box_keys(subkey(self.keys[0], "spool"))

    def with_current(self, key: bytes) -> "Keyring":
        return self if key == self.current else Keyring(*self.keys, key)

    def to_json(self) -> bytes:
        return quick_json.dumps(
            {"format": 1, "keys": [{"id": key_id(key).hex(), "key": key.hex()} for key in self.keys]}
        ).encode()

    @classmethod
    def from_json(cls, content: bytes) -> "Keyring":
        """Raises ValueError for anything but whole keys."""
        try:
            keys = [
                (bytes.fromhex(each["id"]), bytes.fromhex(each["key"])) for each in quick_json.loads(content)["keys"]
            ]
        except (LookupError, TypeError) as error:
            raise ValueError("not a keyring") from error
        if not keys or any(len(key) != KEY_BYTES or key_id(key) != stated for stated, key in keys):
            raise ValueError("a key does not match its id")
        return cls(*(key for _, key in keys))


def open_keyring(folder: ZoneFolder) -> Keyring:
    """Makes the zone on first use. Any number of processes may do so at once."""
    try:
        if is_new(folder):
            make_private_folder(folder.spool)
            write_atomically(folder.key, Keyring(os.urandom(KEY_BYTES)).to_json(), replace=False)
        keyring = read_keyring(folder)
        _publish(folder, keyring)
        reserve_room(folder.home)
    except OSError as error:
        raise unavailable("use", folder.path, error) from error
    return keyring


def save_keyring(folder: ZoneFolder, keyring: Keyring, *, account: str | None) -> None:
    """With an `account`, the file opens only with that entry of the OS keychain. The caller holds the store's lock."""
    content = keyring.to_json() if account is None else keychain.lock(keyring.to_json(), account)
    try:
        write_atomically(folder.key, content)
        if account:
            # It may show most of the key.
            remove(folder.damaged_key)
    except OSError as error:
        raise unavailable("write", folder.key, error) from error


def keychain_account(folder: ZoneFolder) -> str | None:
    return keychain.account_in(read_or_none(folder.key) or b"")


def is_new(folder: ZoneFolder) -> bool:
    return not any(map(os.path.exists, (folder.key, folder.public_key, folder.database)))


def read_keyring(folder: ZoneFolder) -> Keyring:
    """Makes and checks nothing, which is enough to open the cache."""
    content = read_or_none(folder.key)
    if content is None:
        raise keychain.KeyLost(f"The key of zone {folder.zone} is missing: {folder.key}. {keychain.REMEDY}")
    try:
        return Keyring.from_json(keychain.unlock(content) if keychain.account_in(content) else content)
    except ValueError as error:
        raise keychain.KeyLost(f"The key of zone {folder.zone} is damaged: {folder.key}. {keychain.REMEDY}") from error


def published_key(keyring: Keyring) -> bytes:
    """The capture hook holds only this. It is written twice over, so that the hook can tell a damaged file."""
    return keyring.spool_keys[0] * 2


def _publish(folder: ZoneFolder, keyring: Keyring) -> None:
    published, found = published_key(keyring), read_or_none(folder.public_key) or b""
    if found == published:
        return
    if len(found) == len(published) and found[:KEY_BYTES] == found[KEY_BYTES:]:
        raise keychain.KeyLost(f"{folder.key} is not the key that zone {folder.zone} was made with. {keychain.REMEDY}")
    write_atomically(folder.public_key, published)
