"""The small file beside a database that tells the head of its log. The recall hook reads it, so this is light."""

import os

from carpeos_adapters.storage.files import read_or_none


def note_path(database: str) -> str:
    return f"{database}.head"


def note_for(database: str, stamp: str) -> bytes:
    """Tied to the file as it is now, and written twice over so that damage shows."""
    status = os.stat(database)
    return f"{stamp} {status.st_ino} {status.st_size} {status.st_mtime_ns}\n".encode() * 2


def last_noted(database: str) -> str:
    """The stamp in the note, whether or not it is still true."""
    return (read_or_none(note_path(database)) or b"").decode(errors="replace").partition(" ")[0]


def noted_head(database: str) -> str | None:
    """The head's stamp. None while a writer is at work, or when the note cannot be trusted."""
    try:
        note = read_or_none(note_path(database)) or b""
        stamp = note.decode().partition(" ")[0]
        return stamp if note == note_for(database, stamp) and not os.path.exists(f"{database}.wal") else None
    except (OSError, ValueError):
        return None
