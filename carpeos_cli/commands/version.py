"""`carpeos version`."""

import platform
from importlib.metadata import version

import click

from carpeos_cli.invocation import Invocation, invoked


@click.command("version")
@invoked
def command(invocation: Invocation) -> None:
    """Print the version."""
    data = {"name": "carpeos", "version": version("carpeos"), "python": platform.python_version()}
    invocation.emit(data, "{name} {version} on Python {python}".format_map(data))
