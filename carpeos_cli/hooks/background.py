"""Starts the one process that outlives a hook: it catches a zone up and exits."""

import os
import sys

from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.settings import Settings, switched_off


def start_catch_up(folder: ZoneFolder, settings: Settings, ended: str | None = None) -> None:
    """Its streams go nowhere and its session is its own, so no host waits for it or ends it.

    `ended` is the session that is over, if one is.
    """
    if not settings.flag("background") or switched_off("CARPEOS_BACKGROUND"):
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
        *([f"--ended={ended}"] if ended and ended.isprintable() else []),
    ]
    if sys.platform == "linux":
        silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)]
        os.posix_spawn(sys.executable, command, os.environ, file_actions=silence, setsid=True)
    else:
        import subprocess

        nowhere = subprocess.DEVNULL
        subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
