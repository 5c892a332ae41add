"""Records and protected values, sealed as `spec/` states."""

import os
from collections.abc import Callable

from carpeos.errors import Damaged, InvalidInput, UpgradeNeeded
from carpeos.ports import Entry
from carpeos_adapters.crypto.aead import seal, unseal
from carpeos_adapters.crypto.keys import KEY_BYTES, KEY_ID_BYTES, key_id, subkey

MAGIC = b"CP"
_FORMAT = 1
_EVENT_ID_BYTES = 12
_KEY_ID = slice(3, 3 + KEY_ID_BYTES)
HEADER_BYTES = _KEY_ID.stop + _EVENT_ID_BYTES


def event_id_in(header: bytes) -> str:
    return f"evt_{header[_KEY_ID.stop :].hex()}"


def key_id_in(header: bytes) -> bytes:
    return header[_KEY_ID]


class NaClVault:
    def __init__(self, *keys: bytes, reload: Callable[[], tuple[bytes, ...]] | None = None) -> None:
        """Opens with any of the 32-byte keys and seals with the last. `reload` is asked when a record names another."""
        self._reload = reload
        self._use(keys)

    def seal(self, event_id: str, body: bytes, words: bytes | None) -> Entry:
        header = MAGIC + bytes([_FORMAT]) + self._current + bytes.fromhex(event_id.removeprefix("evt_"))
        if len(header) != HEADER_BYTES:
            raise InvalidInput("An event id is `evt_` and 24 hex digits.")
        record_key, wrapping_key = self._keys[self._current]
        record = header + seal(record_key, body, header)
        if words is None:
            return Entry(event_id, record)
        data_key = os.urandom(KEY_BYTES)
        return Entry(event_id, record, seal(wrapping_key, data_key, header), seal(data_key, words, header))

    def open(self, entry: Entry) -> tuple[bytes, bytes | None]:
        header = entry.record[:HEADER_BYTES]
        record_key, wrapping_key = self._keys_for(entry, header)
        body = unseal(record_key, entry.record[HEADER_BYTES:], header)
        if body is None:
            raise _damaged(entry, "its record was changed")
        if header[2] != _FORMAT:
            raise UpgradeNeeded(f"Event {entry.event_id} has record format {header[2]}. Upgrade CarpeOS to read it.")
        if entry.wrapped_key is None and entry.value is None:
            return body, None
        data_key = unseal(wrapping_key, entry.wrapped_key or b"", header)
        words = data_key and unseal(data_key, entry.value or b"", header)
        if words is None:
            raise _damaged(entry, "its protected value was changed")
        return body, words

    def is_current(self, entry: Entry) -> bool:
        """Whether it is sealed with the newest key."""
        return entry.record[_KEY_ID] == self._current

    def reload(self) -> None:
        """Takes up a key that another process has added."""
        if self._reload:
            self._use(self._reload())

    def _use(self, keys: tuple[bytes, ...]) -> None:
        if not keys or any(len(key) != KEY_BYTES for key in keys):
            raise InvalidInput(f"A vault needs a key of {KEY_BYTES} random bytes.")
        self._keys = {key_id(key): (subkey(key, "record"), subkey(key, "wrap")) for key in keys}
        self._current = key_id(keys[-1])

    def _keys_for(self, entry: Entry, header: bytes) -> tuple[bytes, bytes]:
        if not header.startswith(MAGIC) or event_id_in(header) != entry.event_id:
            raise _damaged(entry, "its header was changed")
        if header[_KEY_ID] not in self._keys:
            self.reload()
        if header[_KEY_ID] not in self._keys:
            raise _damaged(entry, "it was sealed with a key that this zone does not have")
        return self._keys[header[_KEY_ID]]


def _damaged(entry: Entry, cause: str) -> Damaged:
    return Damaged(f"Event {entry.event_id!a} does not open: {cause}. Run `carpeos repair`.")
