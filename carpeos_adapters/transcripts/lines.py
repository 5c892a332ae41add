"""Streams a file's lines in bounded memory."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

from carpeos.domain.regexes import lazy_regex

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_LINE = 8_000_000
"""Characters, not counting embedded images."""
TOO_LONG = f"longer than the limit of {MAX_LINE:,} characters"
UNDECODABLE = "not UTF-8; convert the file, as in `iconv -f SHIFT_JIS -t UTF-8 OLD > NEW`, and import that"

_CHUNK = 1_000_000
_EMBEDDED_DATA = lazy_regex(r"(?<![A-Za-z0-9+/])([A-Za-z0-9+/]{16})[A-Za-z0-9+/]{4000,}")
_STRAY_BYTE = lazy_regex("[\udc80-\udcff]")


class Problem(NamedTuple):
    """Why a line was skipped, in words that quote nothing from it."""

    line: int
    reason: str


class Line(NamedTuple):
    number: int
    text: str
    problem: Problem | None = None
    """With one, the text only shows the file's structure, and must not be stored."""


def lines_of(path: Path, start: int = 0, *, longest: int = MAX_LINE) -> Iterator[Line]:
    """The lines from that byte on, without their endings."""
    number = 0
    with _unpacked(path) as file:
        try:
            encoding = json.detect_encoding(file.peek(4)[:4])
            if start:
                file.seek(start)
            stream = io.TextIOWrapper(file, encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")
            for number, chunk in enumerate(iter(lambda: stream.readline(_CHUNK), ""), 1):
                yield _line(number, _long_line(chunk, stream, longest) if _continues(chunk) else chunk)
        except (zstd.ZstdError, zlib.error, EOFError):
            yield Line(number + 1, "", Problem(number + 1, "the compressed data is damaged from here on"))


def _unpacked(path: Path) -> io.BufferedReader:
    suffix = path.suffix.lower()
    if suffix == ".zst":
        return io.BufferedReader(zstd.open(path))
    return io.BufferedReader(gzip.open(path)) if suffix == ".gz" else path.open("rb")


def _line(number: int, text: str | None) -> Line:
    if text is None:
        return Line(number, "", Problem(number, TOO_LONG))
    is_undecodable = not text.isascii() and _STRAY_BYTE.search(text)
    return Line(number, text.rstrip("\n").lstrip("\ufeff"), Problem(number, UNDECODABLE) if is_undecodable else None)


def _continues(chunk: str) -> bool:
    return len(chunk) == _CHUNK and not chunk.endswith("\n")


def _long_line(chunk: str, stream: TextIO, longest: int) -> str | None:
    """Pasted screenshots make a prompt's line huge, so base64 is dropped on the way. None if it is still too long."""
    parts = []
    size = 0
    while True:
        if size <= longest:
            parts.append(_EMBEDDED_DATA.sub(r"\1", chunk))
            size += len(parts[-1])
        if not _continues(chunk):
            return "".join(parts) if size <= longest else None
        chunk = stream.readline(_CHUNK)
