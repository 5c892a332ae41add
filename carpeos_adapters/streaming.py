"""Writes a file that is too large to hold in memory, all or nothing."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from carpeos_adapters.files import TEMPORARY_PREFIX, remove, sync_folder, unavailable


@contextmanager
def written_atomically(path: str) -> Iterator[IO[bytes]]:
    """Only the owner can read the file, and it takes its name when the block ends without an error."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    try:
        os.makedirs(folder, exist_ok=True)
        descriptor, temporary = tempfile.mkstemp(prefix=TEMPORARY_PREFIX, dir=folder)
        try:
            with open(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            os.replace(temporary, target)
        finally:
            remove(temporary)
        sync_folder(folder)
    except OSError as error:
        raise unavailable("write", path, error) from error
