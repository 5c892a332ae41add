"""The commands of `carpeos memory` by which a person corrects it."""

from typing import get_args

import click

from carpeos.domain.candidate import Scope
from carpeos.domain.record import IN_FORCE, Record
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import plain
from carpeos_cli.parameters import by_a_person, identified, reach_options
from carpeos_cli.questions import confirm_each
from carpeos_cli.render import render_record
from carpeos_cli.results import emit_act, emit_record


@click.command()
@identified
@click.option("--reason", help="Why, for the history.")
@click.option("--replacement-event-id", "replacement", metavar="ID", help="The memory that takes its place.")
@by_a_person
@invoked
def retract(
    invocation: Invocation, reference: str, reason: str | None, replacement: str | None, confirmed: bool
) -> None:
    """Take a memory back. It stays in the history; `forget` erases."""
    confirm_each(invocation, "Retract", invocation.memory.get(reference), given=confirmed)
    emit_act(invocation, lambda: invocation.memory.retract(reference, reason=reason, replacement=replacement))


@click.command()
@identified
@invoked
def restore(invocation: Invocation, reference: str) -> None:
    """Undo a retraction."""
    emit_act(invocation, lambda: invocation.memory.restore(reference))


@click.command()
@identified
@invoked
def promote(invocation: Invocation, reference: str) -> None:
    """Put a held memory in force."""
    emit_act(invocation, lambda: invocation.memory.promote(reference))


@click.command()
@identified
@by_a_person
@invoked
def reject(invocation: Invocation, reference: str, confirmed: bool) -> None:
    """Say that a held memory is not worth keeping. Its turn stays as evidence."""
    named = invocation.memory.named(reference)
    if not any(each.status == "held" for each in named):
        confirm_each(invocation, "Reject", *(each for each in named if each.status in IN_FORCE), given=confirmed)
    emit_act(invocation, lambda: invocation.memory.reject(reference))


@click.command()
@click.argument("reference", metavar="ID")
@click.argument("statement")
@by_a_person
@invoked
def reword(invocation: Invocation, reference: str, statement: str, confirmed: bool) -> None:
    """Put a memory in better words. Its quote stays as it was said."""
    confirm_each(invocation, "Reword", *_pinned_or_guarded(invocation, reference), given=confirmed)
    emit_act(invocation, lambda: invocation.memory.reword(reference, statement))


@click.command()
@click.argument("reference", metavar="ID")
@click.argument("scope", type=click.Choice(get_args(Scope)), default="project")
@reach_options
@by_a_person
@invoked
def scope(
    invocation: Invocation, reference: str, scope: Scope, path: str | None, branch: str | None, confirmed: bool
) -> None:
    """Make a memory apply in its project, in a part of it, or in all your work."""
    held_to = _pinned_or_guarded(invocation, reference)
    narrowed = [each for each in held_to if path or branch or (each.scope, scope) == ("personal", "project")]
    confirm_each(invocation, "Narrow", *narrowed, given=confirmed)
    emit_act(invocation, lambda: invocation.memory.rescope(reference, scope, branch=branch, path=path))


@click.command()
@identified
@invoked
def pin(invocation: Invocation, reference: str) -> None:
    """Never let a memory drop out of the brief."""
    emit_record(invocation, invocation.memory.pin(reference))


@click.command()
@identified
@by_a_person
@invoked
def unpin(invocation: Invocation, reference: str, confirmed: bool) -> None:
    """Let a memory drop out of the brief when there is no room."""
    confirm_each(invocation, "Unpin", invocation.memory.get(reference), given=confirmed)
    emit_record(invocation, invocation.memory.pin(reference, pinned=False))


@click.command()
@identified
@click.option("--off", is_flag=True, help="Say that it is not private after all.")
@by_a_person
@invoked
def private(invocation: Invocation, reference: str, off: bool, confirmed: bool) -> None:
    """Keep a memory out of shared files and bundles. Your own agents are still told."""
    from carpeos_adapters.home.forget import copies_left

    if off:
        confirm_each(invocation, "Let others see", invocation.memory.get(reference), given=confirmed)
    record = invocation.memory.set_private(reference, private=not off)
    left = [] if off else copies_left(invocation.memory, invocation.storage.folder, record)
    lines = [render_record(record), *(f"  Out of reach: {plain(each)}." for each in left)]
    invocation.emit({"memory": record.to_json(), "out_of_reach": left}, "\n".join(lines))


@click.command("keep-both")
@click.argument("reference", metavar="ID")
@click.argument("other", metavar="OTHER_ID")
@invoked
def keep_both(invocation: Invocation, reference: str, other: str) -> None:
    """Say that two memories do not conflict, so both stay in force."""
    emit_act(invocation, lambda: invocation.memory.keep_both(reference, other))


def _pinned_or_guarded(invocation: Invocation, reference: str) -> list[Record]:
    """Other words or a narrower scope would undo what the person has set, as `unpin` and `guard --off` do."""
    return [each for each in invocation.memory.named(reference) if each.pinned or each.guard]


COMMANDS = [retract, restore, promote, reject, reword, scope, pin, unpin, private, keep_both]
