"""The small file beside a database that tells the head of its log. The recall hook reads it, so this is light."""

import os

from carpeos_adapters.storage.files import read_or_none


def note_path(database: str) -> str:
    return f"{database}.head"


def note_for(database: str, generation: str, position: int) -> bytes:
    """Tied to the file as it is now, and written twice over so that damage shows."""
    status = os.stat(database)
    return f"{generation} {position} {status.st_size} {status.st_mtime_ns}\n".encode() * 2


def noted_head(database: str) -> tuple[str, int] | None:
    """Generation and position. None while a writer is at work, or when the note cannot be trusted."""
    try:
        note = read_or_none(note_path(database)) or b""
        generation, position = note.decode().split()[:2]
        is_current = note == note_for(database, generation, int(position)) and not os.path.exists(f"{database}.wal")
    except (OSError, ValueError):
        return None
    return (generation, int(position)) if is_current else None
