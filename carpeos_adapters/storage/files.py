"""Small file operations. The hooks use them, so paths are plain strings: `pathlib` is slow to import."""

import errno
import io
import os
import sys
import time

from carpeos.errors import StorageUnavailable

TEMPORARY_PREFIX = "tmp-"
_LONGEST_WRITE_SECONDS = 600
_TRIES_ON_WINDOWS = 50


def make_private_folder(path: str) -> None:
    """Unlike `os.makedirs`, closes every folder that it makes to others."""
    if os.path.isdir(path):
        return
    if (parent := os.path.dirname(path)) != path:
        make_private_folder(parent)
    try:
        os.mkdir(path, 0o700)
    except FileExistsError:
        if not os.path.isdir(path):
            raise
    sync_folder(parent)


def read_or_none(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def remove(path: str) -> None:
    try:  # noqa: SIM105 (contextlib is slow to import)
        os.unlink(path)
    except FileNotFoundError:
        pass


class AtomicFile:
    """A file that only its owner can read, and that takes its name when the `with` block ends without an error.

    Without `replace`, the first writer wins.
    """

    def __init__(self, path: str, *, durable: bool = True, replace: bool = True) -> None:
        self._path, self._durable, self._replace = path, durable, replace
        self._temporary = os.path.join(os.path.dirname(path), f"{TEMPORARY_PREFIX}{os.urandom(8).hex()}")

    def __enter__(self) -> io.BufferedWriter:
        self._file = open(self._temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))
        return self._file

    def __exit__(self, error: object, *_: object) -> None:
        try:
            with self._file as file:
                if error:
                    return
                if self._durable:
                    file.flush()
                    _flush(file.fileno())
            (_replace if self._replace else _link_unless_there)(self._temporary, self._path)
        finally:
            remove(self._temporary)
        if self._durable:
            sync_folder(os.path.dirname(self._path))


def write_atomically(path: str, *parts: bytes, durable: bool = True, replace: bool = True) -> None:
    with AtomicFile(path, durable=durable, replace=replace) as file:
        file.writelines(parts)


def is_unfinished(name: str) -> bool:
    """Whether an `AtomicFile` gave the name."""
    mark = name.removeprefix(TEMPORARY_PREFIX)
    return mark != name and len(mark) == 16 and not mark.strip("0123456789abcdef")


def remove_abandoned(folder: "str | os.PathLike[str]") -> None:
    """Delete what killed writers left behind."""
    try:
        for entry in list(os.scandir(folder)):
            if is_unfinished(entry.name) and time.time() - entry.stat().st_mtime > _LONGEST_WRITE_SECONDS:
                remove(entry.path)
    except OSError:
        pass


def sync_folder(path: str) -> None:
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            _flush(descriptor)
        except OSError as error:
            # Network and FUSE mounts cannot sync a folder.
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):
                raise
        finally:
            os.close(descriptor)


def unavailable(action: str, path: str, error: OSError) -> StorageUnavailable:
    return StorageUnavailable(
        f"Cannot {action} {path}: {error.strerror or error}. Nothing was lost; mend that and try again."
    )


def _flush(descriptor: int) -> None:
    """On macOS, `fsync` leaves the data in the drive's cache."""
    if sys.platform == "darwin":
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOTTY):
                raise
    os.fsync(descriptor)


def _replace(temporary: str, path: str) -> None:
    """Windows refuses while anyone has the file open, as a hook that reads it or a virus scanner does for a moment."""
    for _ in range(_TRIES_ON_WINDOWS if sys.platform == "win32" else 0):
        try:
            return os.replace(temporary, path)
        except PermissionError:
            time.sleep(0.02)
    return os.replace(temporary, path)


def _link_unless_there(temporary: str, path: str) -> None:
    try:
        os.link(temporary, path)
    except FileExistsError:
        return
    except OSError:
        # Some file systems have no hard links.
        if not os.path.exists(path):
            os.rename(temporary, path)
