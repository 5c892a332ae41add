"""Streams a file's lines, whatever it was saved with, in bounded memory."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple, TextIO

from carpeos.domain.evidence import repair

MAX_LINE = 8_000_000
"""Characters, not counting embedded images."""

_CHUNK = 1_000_000
_EMBEDDED_DATA = re.compile(r"(?<![A-Za-z0-9+/])([A-Za-z0-9+/]{16})[A-Za-z0-9+/]{4000,}")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
# Each code page, with what shows that it was the right guess.
_CODE_PAGES = (("cp932", re.compile("[ぁ-ヿ]{2}")), ("euc_kr", re.compile("^[^一-鿿]*?[가-힣]{2}[^一-鿿]*+$")))


class Line(NamedTuple):
    number: int
    text: str


class Problem(NamedTuple):
    """Why a line was skipped, in words that quote nothing from it."""

    line: int
    reason: str


def too_long(number: int) -> Problem:
    return Problem(number, f"longer than the limit of {MAX_LINE:,} characters")


def lines_of(file: BinaryIO) -> Iterator[Line | Problem]:
    """The lines from the file's position on, without their endings. The file stays open."""
    start = file.tell()
    encoding = json.detect_encoding(file.read(4))
    file.seek(start)
    stream = io.TextIOWrapper(file, encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")
    try:
        for number, chunk in enumerate(iter(lambda: stream.readline(_CHUNK), ""), 1):
            text = _long_line(chunk, stream) if _continues(chunk) else chunk
            yield too_long(number) if text is None else Line(number, _mended(text).rstrip("\n").lstrip("\ufeff"))
    finally:
        if not file.closed:
            stream.detach()


def decode(data: bytes) -> str:
    """The same reading, for bytes that are at hand."""
    encoding = json.detect_encoding(data)
    return _mended(data.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace"))


def _continues(chunk: str) -> bool:
    return len(chunk) == _CHUNK and not chunk.endswith("\n")


def _long_line(chunk: str, stream: TextIO) -> str | None:
    """Pasted screenshots make a prompt's line huge, so base64 is dropped on the way. None if it is still too long."""
    parts = []
    size = 0
    while True:
        if size <= MAX_LINE:
            parts.append(_EMBEDDED_DATA.sub(r"\1", chunk))
            size += len(parts[-1])
        if not _continues(chunk):
            return "".join(parts) if size <= MAX_LINE else None
        chunk = stream.readline(_CHUNK)


def _mended(text: str) -> str:
    """Bytes that are not UTF-8 are read in the code page that Windows would have saved them in."""
    if text.isascii() or not _STRAY_BYTE.search(text):
        return text
    data = text.encode("utf-8", "surrogateescape")
    # A broken byte among good multi-byte characters is damage, not another encoding.
    if len(_STRAY_BYTE.findall(text)) * 4 > len(data) - len(data.decode("ascii", "ignore")):
        for encoding, script in _CODE_PAGES:
            with suppress(UnicodeDecodeError):
                if script.search(decoded := data.decode(encoding)):
                    return decoded
    return repair(text)
