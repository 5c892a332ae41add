"""The temporary files that a killed writer leaves behind. They may hold words that were erased since."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from carpeos_adapters.files import TEMPORARY_PREFIX

_UNFINISHED = re.compile(rf"{TEMPORARY_PREFIX}[0-9a-f]{{16}}")
_LONGEST_WRITE_SECONDS = 600


def is_unfinished(name: str) -> bool:
    return _UNFINISHED.fullmatch(name) is not None


def remove_abandoned(folder: "str | os.PathLike[str]") -> None:
    for path in Path(folder).glob(f"{TEMPORARY_PREFIX}*"):
        with suppress(OSError):
            if is_unfinished(path.name) and time.time() - path.stat().st_mtime > _LONGEST_WRITE_SECONDS:
                path.unlink()
