"""`carpeos project`."""

import click

from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import one_line


@click.group("project")
def command() -> None:
    """See which projects are known."""


@command.command("list")
@invoked
def list_projects(invocation: Invocation) -> None:
    """The projects of this zone, with what `--project` takes for each."""
    projects = sorted((name, reference) for reference, name in invocation.memory.projects().items())
    text = "\n".join(f"{one_line(name):30} {one_line(reference)}" for name, reference in projects)
    invocation.emit({"projects": [{"name": name, "reference": reference} for name, reference in projects]}, text)
