"""Prints the records that a command found or changed."""

from collections.abc import Callable, Sequence

from carpeos.app.accepted import folded
from carpeos.domain.record import Record
from carpeos_cli.consequences import consequences_of
from carpeos_cli.invocation import Invocation
from carpeos_cli.output import counted, note, one_line
from carpeos_cli.render import render_record, render_records


def emit_record(invocation: Invocation, record: Record) -> None:
    invocation.emit({"memory": record.to_json()}, render_record(record))


def emit_act(invocation: Invocation, act: Callable[[], Record], *, with_project: bool = False) -> None:
    """Performs an act that may put other memories out of force or back in, and says which."""
    done = consequences_of(act, invocation.memory)
    replaced, revived = ([each.to_json() for each in records] for records in (done.replaced, done.revived))
    text = "\n  ".join([render_record(done.record, with_project=with_project), *done.lines()])
    invocation.emit({"memory": done.record.to_json(), "replaced": replaced, "revived": revived}, text)


def emit_records(invocation: Invocation, records: Sequence[Record], empty: str, **more: object) -> None:
    if invocation.project:
        empty += " `carpeos project list` shows the projects' names."
    backlog = invocation.memory.backlog
    shown = [] if invocation.as_json else folded(records)
    text = render_records(shown, empty=empty, with_project=invocation.all_projects)
    invocation.emit({"results": [record.to_json() for record in records], "pending": backlog, **more}, text)
    if backlog and not invocation.as_json:
        note(f"{counted(backlog, 'turn')} not read yet. `carpeos catch-up` reads them all.")


def within(invocation: Invocation) -> str:
    """Ends a sentence that says where nothing was found."""
    return "" if invocation.all_projects or invocation.as_json else f" in {one_line(invocation.memory.project)}"
