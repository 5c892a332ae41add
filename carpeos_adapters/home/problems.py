"""The trace that hooks and background work leave for `doctor`. It holds causes, and never a person's text."""

import os
import time

from carpeos.errors import CarpeOSError
from carpeos_adapters.storage.files import make_private_folder, read_or_none, remove

_MAX_BYTES = 64_000


def note_problem(home: str, where: str, error: BaseException) -> str:
    """Returns the cause as noted. Never raises: it is the last thing that a failing hook does."""
    cause = " ".join(cause_of(error).replace(home, "HOME").split())
    try:
        make_private_folder(home)
        path = _path(home)
        if os.path.exists(path) and os.path.getsize(path) > _MAX_BYTES:
            os.replace(path, f"{path}.old")
        with open(path, "a", encoding="utf-8", errors="replace") as file:
            file.write(f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())}\t{where}\t{cause}\n")
    except (OSError, ValueError):
        pass
    return cause


def cause_of(error: BaseException) -> str:
    """Only our own messages are known to quote nothing private."""
    if isinstance(error, CarpeOSError):
        return str(error)
    return f"{type(error).__name__}: {error.strerror}" if isinstance(error, OSError) else type(error).__name__


def noted_problems(home: str) -> list[tuple[str, str, str]]:
    """Time, place and cause, oldest first."""
    lines = (read_or_none(_path(home)) or b"").decode(errors="replace").splitlines()
    return [(parts[0], parts[1], parts[2]) for line in lines if len(parts := line.split("\t")) == 3]


def clear_problems(home: str) -> None:
    remove(_path(home))
    remove(f"{_path(home)}.old")


def _path(home: str) -> str:
    return os.path.join(home, "problems.log")
