"""Streams the objects of a JSON file: one to a line, in an array, or pretty-printed."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from carpeos_adapters.transcripts.fields import Fields
from carpeos_adapters.transcripts.lines import MAX_LINE, Line, Problem, too_long

# Not strict, so that a tab typed into a string is accepted.
JSON = json.JSONDecoder(strict=False)

_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]\0\x1a\x1e]*")
_OPENING = re.compile(r"([ \t]*)(?:\[ ?)?\{\s*")


class Record(NamedTuple):
    line: int
    fields: Fields


def records_of(lines: Iterable[Line | Problem]) -> Iterator[Record | Problem]:
    for line in _unfolded(lines):
        if isinstance(line, Problem):
            yield line
        else:
            yield from _objects_in(line)


def _objects_in(line: Line) -> Iterator[Record | Problem]:
    position = 0
    while (position := _next_value(line.text, position)) < len(line.text):
        try:
            value, position = JSON.raw_decode(line.text, position)
        except RecursionError:
            yield Problem(line.number, "nested too deeply")
            return
        except ValueError as error:
            yield Problem(line.number, f"not valid JSON ({_cause_of(error)})")
            return
        if not isinstance(value, dict):
            yield Problem(line.number, "not a JSON object")
            return
        yield Record(line.number, Fields(value))


def _cause_of(error: ValueError) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "a number is too long"
    if error.pos == len(error.doc) or error.msg.startswith("Unterminated"):
        return "it ends too soon, so it may be half-written"
    return f"{error.msg.lower()} at column {error.colno}"


def _next_value(text: str, position: int) -> int:
    gap = _BETWEEN_OBJECTS.match(text, position)
    if gap is None or gap[0].count("[") > 1:  # Only the file's own array is looked through.
        return position
    return gap.end()


def _unfolded(lines: Iterable[Line | Problem]) -> Iterator[Line | Problem]:
    """Joins the lines of a pretty-printed object, which ends at the next brace that is indented like its first."""
    block: _Block | None = None
    for line in lines:
        if isinstance(line, Problem):
            yield line
            continue
        if block and line.text.startswith(block.indent + "{"):
            yield block.joined()
            block = None
        if block is None and (opening := _OPENING.fullmatch(line.text)):
            block = _Block(line.number, opening[1])
        if block is None:
            yield line
            continue
        block.add(line.text)
        if line.text.startswith(block.indent + "}") and not line.text.rstrip().endswith("{"):
            yield block.joined()
            block = None
    if block:
        yield block.joined()


class _Block:
    def __init__(self, number: int, indent: str) -> None:
        self.indent = indent
        self._number = number
        self._lines: list[str] = []
        self._size = 0

    def add(self, text: str) -> None:
        self._size += len(text) + 1
        if self._size <= MAX_LINE:
            self._lines.append(text)

    def joined(self) -> Line | Problem:
        return Line(self._number, "\n".join(self._lines)) if self._size <= MAX_LINE else too_long(self._number)
