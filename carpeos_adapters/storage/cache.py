"""Derived data as sealed files. The recall hook reads it, so this is light."""

import os

from carpeos_adapters.crypto.aead import seal, unseal
from carpeos_adapters.storage.files import make_private_folder, read_or_none, remove, unavailable, write_atomically


class SealedCache:
    def __init__(self, folder: "str | os.PathLike[str]", key: bytes) -> None:
        self._folder = os.path.abspath(folder)
        self._key = key

    def load(self, name: str) -> bytes | None:
        try:
            sealed = read_or_none(os.path.join(self._folder, name))
        except OSError:
            return None
        return unseal(self._key, sealed, name.encode()) if sealed else None

    def save(self, name: str, data: bytes) -> None:
        self.try_to_save(name, data)

    def try_to_save(self, name: str, data: bytes) -> bool:
        try:
            # A zone that was deleted meanwhile stays deleted.
            if os.path.isdir(os.path.dirname(self._folder)):
                make_private_folder(self._folder)
                write_atomically(os.path.join(self._folder, name), seal(self._key, data, name.encode()), durable=False)
        except OSError:
            return False
        return True

    def names(self, prefix: str = "") -> list[str]:
        try:
            return sorted(name for name in os.listdir(self._folder) if name.startswith(prefix))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def delete(self, name: str) -> None:
        path = os.path.join(self._folder, name)
        try:
            remove(path)
        except OSError as error:
            raise unavailable("delete", path, error) from error


class OverflowingCache:
    """Holds in memory what a full disk does not take. The index reads back what it saves, and would find nothing."""

    def __init__(self, cache: SealedCache) -> None:
        self._cache = cache
        self._unsaved: dict[str, bytes] = {}

    def load(self, name: str) -> bytes | None:
        return self._unsaved[name] if name in self._unsaved else self._cache.load(name)

    def save(self, name: str, data: bytes) -> None:
        self._unsaved.pop(name, None)
        if not self._cache.try_to_save(name, data):
            self._unsaved[name] = data

    def names(self, prefix: str = "") -> list[str]:
        return sorted({*self._cache.names(prefix), *(name for name in self._unsaved if name.startswith(prefix))})

    def delete(self, name: str) -> None:
        self._unsaved.pop(name, None)
        self._cache.delete(name)
