"""`carpeos agentic list-claims`, `draft-claim` and `accept-claim`."""

from typing import get_args

import click

from carpeos.domain.acceptance import Decision
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.parameters import by_a_person, identified, limited
from carpeos_cli.questions import confirm_each
from carpeos_cli.results import emit_record, emit_records


@click.command("list-claims")
@limited(50)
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
    verb = {"accepted": "Accept", "rejected": "Reject"}.get(decision, "Put back in review")
    confirm_each(invocation, verb, invocation.memory.get(reference), given=confirmed)
    emit_record(invocation, invocation.memory.decide_claim(reference, decision, rationale=rationale))


COMMANDS = [list_claims, draft_claim, accept_claim]
