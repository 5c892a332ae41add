"""`carpeos memory reword|scope|keep-both`."""

from typing import get_args

import click

from carpeos.domain.candidate import Scope
from carpeos.domain.record import Record
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.render import render_record


@click.command()
@click.argument("reference", metavar="ID")
@click.argument("statement")
@invoked
def reword(invocation: Invocation, reference: str, statement: str) -> None:
    """Put a memory in better words. Its quote stays as it was said."""
    emit_record(invocation, invocation.memory.reword(reference, statement))


@click.command()
@click.argument("reference", metavar="ID")
@click.argument("scope", type=click.Choice(get_args(Scope)))
@invoked
def scope(invocation: Invocation, reference: str, scope: Scope) -> None:
    """Make a memory apply in its project alone, or in all your work."""
    emit_record(invocation, invocation.memory.rescope(reference, scope))


@click.command("keep-both")
@click.argument("reference", metavar="ID")
@click.argument("other", metavar="OTHER_ID")
@invoked
def keep_both(invocation: Invocation, reference: str, other: str) -> None:
    """Say that two memories do not conflict, so both stay in force."""
    emit_record(invocation, invocation.memory.keep_both(reference, other))


def emit_record(invocation: Invocation, record: Record) -> None:
    invocation.emit({"memory": record.to_json()}, render_record(record))
