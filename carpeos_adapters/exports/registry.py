"""The folders that a zone has been exported to. Paths are private, so the list is sealed."""

import json
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Literal

import attrs
from cattrs import structure

from carpeos.errors import Damaged
from carpeos_adapters.crypto.aead import seal, unseal
from carpeos_adapters.crypto.keys import open_keyring, subkey
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.storage.files import read_or_none, write_atomically
from carpeos_adapters.storage.lock import file_lock

Layout = Literal["obsidian", "okf"]
_NAME = "exports"
_LOCK_SECONDS = 120


@attrs.frozen(kw_only=True)
class Export:
    layout: Layout
    out: str
    """An absolute path."""
    zones: tuple[str, ...]
    project: str | None = None
    """None for all."""
    include_held: bool = False
    owed: bool = False
    """An erasure has yet to reach the folder."""

    def is_at(self, other: "Export") -> bool:
        return (self.layout, self.out) == (other.layout, other.out)


class Registry:
    def __init__(self, folder: ZoneFolder) -> None:
        self._folder = folder
        self._path = os.path.join(folder.path, _NAME)

    def exports(self) -> list[Export]:
        if (sealed := read_or_none(self._path)) is None:
            return []
        if (content := unseal(self._key(), sealed, _NAME.encode())) is None:
            raise Damaged(f"The list of exports is damaged: {self._path}. Delete it, and run each export again.")
        return structure(json.loads(content), list[Export])

    def put(self, export: Export) -> None:
        self._change(lambda exports: [*(each for each in exports if not each.is_at(export)), export])

    def drop(self, export: Export) -> None:
        self._change(lambda exports: [each for each in exports if not each.is_at(export)])

    def owe_all(self) -> None:
        self._change(lambda exports: [attrs.evolve(each, owed=True) for each in exports])

    def _change(self, change: Callable[[list[Export]], list[Export]]) -> None:
        with file_lock(f"{self._path}.lock", _LOCK_SECONDS):
            before = self.exports()
            after = sorted(change(before), key=lambda each: (each.out, each.layout))
            if after != before:
                content = json.dumps([attrs.asdict(each) for each in after]).encode()
                write_atomically(self._path, seal(self._key(), content, _NAME.encode()))

    def _key(self) -> bytes:
        return subkey(open_keyring(self._folder).keys[0], _NAME)


def writing_lock(home: str) -> AbstractContextManager[None]:
    """One export of a home writes at a time. Its holder must not read memory, which could start another."""
    return file_lock(os.path.join(home, "exports.lock"), _LOCK_SECONDS)
