"""One DuckDB file of entries: the SQL, and what DuckDB's errors mean. It is only ever handed ciphertext."""

import glob
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby, islice
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from carpeos.errors import CarpeOSError, Damaged, StorageUnavailable
from carpeos.ports import Entry, Head
from carpeos_adapters.storage.files import AtomicFile, sync_folder
from carpeos_adapters.storage.head_note import wal_path

if TYPE_CHECKING:
    import duckdb
else:
    # The engine alone. The package adds a dataframe interface, which takes five times as long to import.
    import _duckdb as duckdb

Row = tuple[Any, ...]

_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "storage_compatibility_version": "v1.0.0",
    "threads": 1,
    # DuckDB keeps every block that it touches, up to this.
    "memory_limit": "64MB",
}
# A checkpoint writes about 2 MB however little is new, and a write-ahead log of this size opens in milliseconds.
_LONGEST_WAL = "1MB"
# A checkpoint rewrites the last row group, so groups are as small as they can be.
_ROW_GROUP = 2048
# A row group is held in memory whole, so a long value is spread over several rows.
PART_BYTES = 2000
_ROWS_PER_INSERT = 1024
# Ciphertext does not compress, and trying takes time.
_RAW = "USING COMPRESSION uncompressed"
_PASSING_CAUSE = re.compile(
    "no space left|permission denied|read-only|quota exceeded|file too large|could not set lock|out of memory", re.I
)


def _rows(position: int, entry: Entry) -> Iterator[Row]:
    value = entry.value
    yield position, 0, entry.event_id, entry.record, entry.wrapped_key, value and value[:PART_BYTES]
    for part, start in enumerate(range(PART_BYTES, len(value or b""), PART_BYTES), 1):
        yield position, part, None, None, None, value and value[start : start + PART_BYTES]


def _entry(first: Row, *rest: Row) -> Entry:
    _, _, event_id, record, wrapped_key, value = first
    return Entry(event_id, record, wrapped_key, b"".join(row[-1] or b"" for row in (first, *rest)) if rest else value)


def damaged(path: str, cause: str) -> Damaged:
    return Damaged(f"{path} is damaged: {cause}. It was left as it is; `carpeos repair` saves what can be read.")


@contextmanager
def _as_duckdb_takes_it(path: str) -> Iterator[str]:
    """DuckDB reads a backslash as a separator and takes only UTF-8, but it follows a link to any folder."""
    folder, name = os.path.split(path)
    if os.name != "posix" or (folder.isprintable() and "\\" not in folder):
        yield path
        return
    with tempfile.TemporaryDirectory() as plain:
        os.symlink(folder, link := os.path.join(plain, "zone"))
        yield os.path.join(link, name)


class Database:
    def __init__(self, path: str) -> None:
        self._path = path
        spill = f"{path}.tmp" if path.isprintable() else ""
        self._connection = duckdb.connect(":memory:", config=_CONFIG | {"temp_directory": spill})

    def attach(self, *, read_only: bool = False) -> None:
        self._attach(
            self._path, read_only=read_only or (os.path.exists(self._path) and not os.access(self._path, os.W_OK))
        )

    def save(self) -> None:
        """Makes what was inserted durable. On macOS, DuckDB's own fsync leaves it in the drive's cache."""
        sync_folder(os.path.dirname(self._path))

    def postpone_checkpoints(self) -> None:
        """From now on, closing leaves what is new in the write-ahead log."""
        self._run("PRAGMA disable_checkpoint_on_shutdown")
        self._run(f"SET wal_autocheckpoint = '{_LONGEST_WAL}'")

    def checkpoint(self) -> None:
        self._run("CHECKPOINT log")

    def detach(self) -> None:
        self._run("DETACH DATABASE IF EXISTS log")

    def close(self) -> None:
        self._connection.close()

    def create(self, generation: str) -> None:
        self._run("CREATE TABLE log.about AS SELECT 1 AS format, ?::VARCHAR AS generation", generation)
        self._run(
            f"CREATE TABLE log.events (position BIGINT NOT NULL, part INTEGER NOT NULL, event_id VARCHAR {_RAW},"
            f" record BLOB {_RAW}, wrapped_key BLOB {_RAW}, value BLOB {_RAW})"
        )

    def head(self) -> Head:
        rows = self._run("SELECT generation, (SELECT coalesce(max(position), 0) FROM log.events) FROM log.about")
        if len(rows) != 1:
            raise damaged(self._path, "it names no generation")
        generation, position = rows[0]
        try:
            return Head(generation, position, self.id_at(position))
        except Damaged:
            return Head(generation, position, "")

    def id_at(self, position: int) -> str:
        rows = self._run(f"SELECT event_id FROM log.events WHERE position = {position:d} AND part = 0")
        return rows[0][0] if rows else ""

    def has_each_position_once(self) -> bool:
        return bool(self._run("SELECT count(*) = coalesce(max(position), 0) FROM log.events WHERE part = 0")[0][0])

    def known(self, event_ids: Collection[str]) -> set[str]:
        rows = self._run(
            "SELECT event_id FROM log.events WHERE event_id IN (SELECT unnest(?::VARCHAR[]))", list(event_ids)
        )
        return {event_id for (event_id,) in rows}

    def insert(self, after: int, entries: Sequence[Entry]) -> None:
        """All or none. After an error the caller closes the file, which rolls back."""
        rows = (row for position, entry in enumerate(entries, after + 1) for row in _rows(position, entry))
        self._begin()
        while some := list(islice(rows, _ROWS_PER_INSERT)):
            self._run(
                "INSERT INTO log.events SELECT unnest(?::BIGINT[]), unnest(?::INTEGER[]), unnest(?::VARCHAR[]),"
                " unnest(?::BLOB[]), unnest(?::BLOB[]), unnest(?::BLOB[])",
                *map(list, zip(*some, strict=True)),
            )
        self._run("COMMIT")

    def between(self, first: int, last: int) -> list[tuple[int, Entry]]:
        return self._entries(f"position BETWEEN {first:d} AND {last:d}")

    def at(self, positions: Collection[int]) -> list[tuple[int, Entry]]:
        return (
            self._entries(f"position IN ({', '.join(f'{position:d}' for position in positions)})") if positions else []
        )

    def _begin(self) -> None:
        self._run("BEGIN")

    def _attach(self, path: str, *, read_only: bool) -> None:
        mode = "READ_ONLY" if read_only else f"ROW_GROUP_SIZE {_ROW_GROUP}"
        with _as_duckdb_takes_it(path) as taken:
            quoted = taken.replace("'", "''")
            self._run(f"ATTACH '{quoted}' AS log (TYPE duckdb, {mode})")

    def _entries(self, condition: str) -> list[tuple[int, Entry]]:
        rows = sorted(self._run(f"SELECT * FROM log.events WHERE {condition}"), key=itemgetter(0, 1))
        return [(position, _entry(*parts)) for position, parts in groupby(rows, itemgetter(0))]

    def _run(self, sql: str, *parameters: object) -> list[Row]:
        try:
            return self._connection.execute(sql, parameters).fetchall()
        except (duckdb.Error, UnicodeDecodeError) as error:
            raise self._translated(error) from error

    def _translated(self, error: Exception) -> CarpeOSError:
        cause = str(error).partition("\n")[0][:300].rstrip(".")
        if passing := _PASSING_CAUSE.search(str(error).replace(self._path, "")):
            return StorageUnavailable(
                f"Cannot use {self._path}: {passing[0]}. Nothing was lost; mend that and try again."
            )
        return damaged(self._path, cause)


class _StagedDatabase(Database):
    """For a path with a `?`. DuckDB takes that for a URL's query, and would put its write-ahead log in another folder.

    The file is read in place. It is changed in a temporary folder, and copied back whole.
    """

    _staging: str | None = None

    def attach(self, *, read_only: bool = False) -> None:
        if os.path.exists(wal_path(self._path)):
            raise damaged(self._path, "its write-ahead log cannot be replayed in this folder")
        if read_only or os.path.exists(self._path):
            super().attach(read_only=True)
        else:
            self._stage()

    def save(self) -> None:
        self.detach()
        self.attach()

    def detach(self) -> None:
        if self._staging is None:
            super().detach()
            return
        self.checkpoint()
        super().detach()
        with open(os.path.join(self._staging, "log"), "rb") as staged, AtomicFile(self._path) as file:
            shutil.copyfileobj(staged, file)
        self._unstage()

    def close(self) -> None:
        super().close()
        self._unstage()

    def _begin(self) -> None:
        if self._staging is None:
            super().detach()
            self._stage()
        super()._begin()

    def _stage(self) -> None:
        # What a killed writer left may hold words that are erased by now.
        self._unstage()
        self._staging = tempfile.mkdtemp(prefix=self._prefix)
        staged = os.path.join(self._staging, "log")
        if os.path.exists(self._path):
            shutil.copyfile(self._path, staged)
        self._attach(staged, read_only=False)

    def _unstage(self) -> None:
        self._staging = None
        for folder in glob.glob(f"{self._prefix}*", root_dir=tempfile.gettempdir()):
            shutil.rmtree(os.path.join(tempfile.gettempdir(), folder), ignore_errors=True)

    @property
    def _prefix(self) -> str:
        return f"carpeos-{zlib.crc32(os.fsencode(self._path)):08x}-"


def open_database(path: str) -> Database:
    return (_StagedDatabase if "?" in os.path.realpath(path) else Database)(path)
