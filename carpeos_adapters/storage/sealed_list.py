"""A short list that belongs to one zone on this device. It holds paths, which are private, so it is sealed."""

import json
import os
from collections.abc import Callable
from typing import Generic, TypeVar

import attrs
from cattrs import structure, unstructure

from carpeos.errors import Damaged
from carpeos_adapters.crypto.aead import seal, unseal
from carpeos_adapters.crypto.keys import open_keyring, subkey
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.storage.files import read_or_none, write_atomically
from carpeos_adapters.storage.lock import file_lock

T = TypeVar("T")
_LOCK_SECONDS = 120


@attrs.frozen
class SealedList(Generic[T]):
    _folder: ZoneFolder
    _name: str
    _kind: type[T]
    _remedy: str
    """What brings the entries back, once a damaged list is deleted."""

    @property
    def path(self) -> str:
        return os.path.join(self._folder.path, self._name)

    def read(self) -> list[T]:
        if (sealed := read_or_none(self.path)) is None:
            return []
        if (content := unseal(self._key(), sealed, self._name.encode())) is None:
            raise Damaged(f"The list of {self._name} is damaged: {self.path}. Delete it, and {self._remedy}.")
        return [structure(each, self._kind) for each in json.loads(content)]

    def change(self, change: Callable[[list[T]], list[T]]) -> None:
        with file_lock(f"{self.path}.lock", _LOCK_SECONDS):
            before = self.read()
            if (after := change(before)) != before:
                content = json.dumps(unstructure(after)).encode()
                write_atomically(self.path, seal(self._key(), content, self._name.encode()))

    def _key(self) -> bytes:
        return subkey(open_keyring(self._folder).keys[0], self._name)
