"""An event store on SQLite, written against the public names alone.

Check it with:  carpeos conformance examples.sqlite_store:adapters
"""

import os
import sqlite3
import threading
import weakref
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from carpeos import Damaged, StorageUnavailable
from carpeos.ports import Entry, Head

if TYPE_CHECKING:
    from carpeos.conformance import Adapters

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS about AS SELECT hex(randomblob(8)) AS generation",
    "CREATE TABLE IF NOT EXISTS events (position INTEGER PRIMARY KEY, event_id TEXT NOT NULL UNIQUE,"
    " record BLOB NOT NULL, wrapped_key BLOB, value BLOB)",
)
_PAGE = 1000


class SQLiteEventStore:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._threads = threading.RLock()
        self._depth = 0
        self._database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        weakref.finalize(self, self._database.close)
        # SQLite's own lock ends with each transaction. An open one in a second file lasts across many.
        self._lock = sqlite3.connect(f"{path}.lock", isolation_level=None, check_same_thread=False, timeout=120)
        weakref.finalize(self, self._lock.close)
        # Without this, erased keys would stay readable in free pages.
        self._run("PRAGMA secure_delete = ON")
        with self._transaction():
            for statement in _SCHEMA:
                self._run(statement)

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self._threads, _translated():
            if self._depth == 0:
                self._lock.execute("BEGIN EXCLUSIVE")
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1
                if self._depth == 0:
                    self._lock.rollback()

    def head(self) -> Head:
        return Head(*self._run("SELECT generation, (SELECT coalesce(max(position), 0) FROM events) FROM about")[0])

    def append(self, entries: Sequence[Entry]) -> int:
        with self._transaction():
            before = self.head().position
            rows = ((entry.event_id, entry.record, entry.wrapped_key, entry.value) for entry in entries)
            self._database.executemany("INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?)", rows)
            return self.head().position - before

    def read(self, after: int, limit: int) -> list[tuple[int, Entry]]:
        rows = self._run("SELECT * FROM events WHERE position > ? ORDER BY position LIMIT ?", after, limit)
        return [(position, Entry(*parts)) for position, *parts in rows]

    def fetch(self, positions: Collection[int]) -> dict[int, Entry]:
        rows = self._run("SELECT * FROM events WHERE position IN (SELECT value FROM json_each(?))", str([*positions]))
        return {position: Entry(*parts) for position, *parts in rows}

    def rewrite(self, change: Callable[[Entry], Entry]) -> None:
        with self._transaction():
            for after in range(0, self.head().position, _PAGE):
                for position, old in self.read(after, _PAGE):
                    if (new := change(old)) != old:
                        row = (position, new.event_id, new.record, new.wrapped_key, new.value)
                        self._run("REPLACE INTO events VALUES (?, ?, ?, ?, ?)", *row)
            self._run("UPDATE about SET generation = hex(randomblob(8))")

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self.locked(), self._database:
            self._run("BEGIN IMMEDIATE")
            yield

    def _run(self, sql: str, *parameters: object) -> list[Any]:
        with self.locked():
            return self._database.execute(sql, parameters).fetchall()


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise StorageUnavailable(f"Cannot use the SQLite store: {error}. Mend that and try again.") from error
    except sqlite3.DatabaseError as error:
        raise Damaged(f"The SQLite store is damaged: {error}. Restore a backup.") from error


def adapters() -> "Adapters":
    from carpeos.conformance import Adapters

    return Adapters(store=lambda folder: SQLiteEventStore(folder / "events.sqlite"))
