"""The small file beside a database that tells the head of its log. The recall hook reads it, so this is light."""

import os

from carpeos_adapters.storage.files import read_or_none

_WITH_WAL = "wal"


def note_path(database: str) -> str:
    return f"{database}.head"


def wal_path(database: str) -> str:
    return f"{database}.wal"


def note_for(database: str, stamp: str) -> bytes:
    """Tied to the database and its write-ahead log as they are now, and written twice over so that damage shows."""
    wal = f" {_WITH_WAL} {_version_of(wal_path(database))}" if os.path.exists(wal_path(database)) else ""
    return f"{stamp} {_version_of(database)}{wal}\n".encode() * 2


def last_noted(database: str) -> str:
    """The stamp in the note, whether or not it is still true."""
    return _note_of(database).partition(" ")[0]


def noted_head(database: str) -> str | None:
    """The head's stamp. None when the files have changed since, or the note cannot be trusted."""
    try:
        stamp = (note := _note_of(database)).partition(" ")[0]
        return stamp if note.encode() == note_for(database, stamp) else None
    except OSError:
        return None


def noted_in_wal(database: str) -> str | None:
    """The stamp of a head that was left in the write-ahead log. Whatever has happened since, the log must hold it."""
    line, _, again = _note_of(database).partition("\n")
    return line.partition(" ")[0] if again == f"{line}\n" and _WITH_WAL in line.split() else None


def _note_of(database: str) -> str:
    return (read_or_none(note_path(database)) or b"").decode(errors="replace")


def _version_of(path: str) -> str:
    status = os.stat(path)
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"
