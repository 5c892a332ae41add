"""The lines of rule files as records. They stand beside the view and are no part of it, so they change no status."""

from collections.abc import Iterable, Iterator

from carpeos.domain.ids import derive_id, normalise
from carpeos.domain.record import FileSource, Record
from carpeos.domain.rule_file import RuleFile, RuleLine
from carpeos.domain.status.view import View, ViewRow
from carpeos.domain.turn import Reach

PREFIX = "doc"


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
    return ((line, record_of(file, line, view)) for line in file.lines if shared_memory(line, view) is None)


def shared_memory(line: RuleLine, view: View) -> ViewRow | None:
    start = line.shared_as
    return next((row for an_id, row in view.by_id.items() if an_id.startswith(start)), None) if start else None


def record_of(file: RuleFile, line: RuleLine, view: View) -> Record:
    """The id leaves out the line's number, so it stays when the line moves."""
    project = view.projects.key_of(file.place)
    return Record(
        id=derive_id(PREFIX, project, file.path, normalise(line.statement)),
        kind=line.kind,
        status=line.standing,
        statement=line.statement,
        project=view.projects.name_of(file.place),
        said_at=file.changed_at,
        recorded_at=file.changed_at,
        source=FileSource(quote=line.quote, name=line.author, path=file.path, line=line.number),
        applies_to=Reach(path=file.folder) if file.folder else None,
    )
