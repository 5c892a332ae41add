"""The `carpeos agentic` commands by which a person reviews, retracts and accepts."""

from typing import get_args

import click

from carpeos.domain.acceptance import Decision
from carpeos_cli.commands.memory import emit_records
from carpeos_cli.commands.memory.corrections import emit_record
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import one_line
from carpeos_cli.parameters import PERSONS_FLAGS, by_a_person, identified, limited

# A person's review beats every policy, so the version that the Node.js CarpeOS asks for changes nothing.
_any_policy = click.option("--policy-version", hidden=True, expose_value=False)
_always_verbose = click.option("--verbose", is_flag=True, hidden=True, expose_value=False)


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
    invocation.confirm(f"Retract “{_preview(invocation, reference)}”?", given=confirmed, flags=PERSONS_FLAGS)
    emit_record(invocation, invocation.memory.retract(reference, reason=reason, replacement=replacement))


@click.command()
@identified
@click.option("--reason", hidden=True, expose_value=False)
@by_a_person
@invoked
def restore(invocation: Invocation, reference: str, confirmed: bool) -> None:
    """Undo a retraction."""
    emit_record(invocation, invocation.memory.restore(reference))


@click.command("list-held")
@limited(50)
@click.option("--policy-version", "policy", help="Only what this policy held.")
@_always_verbose
@invoked
def list_held(invocation: Invocation, limit: int | None, policy: str | None) -> None:
    """What waits for your word, and why. `carpeos review` works through it."""
    held = invocation.memory.list(status="held", all_projects=invocation.all_projects)
    records = [record for record in held if policy in (None, record.policy)][:limit]
    emit_records(invocation, records, "Nothing is held.", count=len(records))


@click.command("promote-held")
@identified
@click.option("--reject", is_flag=True, help="The same as reject-held.")
@_any_policy
@by_a_person
@invoked
def promote_held(invocation: Invocation, reference: str, reject: bool, confirmed: bool) -> None:
    """Make a held memory active."""
    emit_record(invocation, (invocation.memory.reject if reject else invocation.memory.promote)(reference))


@click.command("reject-held")
@identified
@_any_policy
@by_a_person
@invoked
def reject_held(invocation: Invocation, reference: str, confirmed: bool) -> None:
    """Say that a held memory is not worth keeping. Its turn stays as evidence."""
    emit_record(invocation, invocation.memory.reject(reference))


@click.command("list-claims")
@limited(50)
@_always_verbose
@invoked
def list_claims(invocation: Invocation, limit: int | None) -> None:
    """The claims, drafted or decided."""
    statuses = ("draft", "conflicted", "accepted", "rejected")
    records = invocation.memory.list(status=statuses, kind="claim", limit=limit, all_projects=invocation.all_projects)
    emit_records(invocation, records, "There are no claims.", count=len(records))


@click.command("draft-claim")
@identified
@invoked
def draft_claim(invocation: Invocation, reference: str) -> None:
    """Turn an active memory into a draft claim, for you to accept."""
    emit_record(invocation, invocation.memory.draft_claim(reference))


@click.command("accept-claim")
@identified
@click.option("--decision", type=click.Choice(get_args(Decision)), default="accepted", show_default=True)
@click.option("--rationale", help="Why, for the history.")
@by_a_person
@invoked
def accept_claim(
    invocation: Invocation, reference: str, decision: Decision, rationale: str | None, confirmed: bool
) -> None:
    """Accept a claim as a fact, or reject it."""
    question = f"Mark “{_preview(invocation, reference)}” as {decision.replace('_', ' ')}?"
    invocation.confirm(question, given=confirmed, flags=PERSONS_FLAGS)
    emit_record(invocation, invocation.memory.decide_claim(reference, decision, rationale=rationale))


def _preview(invocation: Invocation, reference: str) -> str:
    return one_line(invocation.memory.get(reference).statement, 200)


HELD_COMMANDS = [list_held, promote_held, reject_held]
COMMANDS = [retract, restore, *HELD_COMMANDS, list_claims, draft_claim, accept_claim]
