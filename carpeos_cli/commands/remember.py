"""`carpeos remember`."""

from typing import get_args

import click

from carpeos.domain.candidate import Kind, Scope
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import one_line
from carpeos_cli.render import render_record


@click.command("remember")
@click.argument("text", nargs=-1, required=True)
@click.option(
    "--kind", type=click.Choice(get_args(Kind), case_sensitive=False), help="By default judged from the words."
)
@click.option("--scope", type=click.Choice(get_args(Scope)), help="`personal` applies in every project.")
@invoked
def command(invocation: Invocation, text: tuple[str, ...], kind: Kind | None, scope: Scope | None) -> None:
    """State a memory yourself. It is active at once.

    \b
    carpeos remember "Prices are stored in cents."
    """
    scope = scope or ("personal" if invocation.all_projects else None)
    record = invocation.memory.remember(" ".join(text), kind=kind, scope=scope)
    replaced = [each for each in invocation.memory.list(status="outdated") if each.replaced_by == record.id]
    lines = [
        render_record(record, with_project=True),
        *(f"  Replaces: {one_line(each.statement)}" for each in replaced),
    ]
    invocation.emit({"memory": record.to_json()}, "\n".join(lines))
