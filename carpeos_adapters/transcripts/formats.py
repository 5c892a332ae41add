"""Tells a file's format from its first lines, and reads it."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Literal

from carpeos.domain.turn import Turn
from carpeos_adapters.hosts.claude import history as claude
from carpeos_adapters.hosts.codex import history as codex
from carpeos_adapters.transcripts import aider, generic, specstory
from carpeos_adapters.transcripts.lines import Line, Problem, lines_of
from carpeos_adapters.transcripts.records import Record, records_of

Format = Literal["claude", "codex", "specstory", "aider", "generic"]

_HEADING_LINES = 10
_FIRST_RECORDS, _FIRST_RECORDS_IF_NAMED = 100, 2000


def format_of(file: BinaryIO, path: Path, *, named: bool = True) -> Format | None:
    """None when it is in no known format. A file that nobody `named` has to show more."""
    file.seek(0)
    filled = (line for line in lines_of(file) if isinstance(line, Problem) or line.text.strip())
    heading = [line.text[:200] if isinstance(line, Line) else "" for line in islice(filled, _HEADING_LINES)]
    if path.name == aider.FILE_NAME or any(map(aider.recognises, heading)):
        return "aider"
    if any(map(specstory.recognises, heading)):
        return "specstory"
    if not heading:
        return "generic" if named else None
    if path.suffix.lower() == ".md":
        return None
    file.seek(0)
    records = islice(records_of(lines_of(file)), _FIRST_RECORDS_IF_NAMED if named else _FIRST_RECORDS)
    return _format_of_records(records, named)


def _format_of_records(records: Iterable[Record | Problem], named: bool) -> Format | None:
    for record in records:
        if isinstance(record, Problem):
            continue
        if claude.recognises(record.fields):
            return "claude"
        if codex.recognises(record.fields):
            return "codex"
        if (generic.recognises if named else generic.is_surely_a_turn)(record.fields):
            return "generic"
    return None


def read(lines: Iterable[Line | Problem], format: Format, path: Path) -> Iterator[Turn | Problem]:
    """The turns in the order they were said, and between them the lines that had to be skipped."""
    if format == "aider":
        return aider.read(lines, path)
    if format == "specstory":
        return specstory.read(lines, path)
    return {"claude": claude.read, "codex": codex.read, "generic": generic.read}[format](records_of(lines))
