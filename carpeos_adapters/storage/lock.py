"""A lock between processes that the system lets go of when its holder dies.

`filelock` would serve, but it imports asyncio, which takes longer than most of our commands.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from carpeos.errors import StorageUnavailable
from carpeos_adapters.storage.files import unavailable

_POLL_SECONDS = 0.01


class Busy(StorageUnavailable):
    code = "busy"


@contextmanager
def file_lock(path: str, timeout: float) -> Iterator[None]:
    """Not re-entrant. With a timeout of 0 it raises Busy at once when the lock is taken."""
    try:
        # A home that is read-only can still be read and verified.
        is_read_only = os.path.exists(path) and not os.access(path, os.W_OK)
        descriptor = os.open(path, os.O_RDONLY if is_read_only else os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise unavailable("lock", path, error) from error
    try:
        deadline = time.monotonic() + timeout
        while not _take(descriptor, path):
            if time.monotonic() >= deadline:
                raise Busy(f"Another CarpeOS process holds {path}. Try again when it has finished.")
            time.sleep(_POLL_SECONDS)
        yield
    finally:
        os.close(descriptor)


def is_taken(path: str) -> bool:
    try:
        with file_lock(path, 0):
            return False
    except Busy:
        return True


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
