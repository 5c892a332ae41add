"""A remote in a folder, which Dropbox, Syncthing or a network drive may carry to other machines."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from carpeos.errors import StorageUnavailable
from carpeos_adapters.remotes.limits import CHUNK_BYTES, checked_name, read_bounded
from carpeos_adapters.storage.files import (
    is_unfinished,
    make_private_folder,
    remove_abandoned,
    unavailable,
    write_atomically,
)


class FolderBlobStore:
    """The folder must exist: a drive that is not mounted is unreachable, and not a remote that was wiped."""

    def __init__(self, root: "str | os.PathLike[str]") -> None:
        self._root = Path(root)

    def put(self, name: str, data: bytes) -> None:
        with self._at(name, "write") as path:
            make_private_folder(str(path.parent))
            write_atomically(str(path), data)
            remove_abandoned(path.parent)

    def get(self, name: str) -> bytes | None:
        with self._at(name, "read") as path, suppress(FileNotFoundError, NotADirectoryError), path.open("rb") as file:
            return read_bounded(iter(lambda: file.read(CHUNK_BYTES), b""))
        return None

    def names(self, prefix: str) -> Iterator[str]:
        folder = prefix.rpartition("/")[0]
        with self._at(folder or None, "list") as path:
            found = list(_files_under(path, f"{folder}/" if folder else ""))
        return (name for name in found if name.startswith(prefix))

    def delete(self, name: str) -> None:
        with self._at(name, "delete") as path, suppress(FileNotFoundError, NotADirectoryError):
            path.unlink()

    @contextmanager
    def _at(self, name: str | None, action: str) -> Iterator[Path]:
        path = self._root if name is None else self._root / checked_name(name)
        try:
            if not self._root.is_dir():
                raise StorageUnavailable(
                    f"The remote folder {self._root} is not there. Mount it, or make it anew to have it filled again."
                )
            yield path
        except OSError as error:
            raise unavailable(action, str(path), error) from error


def _files_under(folder: Path, prefix: str) -> Iterator[str]:
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as found:
        for each in found:
            if each.is_dir(follow_symlinks=False):
                with suppress(PermissionError):
                    yield from _files_under(Path(each.path), f"{prefix}{each.name}/")
            elif each.is_file() and not is_unfinished(each.name):
                yield prefix + each.name
