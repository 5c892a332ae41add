"""A file that the person asked for, at a path of their choosing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from carpeos_adapters.storage.files import AtomicFile, unavailable


@contextmanager
def user_file(path: str) -> Iterator[IO[bytes]]:
    """Written whole or not at all, through a link if the path is one."""
    target = os.path.realpath(path)
    try:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with AtomicFile(target) as file:
            yield file
    except OSError as error:
        raise unavailable("write", path, error) from error
