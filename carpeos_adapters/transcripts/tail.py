"""Reads the end of a host's transcript, for a hook that was sent no text."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from carpeos.domain.turn import Turn
from carpeos_adapters.transcripts.formats import format_of, read
from carpeos_adapters.transcripts.lines import Line, Problem, lines_of

TAIL_BYTES = 4_000_000


def latest_turns(path: Path) -> list[Turn]:
    """No turns when the file is gone or is not a host's transcript: hosts name files that they never write."""
    try:
        if not path.is_file():
            return []
        with path.open("rb") as file:
            format = format_of(file, path)
            if format not in ("claude", "codex"):
                return []
            lines = _last_lines(file, with_header=format == "codex")
            return [turn for turn in read(lines, format, path) if isinstance(turn, Turn)]
    except OSError:
        return []


def _last_lines(file: BinaryIO, *, with_header: bool) -> Iterator[Line | Problem]:
    start = max(os.fstat(file.fileno()).st_size - TAIL_BYTES, 0)
    if start and with_header:
        file.seek(0)
        yield from list(islice(lines_of(file), 1))
    file.seek(start)
    yield from islice(lines_of(file), 1 if start else 0, None)
