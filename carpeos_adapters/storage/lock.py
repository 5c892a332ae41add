"""A lock between processes that the system lets go of when its holder dies.

The holder writes its name into the file and keeps touching it, so a waiter can tell a stopped process from a busy
one. `filelock` does neither, and imports asyncio, which takes longer than a hook may.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from carpeos.errors import StorageUnavailable
from carpeos_adapters.storage.files import unavailable

_POLL_SECONDS = 0.01
_BEAT_SECONDS = 0.5
_STOPPED_SECONDS = 6
# A waiter sees the silence for itself too, since the clock may have jumped.
_WATCHED_SECONDS = 2.5
_NAME_BYTES = 64


class Busy(StorageUnavailable):
    code = "busy"


@contextmanager
def file_lock(path: str, timeout: float) -> Iterator[None]:
    """Not re-entrant. Raises Busy after `timeout` seconds, or sooner when the holder has stopped."""
    try:
        # A home that is read-only can still be read and verified.
        is_read_only = os.path.exists(path) and not os.access(path, os.W_OK)
        descriptor = os.open(path, os.O_RDONLY if is_read_only else os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise unavailable("lock", path, error) from error
    try:
        _wait_for(descriptor, path, timeout)
        with _signed(descriptor, path):
            yield
    finally:
        os.close(descriptor)


def is_taken(path: str) -> bool:
    try:
        with file_lock(path, 0):
            return False
    except Busy:
        return True


def _wait_for(descriptor: int, path: str, timeout: float) -> None:
    started = since = time.monotonic()
    last_beat = None
    while not _take(descriptor, path):
        now, beat, holder = time.monotonic(), os.fstat(descriptor).st_mtime, _holder(descriptor)
        if beat != last_beat:
            last_beat, since = beat, now
        if holder and now - since > _WATCHED_SECONDS and max(now - since, time.time() - beat) > _STOPPED_SECONDS:
            raise Busy(
                f"Process {holder} holds {path} and has stopped, as after Ctrl-Z."
                " Let it go on (`fg`, or `kill -CONT`) or end it; nothing is lost either way."
            )
        if now - started >= timeout:
            who = f"Process {holder}" if holder else "Another process"
            raise Busy(f"{who} holds {path}. Try again when it has finished.")
        time.sleep(_POLL_SECONDS)


@contextmanager
def _signed(descriptor: int, path: str) -> Iterator[None]:
    released = threading.Event()

    def beat() -> None:
        while not released.wait(_BEAT_SECONDS):
            with suppress(OSError):
                os.utime(path)

    _sign(descriptor, f"{os.getpid()} ({_command()})")
    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        released.set()
        _sign(descriptor, "")


def _sign(descriptor: int, name: str) -> None:
    """In place, so that it needs no room on a full disk."""
    with suppress(OSError):
        os.lseek(descriptor, 0, os.SEEK_SET)
        os.write(descriptor, name.encode("ascii", "replace")[:_NAME_BYTES].ljust(_NAME_BYTES))
        os.lseek(descriptor, 0, os.SEEK_SET)


def _holder(descriptor: int) -> str:
    try:
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            name = file.read(_NAME_BYTES)
            file.seek(0)
    except OSError:
        return ""
    return name.decode("ascii", "replace").strip()


def _command() -> str:
    """The program, and our own command word. Any other argument may be the person's text."""
    program, word, *_ = *map(os.path.basename, sys.argv), "", ""
    # The hooks and the catch-up are started through Python itself.
    is_ours = program == "carpeos" or "carpeos_cli.entry" in sys.modules
    return f"carpeos {word}" if is_ours and word.replace("-", "").isalpha() else program


def _take(descriptor: int, path: str) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError as error:
        raise unavailable("lock", path, error) from error
    return True
