"""The folders that a zone has been exported to."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Literal

import attrs

from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.storage.lock import file_lock
from carpeos_adapters.storage.sealed_list import SealedList

Layout = Literal["obsidian", "okf"]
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
    """An erasure or a withdrawal has yet to reach the folder."""

    def is_at(self, other: "Export") -> bool:
        return (self.layout, self.out) == (other.layout, other.out)


class Registry:
    def __init__(self, folder: ZoneFolder) -> None:
        self._list = SealedList(folder, "exports", Export, "run each export again")

    def exports(self) -> list[Export]:
        return self._list.read()

    def put(self, export: Export) -> None:
        self._change(lambda exports: [*(each for each in exports if not each.is_at(export)), export])

    def drop(self, export: Export) -> None:
        self._change(lambda exports: [each for each in exports if not each.is_at(export)])

    def owe_all(self) -> None:
        self._change(lambda exports: [attrs.evolve(each, owed=True) for each in exports])

    def _change(self, change: Callable[[list[Export]], list[Export]]) -> None:
        self._list.change(lambda exports: sorted(change(exports), key=lambda each: (each.out, each.layout)))


def writing_lock(home: str) -> AbstractContextManager[None]:
    """One export of a home writes at a time. Its holder must not read memory, which could start another."""
    return file_lock(os.path.join(home, "exports.lock"), _LOCK_SECONDS)
