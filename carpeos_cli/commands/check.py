"""`carpeos check`."""

import click

from carpeos.app.check import Problem
from carpeos.app.context.brief import short_id
from carpeos_adapters.home.briefs.prepare import inspect_again
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import Failure, counted, note, one_line


@click.command("check")
@invoked
def command(invocation: Invocation) -> None:
    """Find memories that the repository has outgrown, and exit 1 if there are any.

    Those are the ones that contradict a rule file such as CLAUDE.md, imported or not; that depend on a file or symbol
    which was removed or renamed; and that you shared and have since reversed or retracted. It changes nothing.
    """
    if not invocation.zone_exists:
        invocation.emit({"problems": [], "files": []}, "There is no memory to check yet.")
        return
    memory = invocation.memory
    projects = [*memory.projects()] if invocation.all_projects else [None]
    inspections = [memory.check(project=each) for each in projects]
    inspect_again(memory, invocation.storage)
    problems = [each for inspection in inspections for each in inspection.problems]
    files = [each for inspection in inspections for each in inspection.files]
    unread = [f"{each.path} was not read: {each.problem}." for each in files if each.problem]
    data = {"problems": [each.to_json() for each in problems], "files": [each.path for each in files], "unread": unread}
    if not invocation.as_json:
        for each in unread:
            note(one_line(each))
    if not problems:
        invocation.emit(data, f"No problems. Checked against git's history and {counted(len(files), 'rule file')}.")
        return
    if not invocation.as_json:
        click.echo("".join(f"{_rendered(each, invocation.all_projects)}\n\n" for each in problems), nl=False)
    raise Failure("problems_found", f"Found {counted(len(problems), 'problem')}.", **data)


def _rendered(problem: Problem, with_project: bool) -> str:
    record = problem.record
    label = click.style(f"{problem.kind.capitalize()}:", fg="yellow")
    whose = f"{one_line(record.project or '')}, {short_id(record.id)}" if with_project else short_id(record.id)
    heading = f"{label} {click.style(one_line(record.statement, 300), bold=True)} ({whose})"
    return "\n  ".join([heading, one_line(problem.why), one_line(problem.advice)])
