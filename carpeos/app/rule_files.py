"""The lines of rule files as records. They stand beside the view and are no part of it, so they change no status."""

from collections.abc import Iterable, Iterator

from carpeos.domain.ids import derive_id, normalise
from carpeos.domain.record import FileSource, Record
from carpeos.domain.rule_file import RuleFile, RuleLine
from carpeos.domain.status.view import View, ViewRow
from carpeos.domain.turn import Reach

PREFIX = "doc"
_LIST_MARKS = "-*+•0123456789.) "


def rows_of(files: Iterable[RuleFile], view: View) -> list[ViewRow]:
    rows: dict[str, ViewRow] = {}
    for file in files:
        project = view.projects.key_of(file.place)
        for _, record in lines_of(file, view):
            rows.setdefault(
                record.id, ViewRow(record=record, ids=(record.id,), evidence_ids=(), place=file.place, project=project)
            )
    return list(rows.values())


def lines_of(file: RuleFile, view: View) -> Iterator[tuple[RuleLine, Record]]:
    """Without those that the person shared: their memory speaks for itself."""
    first_meaning: dict[str, str] = {}
    for line in file.lines:
        if shared_memory(line, view) is None:
            # The id goes by the line's own words, so it stays when the line moves, even under another heading.
            words = normalise(line.quote).lstrip(_LIST_MARKS)
            is_first = first_meaning.setdefault(words, line.statement) == line.statement
            yield line, _record_of(file, line, (words,) if is_first else (words, line.statement), view)


def shared_in(files: Iterable[RuleFile]) -> set[str]:
    """The starts of the ids of the memories that were shared there. A view for these files has to have those."""
    return {line.shared_as for file in files for line in file.lines if line.shared_as}


def shared_memory(line: RuleLine, view: View) -> ViewRow | None:
    start = line.shared_as
    return next((row for an_id, row in view.by_id.items() if an_id.startswith(start)), None) if start else None


def _record_of(file: RuleFile, line: RuleLine, identity: tuple[str, ...], view: View) -> Record:
    project = view.projects.key_of(file.place)
    return Record(
        id=derive_id(PREFIX, project, file.path, *identity),
        kind=line.kind,
        status=line.standing,
        statement=line.statement,
        project=view.projects.name_of(file.place),
        said_at=file.changed_at,
        recorded_at=file.changed_at,
        source=FileSource(quote=line.quote, name=line.author, path=file.path, line=line.number),
        applies_to=Reach(path=file.folder) if file.folder else None,
    )
