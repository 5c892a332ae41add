"""Starts the one process that outlives a hook: it catches a zone up and exits."""

import os
import sys

from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.settings import Settings, switched_off

# Windows has no sessions, but these flags of CreateProcess.
_NO_WINDOW, _OWN_GROUP, _OUTSIDE_THE_JOB = 0x08000000, 0x00000200, 0x01000000


def works_in_background(settings: Settings) -> bool:
    return settings.flag("background") and not switched_off("CARPEOS_BACKGROUND")


def start_catch_up(
    folder: ZoneFolder, settings: Settings, ended: str | None = None, *, unless_fruitless: bool = False
) -> None:
    """Its streams go nowhere and its session is its own, so no host waits for it or ends it.

    `ended` is the session that is over, if one is.
    """
    if not works_in_background(settings):
        return
    # -P: the working directory is somebody's repository, and nothing may be imported from it.
    command = [
        sys.executable,
        "-P",
        "-m",
        "carpeos_cli",
        "catch-up",
        "--home",
        folder.home,
        "--trust-zone",
        folder.zone,
        *(["--mid-session"] if ended is None else []),
        *(["--unless-fruitless"] if unless_fruitless else []),
        *([f"--ended={ended}"] if ended and ended.isprintable() else []),
    ]
    if sys.platform == "linux":
        silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)]
        os.posix_spawn(sys.executable, command, os.environ, file_actions=silence, setsid=True)
    elif sys.platform == "win32":
        try:
            _start(command, _NO_WINDOW | _OWN_GROUP | _OUTSIDE_THE_JOB)
        except PermissionError:  # The host's job lets no process leave.
            _start(command, _NO_WINDOW | _OWN_GROUP)
    else:
        _start(command)


def _start(command: list[str], flags: int = 0) -> None:
    from subprocess import DEVNULL, Popen

    Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True, creationflags=flags)
