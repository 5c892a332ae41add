"""Old databases in a zone's folder. They are sealed with the zone's key, and so still hold words."""

import os

from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.storage.files import remove

_OURS = ("", ".wal", ".new", ".new.wal", ".tmp", ".new.tmp")


def conflicted_copies(folder: ZoneFolder) -> list[str]:
    """File syncers put their mark before or after the extension: `events 2.duckdb`, `events.duckdb.conflict1`."""
    ours = {folder.database + suffix for suffix in _OURS}
    named = ((path, os.path.basename(path)) for path in files_in(folder.path) if path not in ours)
    return [
        path
        for path, name in named
        if name.startswith("events") and ".duckdb" in name and ".head" not in name and ".lock" not in name
    ]


def kept_aside(folder: ZoneFolder) -> list[str]:
    """What `repair` has replaced. All that could be read of these files is in the log."""
    return files_in(folder.damaged)


def delete_kept_aside(folder: ZoneFolder) -> None:
    """After an erasure, since single words cannot be taken out of a damaged file."""
    for path in kept_aside(folder):
        if ".duckdb" in os.path.basename(path):
            remove(path)


def awaiting_repair(folder: ZoneFolder) -> list[str]:
    """Files that may hold events which the log lacks, so that only `repair` may remove them."""
    return [*conflicted_copies(folder), *files_in(folder.repairing)]


def files_in(folder: str) -> list[str]:
    return sorted(entry.path for entry in os.scandir(folder) if entry.is_file()) if os.path.isdir(folder) else []
