"""The help of the two hooks. `carpeos_cli.entry` runs the hooks themselves, without click."""

import click

from carpeos_adapters.hosts.registry import HOSTS
from carpeos_cli.parameters import stacked

_flags = stacked(
    click.option("--provider", help=f"The host: {', '.join(HOSTS)}, or any other name."),
    click.option("--trust-zone", help="The zone to use; by default that of the folder rules."),
    click.option("--home", metavar="FOLDER", help="Where memory is kept."),
    click.option("--quiet", is_flag=True, help="Say nothing on stderr when it fails."),
)


@click.command("capture-hook")
@_flags
def capture() -> None:
    """Store a host's hook payload, encrypted.

    Reads it from stdin, or from the last argument as Codex's `notify` gives it. Prints nothing, and always exits 0;
    `carpeos doctor` shows what went wrong.
    """


@click.command("recall-hook")
@_flags
def recall() -> None:
    """Print what the agent should know, or the guard's refusal, in the host's format.

    Reads the payload from stdin: the start of a session or a subagent, a prompt, or a tool call before or after it
    runs. Prints nothing when there is nothing to say, and always exits 0.
    """
