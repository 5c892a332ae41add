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
        try:
            # A zone that was deleted meanwhile stays deleted.
            if os.path.isdir(os.path.dirname(self._folder)):
                make_private_folder(self._folder)
                write_atomically(os.path.join(self._folder, name), seal(self._key, data, name.encode()), durable=False)
        except OSError:
            return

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
