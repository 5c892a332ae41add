"""`carpeos v5 draft`."""

from typing import Any

import click

from carpeos.app.form import preview
from carpeos.domain.candidate import Exchange
from carpeos.domain.evidence import admit
from carpeos.errors import ModelUnavailable
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.model_options import chosen_readers, for_loose_turns, model_options
from carpeos_cli.parameters import at_most
from carpeos_cli.render import render_findings


@click.group("v5")
def command() -> None:
    """The draft lane: see what a model would keep, and store none of it."""


@command.command()
@click.option("--text", help="Draft from this text, not from your latest turns.")
@at_most(20, 200, "How many of the latest turns.")
@model_options
@invoked
def draft(invocation: Invocation, /, text: str | None, limit: int, **model: Any) -> None:
    """Show a model's drafts for this project's latest turns."""
    readers = chosen_readers(invocation.home, **model)
    if readers is None:
        raise ModelUnavailable("Drafts come from a model. Add --allow-network, and unset CARPEOS_AGENTIC_NETWORK=off.")
    if text and (extractor := for_loose_turns(readers)):
        answers = preview(extractor, [Exchange(admit(text))])
    else:
        answers = invocation.memory.adjudicator.drafts(readers, limit, all_projects=invocation.all_projects)
    drafts = [finding for findings in answers for finding in findings or () if finding.verdict != "reject"]
    data = {"drafts": [finding.to_json() for finding in drafts], "unanswered": answers.count(None), "stored": False}
    invocation.emit(data, f"{render_findings(drafts) or 'The model found nothing lasting.'}\nNothing was stored.")
