"""The objects of a JSON file: one to a line, in an array, or pretty-printed."""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from carpeos.domain.regexes import lazy_regex
from carpeos.domain.turn import Turn
from carpeos_adapters.transcripts.fields import Fields, usual_slip
from carpeos_adapters.transcripts.lines import Line, Problem

# Not strict, so that a tab typed into a string is accepted.
_JSON = json.JSONDecoder(strict=False)
_FILLER = r"(?:[\s,\]\0\x1a\x1e]|(?://|#|```)[^\n]*)*"  # With comments, and the fence round a pasted block.
_BETWEEN_OBJECTS = lazy_regex(rf"{_FILLER}(?:\[{_FILLER})?")
_OPENS_A_DOCUMENT = lazy_regex(r"\s*\[? ?\{\s*")


class Record(NamedTuple):
    line: int
    fields: Fields


class Format(NamedTuple):
    name: str
    read: Callable[[Iterable[Line], Path], Iterator[Turn | Problem]]
    """Gives the turns in the order they were said, and the lines that had to be skipped."""
    recognises: Callable[[Fields], bool] = lambda _: False
    """For JSON: whether an object near the file's start shows this format."""
    repeats_transcripts: bool = False
    """A host's list of prompts, which tells less about each than its transcripts did."""
    tables: frozenset[str] = frozenset()
    """For SQLite: those that show this format. See `database_format`."""
    file_for: Callable[[Path], Path | None] = lambda _: None
    """For a path whose name shows this format: the file to read, which may be a fuller one beside it."""
    has_own_ids: bool = False
    """Hooks, or the host's other store, give the same turns under other ids. So they are matched by their words."""
    time_step: timedelta = timedelta(0)
    """A turn may have been said this much later than its time."""
    is_a_hosts: bool = True
    """False for what other tools save, which lies in its project or is given one."""

    @property
    def is_one_conversation(self) -> bool:
        return self.is_a_hosts and not (self.tables or self.repeats_transcripts)


def records_of(lines: Iterable[Line]) -> Iterator[Record | Problem]:
    """Lines are streamed. From a pretty-printed object on, the file is read whole."""
    rest = iter(lines)
    for line in rest:
        if line.problem:
            yield line.problem
        else:
            yield from _objects_in([line, *rest] if _OPENS_A_DOCUMENT.fullmatch(line.text) else [line])


def feed(lines: Iterable[Line], take: Callable[[Fields], object]) -> Iterator[Problem]:
    """Hands each object to a reader that needs the whole file before it can give a turn, and gives the problems."""
    for record in records_of(lines):
        if isinstance(record, Problem):
            yield record
        else:
            take(record.fields)


def _objects_in(lines: list[Line]) -> Iterator[Record | Problem]:
    text = "\n".join(line.text for line in lines)
    start = end = row = 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and gap.end() < len(text):
        row, start = row + text.count("\n", start, gap.end()), gap.end()
        number = lines[row].number
        try:
            value, end = _JSON.raw_decode(text, start)
            if not isinstance(value, dict):
                raise TypeError
        except (ValueError, TypeError, RecursionError) as error:
            yield Problem(number, _cause_of(error))
            # Reading goes on with the next object that is indented like this one.
            margin = text[text.rfind("\n", 0, start) + 1 : start]
            if (end := text.find(f"\n{margin}{{", start)) < 0:
                return
        else:
            problems = (line.problem for line in lines[row : row + text.count("\n", start, end) + 1])
            yield next(filter(None, problems), Record(number, Fields(value)))


def _cause_of(error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "nested too deeply" if isinstance(error, RecursionError) else "not a JSON object"
    if error.pos == len(error.doc) or error.msg.startswith("Unterminated"):
        return "not valid JSON (it ends too soon, so it may be half-written)"
    return f"not valid JSON ({usual_slip(error.doc, error.pos) or error.msg.lower()} at column {error.colno})"
