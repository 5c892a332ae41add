"""The trace that hooks and background work leave for `doctor`. It holds causes, and never a person's text."""

import os
import time

from carpeos.errors import CarpeOSError
from carpeos_adapters.storage.files import make_private_folder, read_or_none, remove, write_atomically

_MAX_BYTES = 64_000
_RESERVED_BYTES = 1024
_NO_ROOM = "The disk was full or could not be written."


def reserve_room(home: str) -> None:
    """Keeps a file ready for the one problem that must be noted when the disk is full."""
    path = _path(home, "reserve")
    try:
        if not os.path.exists(path):
            write_atomically(path, b" " * _RESERVED_BYTES, durable=False)
    except OSError:
        pass


def note_problem(home: str, where: str, error: BaseException) -> str:
    """Returns the cause as noted. Never raises: it is the last thing that a failing hook does."""
    cause = " ".join(cause_of(error).replace(home, "HOME").split())
    # The line feed comes first, to end a line that a full disk has cut short.
    line = f"\n{_time(time.time())}\t{where}\t{cause}".encode(errors="replace")
    for write in (_append, _use_reserve):
        try:
            write(home, line)
            break
        except (OSError, ValueError):
            continue
    return cause


def cause_of(error: BaseException) -> str:
    """Only our own messages are known to quote nothing private."""
    if isinstance(error, CarpeOSError):
        return str(error)
    return f"{type(error).__name__}: {error.strerror}" if isinstance(error, OSError) else type(error).__name__


def noted_problems(home: str, since: float = 0) -> list[tuple[str, str, str]]:
    """Time, place and cause, oldest first. `since` is in epoch seconds."""
    problems = _parsed(read_or_none(_path(home)) or b"")
    if (reserved := read_or_none(full := _path(home, "full"))) is not None:
        problems += _parsed(reserved) or [(_time(os.path.getmtime(full)), "capture-hook", _NO_ROOM)]
    return sorted((each for each in problems if each[0] >= _time(since)), key=lambda each: each[0])


def clear_problems(home: str) -> None:
    for kind in ("log", "log.old", "full"):
        remove(_path(home, kind))


def _append(home: str, line: bytes) -> None:
    make_private_folder(home)
    path = _path(home)
    if os.path.exists(path) and os.path.getsize(path) > _MAX_BYTES:
        os.replace(path, f"{path}.old")
    with open(path, "ab") as file:
        file.write(line)


def _use_reserve(home: str, line: bytes) -> None:
    """The name and time alone tell of the problem, where even writing in place takes room."""
    path = _path(home, "full")
    if not os.path.exists(path):
        os.rename(_path(home, "reserve"), path)
    os.utime(path)
    with open(path, "r+b") as file:
        # A lost capture is what must be told, so no other problem is written over it.
        if b"\tcapture-hook\t" in line or not file.read().strip():
            file.seek(0)
            file.write(line[:_RESERVED_BYTES].ljust(_RESERVED_BYTES))


def _parsed(content: bytes) -> list[tuple[str, str, str]]:
    lines = content.decode(errors="replace").splitlines()
    return [(parts[0], parts[1], parts[2].strip()) for line in lines if len(parts := line.split("\t")) == 3]


def _time(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _path(home: str, kind: str = "log") -> str:
    return os.path.join(home, f"problems.{kind}")
