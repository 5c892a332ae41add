"""`carpeos remember`."""

from functools import partial
from typing import Any, get_args

import click

from carpeos.app.filters import read_time
from carpeos.domain.candidate import Kind, Scope
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.parameters import reach_options
from carpeos_cli.results import emit_act


@click.command("remember")
@click.argument("text", nargs=-1)
@click.option(
    "--kind", type=click.Choice(get_args(Kind), case_sensitive=False), help="By default judged from the words."
)
@click.option("--scope", type=click.Choice(get_args(Scope)), help="`personal` applies in every project.")
@click.option("--from", "from_turn", metavar="TURN", help="Keep a stored turn, with its quote and its date.")
@reach_options
@click.option("--until", metavar="DATE", help="The last day on which it holds.")
@click.option("--pin", is_flag=True, help="Never let it drop out of the brief.")
@click.option("--private", is_flag=True, help="Keep it out of all that is meant for others.")
@invoked
def command(
    invocation: Invocation,
    /,
    text: tuple[str, ...],
    kind: Kind | None,
    scope: Scope | None,
    until: str | None,
    **options: Any,
) -> None:
    """State a memory yourself. It is active at once.

    \b
    carpeos remember "Prices are stored in cents."
    carpeos remember "Never deploy." --until 2027-01-04
    """
    scope = scope or ("personal" if invocation.all_projects else None)
    if not text and not options["from_turn"]:
        raise click.UsageError("Give the words to remember, or a turn with --from.")
    end = read_time(until, end_of_day=True) if until else None
    remember = partial(invocation.memory.remember, " ".join(text) or None, kind=kind, scope=scope, until=end, **options)
    emit_act(invocation, remember, with_project=True)
