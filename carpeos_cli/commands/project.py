"""`carpeos project`."""

import attrs
import click

from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import labelled, one_line


@click.group("project")
def command() -> None:
    """See which project you are in, and which are known."""


@command.command()
@invoked
def identify(invocation: Invocation) -> None:
    """The project and zone that this folder belongs to."""
    memory = invocation.memory
    data = {"project": memory.project, "trust_zone_id": memory.zone, **attrs.asdict(memory.place)}
    invocation.emit(data, labelled((name, one_line(value)) for name, value in data.items() if value))


@command.command("list")
@invoked
def list_projects(invocation: Invocation) -> None:
    """The projects of this zone, with what `--project` takes for each."""
    projects = sorted((name, reference) for reference, name in invocation.memory.projects().items())
    text = "\n".join(f"{one_line(name):30} {one_line(reference)}" for name, reference in projects)
    invocation.emit({"projects": [{"name": name, "reference": reference} for name, reference in projects]}, text)
