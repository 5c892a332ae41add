"""`carpeos agentic golden`."""

from typing import Any

import click

from carpeos.domain.policies.rule_sets import DEFAULT_RULES
from carpeos_adapters.models.encoder.extractor import load_encoder
from carpeos_adapters.models.golden import score_extractor
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.model_options import chosen_readers, for_loose_turns, model_options
from carpeos_cli.output import Failure, one_line

_PASS_MARK = 0.85


@click.command("golden")
@model_options
@invoked
def command(invocation: Invocation, /, **model: Any) -> None:
    """Check the extractor on a small bundled corpus. Nothing is stored."""
    reader = for_loose_turns(chosen_readers(invocation.home, **model))
    score = score_extractor(reader or load_encoder() or DEFAULT_RULES)
    data = {
        "policy_version": score.policy,
        "cases": score.cases,
        "precision": round(score.precision, 3),
        "recall": round(score.recall, 3),
        "misses": [{"id": miss.case.id, "problem": miss.problem} for miss in score.misses],
    }
    summary = f"{score.policy}: precision {score.precision:.2f} and recall {score.recall:.2f} on {score.cases} cases."
    text = "\n".join([summary, *(f"  {miss.problem}: {one_line(miss.case.text, 80)}" for miss in score.misses)])
    if min(score.precision, score.recall) < _PASS_MARK:
        raise Failure("golden_failed", text, **data)
    invocation.emit(data, text)
