"""Tells a file's format from its first lines, or a database's from its tables."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.registry import ALL_HOSTS
from carpeos_adapters.transcripts import aider, generic, specstory
from carpeos_adapters.transcripts.database import is_database, tables_in
from carpeos_adapters.transcripts.lines import Line, lines_of
from carpeos_adapters.transcripts.records import Format, Record, records_of

_HEADING_LINES = 10
_FIRST_RECORDS, _FIRST_RECORDS_IF_NAMED = 100, 2000
_LONGEST_DOCUMENT_LINES = 500_000


def format_of(path: Path, *, named: bool = True, hosts: Iterable[Host] | None = None) -> Format | None:
    """None when it is in no known format. A file that nobody `named` has to show more."""
    formats = [each for host in hosts or ALL_HOSTS.values() for each in host.formats()]
    if by_name := next((each for each in formats if each.file_for(path)), None):
        return by_name
    if is_database(path):
        tables = tables_in(path)
        return next((each for each in formats if each.tables and each.tables <= tables), None)
    filled = (line.text[:200] for line in lines_of(path) if line.problem or line.text.strip())
    heading = list(islice(filled, _HEADING_LINES))
    if path.name == aider.FILE_NAME or any(map(aider.recognises, heading)):
        return aider.FORMAT
    if any(map(specstory.recognises, heading)):
        return specstory.FORMAT
    if not heading:
        return generic.FORMAT if named else None
    if path.suffix.lower() == ".md":
        return None
    # Lines that cannot be stored still show the format, so that reading can say what is wrong with them.
    lines = (Line(line.number, line.text) for line in islice(lines_of(path), _LONGEST_DOCUMENT_LINES))
    for record in islice(records_of(lines), _FIRST_RECORDS_IF_NAMED if named else _FIRST_RECORDS):
        if isinstance(record, Record):
            if found := next((each for each in formats if each.recognises(record.fields)), None):
                return found
            if (generic.recognises if named else generic.is_surely_a_turn)(record.fields):
                return generic.FORMAT
    return None
