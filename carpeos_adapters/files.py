"""Small file operations. The hooks use them, so paths are plain strings: `pathlib` is slow to import."""

import errno
import os

from carpeos.errors import StorageUnavailable

TEMPORARY_PREFIX = "tmp-"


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


def write_atomically(path: str, *parts: bytes, durable: bool = True, replace: bool = True) -> None:
    """A reader sees all or nothing, and only the owner can read. Without `replace`, the first writer wins."""
    folder = os.path.dirname(path)
    temporary = os.path.join(folder, f"{TEMPORARY_PREFIX}{os.urandom(8).hex()}")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.writelines(parts)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if replace:
            os.replace(temporary, path)
        else:
            _link_unless_there(temporary, path)
    finally:
        remove(temporary)
    if durable:
        sync_folder(folder)


def sync_folder(path: str) -> None:
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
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


def _link_unless_there(temporary: str, path: str) -> None:
    try:
        os.link(temporary, path)
    except FileExistsError:
        return
    except OSError:
        # Some file systems have no hard links.
        if not os.path.exists(path):
            os.rename(temporary, path)
