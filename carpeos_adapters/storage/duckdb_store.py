"""The event store on DuckDB.

DuckDB admits one process at a time, so the file is open only while this process holds the lock. A small file beside
it tells the head, which lets a read that finds nothing new do without the lock and without DuckDB.

Closing the file moves DuckDB's write-ahead log into it, which writes megabytes. The process that follows a turn leaves
that for later. DuckDB drops the damaged end of such a log in silence, so the note then says how far it must reach.
"""

import os
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

from carpeos.app.batches import batches
from carpeos.errors import CarpeOSError, Damaged
from carpeos.ports import Entry, Head
from carpeos_adapters.storage.files import make_private_folder, remove, sync_folder, unavailable, write_atomically
from carpeos_adapters.storage.head_note import last_noted, note_for, note_path, noted_head, noted_in_wal, wal_path
from carpeos_adapters.storage.lock import file_lock

if TYPE_CHECKING:
    from carpeos_adapters.storage.duckdb_file import Database

_PAGE = 1000


class DuckDBEventStore:
    def __init__(
        self, path: "str | os.PathLike[str]", *, lock_timeout: float = 120, postpones_checkpoints: bool = False
    ) -> None:
        self._path = os.path.abspath(path)
        self._head_path = note_path(self._path)
        self._lock_timeout = lock_timeout
        self._postpones_checkpoints = postpones_checkpoints
        self._wal_checked_at: str | None = None
        self._threads = threading.RLock()
        self._depth = 0
        self._database: Database | None = None
        self._open_head: Head | None = None

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self._threads, ExitStack() as outermost:
            if self._depth == 0:
                with self._file_errors():
                    make_private_folder(os.path.dirname(self._path))
                outermost.enter_context(file_lock(f"{self._path}.lock", self._lock_timeout))
                outermost.callback(self._detach)
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1

    def head(self) -> Head:
        if head := self._open_head or self._noted_head():
            return head
        with self.locked():
            return self._noted_head() or self._attach()[1]

    def append(self, entries: Sequence[Entry]) -> int:
        with self.locked():
            database, head = self._attach()
            by_id = {entry.event_id: entry for entry in reversed(entries)}
            known = database.known(by_id)
            new = [
                by_id[event_id]
                for event_id in dict.fromkeys(entry.event_id for entry in entries)
                if event_id not in known
            ]
            if new:
                # Such a note is out of date once the write-ahead log grows, and has to outlast a crash.
                if not noted_in_wal(self._path):
                    self._void_head()
                try:
                    with self._file_errors():
                        database.insert(head.position, new)
                        database.save()
                except BaseException:
                    self._abandon()
                    raise
                self._open_head = Head(head.generation, head.position + len(new), new[-1].event_id)
            return len(new)

    def read(self, after: int, limit: int) -> list[tuple[int, Entry]]:
        with self.locked():
            return self._attach()[0].between(after + 1, after + limit)

    def fetch(self, positions: Collection[int]) -> dict[int, Entry]:
        with self.locked():
            return dict(self._attach()[0].at(positions))

    def rewrite(self, change: Callable[[Entry], Entry]) -> None:
        """Deleted rows stay readable in a DuckDB file, so the entries are copied into a new one."""

        def make_way() -> None:
            # The old write-ahead log must be gone first. A checkpoint leaves one that holds only a torn write.
            self.checkpoint()
            self._abandon()
            self._void_head()
            remove(wal_path(self._path))

        with self.locked():
            database, head = self._attach()
            starts = range(0, head.position, _PAGE)
            self._new_file(
                ([change(each) for _, each in database.between(at + 1, at + _PAGE)] for at in starts), make_way
            )
            self._attach()

    def replace(self, entries: Iterable[Entry], move_aside: Callable[[str], None]) -> None:
        """Starts a new file without opening the old one. `move_aside` takes the old files once the new is whole."""

        def make_way() -> None:
            # While the note is there and the file is not, nobody starts an empty log.
            self._void_head()
            for path in filter(os.path.exists, (self._path, wal_path(self._path))):
                move_aside(path)

        with self.locked():
            self._abandon()
            self._new_file(batches(entries, _PAGE), make_way)
            self._attach()

    def checkpoint(self) -> None:
        """Moves the write-ahead log into the database."""
        with self.locked():
            if os.path.exists(wal_path(self._path)):
                self._attach()[0].checkpoint()
            self._detach()

    def release(self) -> None:
        """Closes the file and keeps the lock, so that its bytes can be read."""
        self._detach()

    def _attach(self) -> tuple["Database", Head]:
        from carpeos_adapters.storage.duckdb_file import open_database

        if not os.path.exists(self._path):
            self._create()
        was_open = self._database is not None
        if self._database is None:
            self._database = open_database(self._path)
            if self._postpones_checkpoints:
                self._database.postpone_checkpoints()
        if self._open_head is None:
            try:
                self._check_wal(self._database)
                # Asking the database takes longer than opening it, which one run does a dozen times.
                known = self._noted_head() if was_open else None
                self._database.attach()
                self._open_head = known or self._head_in(self._database)
            except BaseException:
                self._abandon()
                raise
        return self._database, self._open_head

    def _head_in(self, database: "Database") -> Head:
        head = database.head()
        # Where the last id cannot be read, the note still lets the snapshots answer.
        noted = last_noted(self._path) if head.position and not head.last_event else ""
        return Head.of(noted) if noted.startswith(head.stamp) else head

    def _check_wal(self, database: "Database") -> None:
        """Read-only, so that a log which is cut short, or belongs to another copy, is left for `repair` as it is."""
        from carpeos_adapters.storage.duckdb_file import damaged

        noted = noted_in_wal(self._path)
        is_checked = noted is not None and noted == self._wal_checked_at == noted_head(self._path)
        if is_checked or not (noted or os.path.exists(wal_path(self._path))):
            return
        database.attach(read_only=True)
        left = Head.of(noted) if noted else None
        if not database.has_each_position_once() or (left and database.id_at(left.position) != left.last_event):
            raise damaged(self._path, f"it does not go together with {wal_path(self._path)}, or that is cut short")
        database.detach()

    def _detach(self) -> None:
        head, self._open_head = self._open_head, None
        if head is None or self._database is None:
            return
        try:
            self._database.detach()
        except CarpeOSError:
            # What was committed is safe in the write-ahead log, and the next process to open the file finds it.
            self._abandon()
            return
        with suppress(OSError):
            if self._noted_head() != head:
                if os.path.exists(wal := wal_path(self._path)):
                    os.chmod(wal, 0o600)
                write_atomically(self._head_path, note_for(self._path, head.stamp), durable=False)
        self._wal_checked_at = head.stamp

    def _abandon(self) -> None:
        database, self._database, self._open_head = self._database, None, None
        if database:
            database.close()

    def _create(self) -> None:
        if os.path.exists(self._head_path):
            raise Damaged(f"{self._path} is missing. Put it back, or run `carpeos repair` to go on with what is left.")
        self._new_file((), make_way=lambda: None)

    def _new_file(self, pages: Iterable[Sequence[Entry]], make_way: Callable[[], None]) -> None:
        """`make_way` is called once the new file is whole, just before it takes the database's name."""
        from carpeos_adapters.storage.duckdb_file import open_database

        path = f"{self._path}.new"
        with self._file_errors(), ExitStack() as cleanup:
            for leftover in (path, wal_path(path)):
                remove(leftover)
                cleanup.callback(remove, leftover)
            database = open_database(path)
            cleanup.callback(database.close)
            database.attach()
            database.create(os.urandom(8).hex())
            for number, page in enumerate(pages):
                database.insert(number * _PAGE, page)
            # Closing would do this too, but DuckDB 1.4 keeps quiet when it fails there, as on a full disk.
            database.checkpoint()
            database.detach()
            os.chmod(path, 0o600)
            make_way()
            os.replace(path, self._path)
            sync_folder(os.path.dirname(self._path))

    def _noted_head(self) -> Head | None:
        noted = noted_head(self._path)
        return Head.of(noted) if noted else None

    def _void_head(self) -> None:
        with self._file_errors(), open(self._head_path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)):
            pass

    @contextmanager
    def _file_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise unavailable("write", self._path, error) from error
