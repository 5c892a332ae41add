"""One DuckDB file of entries: the SQL, and what DuckDB's errors mean. It is only ever handed ciphertext."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

import duckdb

from carpeos.errors import CarpeOSError, Damaged, StorageUnavailable
from carpeos.ports import Entry, Head

Row = tuple[Any, ...]

_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "storage_compatibility_version": "v1.0.0",
    "threads": 1,
    # DuckDB keeps every block that it touches, up to this.
    "memory_limit": "64MB",
}
# Closing the file rewrites its last row group, so small groups keep one more turn cheap.
_ROW_GROUP = 2048
# A row group is held in memory whole, so a long value is spread over several rows.
_PART_BYTES = 2000
_ROWS_PER_INSERT = 1024
# Ciphertext does not compress, and trying takes time.
_RAW = "USING COMPRESSION uncompressed"
_PASSING_CAUSE = re.compile(
    "no space left|permission denied|read-only|quota exceeded|file too large|could not set lock|out of memory", re.I
)


def _rows(position: int, entry: Entry) -> Iterator[Row]:
    value = entry.value
    yield position, 0, entry.event_id, entry.record, entry.wrapped_key, value and value[:_PART_BYTES]
    for part, start in enumerate(range(_PART_BYTES, len(value or b""), _PART_BYTES), 1):
        yield position, part, None, None, None, value and value[start : start + _PART_BYTES]


def _entry(first: Row, *rest: Row) -> Entry:
    _, _, event_id, record, wrapped_key, value = first
    return Entry(event_id, record, wrapped_key, b"".join(row[-1] for row in (first, *rest)) if rest else value)


class Database:
    def __init__(self, path: str) -> None:
        self._path = path
        self._connection = duckdb.connect(":memory:", config=_CONFIG | {"temp_directory": f"{path}.tmp"})

    def attach(self) -> None:
        quoted = self._path.replace("'", "''")
        is_read_only = os.path.exists(self._path) and not os.access(self._path, os.W_OK)
        mode = "READ_ONLY" if is_read_only else f"ROW_GROUP_SIZE {_ROW_GROUP}"
        self._run(f"ATTACH '{quoted}' AS log (TYPE duckdb, {mode})")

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
            raise self._damaged("it names no generation")
        generation, position = rows[0]
        last = self._run(f"SELECT event_id FROM log.events WHERE position = {position:d} AND part = 0")
        return Head(generation, position, last[0][0] if last else "")

    def known(self, event_ids: Collection[str]) -> set[str]:
        rows = self._run(
            "SELECT event_id FROM log.events WHERE event_id IN (SELECT unnest(?::VARCHAR[]))", list(event_ids)
        )
        return {event_id for (event_id,) in rows}

    def insert(self, after: int, entries: Sequence[Entry]) -> None:
        """All or none. After an error the caller closes the file, which rolls back."""
        rows = (row for position, entry in enumerate(entries, after + 1) for row in _rows(position, entry))
        self._run("BEGIN")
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

    def _entries(self, condition: str) -> list[tuple[int, Entry]]:
        rows = sorted(self._run(f"SELECT * FROM log.events WHERE {condition}"), key=itemgetter(0, 1))
        return [(position, _entry(*parts)) for position, parts in groupby(rows, itemgetter(0))]

    def _run(self, sql: str, *parameters: object) -> list[Row]:
        try:
            return self._connection.execute(sql, parameters).fetchall()
        except (duckdb.Error, UnicodeDecodeError) as error:
            raise self._translated(error) from error

    def _translated(self, error: Exception) -> CarpeOSError:
        cause = str(error).partition("\n")[0][:300]
        if passing := _PASSING_CAUSE.search(str(error).replace(self._path, "")):
            return StorageUnavailable(
                f"Cannot use {self._path}: {passing[0]}. Nothing was lost; mend that and try again."
            )
        return self._damaged(cause)

    def _damaged(self, cause: str) -> Damaged:
        return Damaged(
            f"{self._path} is damaged: {cause}. It was left as it is. "
            "Restore a backup or join your sync remote in a new home."
        )
