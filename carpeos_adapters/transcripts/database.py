"""Reads a history that a host keeps in SQLite, without changing its files or holding it up."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from carpeos.domain.turn import Turn
from carpeos_adapters.transcripts.lines import Problem
from carpeos_adapters.transcripts.records import Format

SUFFIXES = (".db", ".sqlite", ".vscdb")
WAIT_SECONDS = 3.0

_MAGIC = b"SQLite format 3\0"
_VERSION_BYTE, _WITH_A_LOG = 18, b"\2"
_LOCKED = "another program has locked the database; close that program and import again"
_DAMAGED = "the database is damaged, or was copied while it was being written"
_CHANGED = "the database changed while it was being read; import again"
_CAUSES = {sqlite3.SQLITE_BUSY: _LOCKED, sqlite3.SQLITE_CORRUPT: _DAMAGED, sqlite3.SQLITE_NOTADB: _DAMAGED}


class UnreadableDatabase(OSError):
    """An OSError, so that it is reported like any other file that cannot be read."""


class Database:
    """Only the given tables can be read: hosts keep credentials in the same file."""

    def __init__(self, path: Path, tables: Collection[str] = ()) -> None:
        self.path = path
        self._tables = {"sqlite_master", *map(str.lower, tables)}
        self._version = version_of(path)
        self._options = _options_for(path)
        with self._plain_errors():
            self._connection = sqlite3.connect(f"{path.resolve().as_uri()}?{self._options}", WAIT_SECONDS, uri=True)
        self._connection.text_factory = lambda data: data.decode(errors="replace")
        self._connection.set_authorizer(self._authorize)

    def rows(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        """All at once, since an open cursor would keep the host from writing. So ask for one session at a time."""
        with self._plain_errors():
            return self._connection.execute(query, parameters).fetchall()

    def close(self) -> None:
        self._connection.close()

    def _authorize(self, action: int, table: str | None, *_: str | None) -> int:
        is_barred = action == sqlite3.SQLITE_READ and (table or "").lower() not in self._tables
        return sqlite3.SQLITE_DENY if is_barred else sqlite3.SQLITE_OK

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:  # A damaged schema is quoted in SQLite's message.
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            cause = _CAUSES.get(code) or f"the database is not as CarpeOS expects it ({error})"
            raise UnreadableDatabase(cause) from error
        finally:
            # Without locks, what was read holds only if the host has not written to the file since.
            if "immutable" in self._options and version_of(self.path)[0] != self._version[0]:
                raise UnreadableDatabase(_CHANGED)


def database_format(name: str, tables: Collection[str], read: Callable[[Database], Iterator[Turn | Problem]]) -> Format:
    """The format of a database that has all those tables. A problem in it has the line 0, and names its record."""

    def read_file(_lines: object, path: Path) -> Iterator[Turn | Problem]:
        with closing(Database(path, tables)) as database:
            yield from read(database)

    return Format(name, read_file, tables=frozenset(tables))


def is_database(path: Path) -> bool:
    return _header_of(path).startswith(_MAGIC)


def tables_in(path: Path) -> set[str]:
    with closing(Database(path)) as database:
        return {name for (name,) in database.rows("SELECT name FROM sqlite_master WHERE type = 'table'")}


def version_of(path: Path) -> list[tuple[int, ...]]:
    """Changes with a file's content. A database's latest rows are in its write-ahead log, so that counts too."""
    file = path.stat()
    version: list[tuple[int, ...]] = [(file.st_size, file.st_mtime_ns, file.st_ctime_ns, file.st_ino)]
    with suppress(OSError):
        log = os.stat(f"{path.resolve()}-wal")
        version.append((log.st_size, log.st_mtime_ns))
    return version


def _options_for(path: Path) -> str:
    """Even to read, SQLite would make a log and its index beside the database, and write to that index."""
    if _header_of(path)[_VERSION_BYTE:] == _WITH_A_LOG and not os.path.exists(f"{path.resolve()}-wal"):
        return "mode=ro&immutable=1"
    return "mode=ro&readonly_shm=1" if os.path.exists(f"{path.resolve()}-shm") else "mode=ro"


def _header_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_VERSION_BYTE + 1)
