"""`carpeos adjudicate reconcile-policy`."""

import click

from carpeos.app.adjudicate import PolicyPlan
from carpeos.app.context.brief import short_id
from carpeos.domain.policies.rule_sets import DEFAULT_RULES, RULE_SETS
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import counted
from carpeos_cli.parameters import at_most

_POLICY = click.Choice(list(RULE_SETS))


@click.command("reconcile-policy")
@click.option("--from-policy", type=_POLICY, default=next(iter(RULE_SETS)), show_default=True)
@click.option("--to-policy", type=_POLICY, default=DEFAULT_RULES.policy.name, show_default=True)
@at_most(100, 200, "How many of the latest turns.")
@invoked
def command(invocation: Invocation, from_policy: str, to_policy: str, limit: int) -> None:
    """Preview how one rule set differs from another on your turns. It shows ids only, and writes nothing."""
    zone = invocation.zone
    plan = PolicyPlan(zone=zone, from_policy=from_policy, to_policy=to_policy, limit=limit)
    if invocation.zone_exists:
        plan = invocation.memory.adjudicator.compare(RULE_SETS[from_policy], RULE_SETS[to_policy], limit)
    changes = [entry for entry in plan.entries if entry.reason_code != "same_disposition"]
    compared = counted(len(plan.entries), "turn")
    heading = f"{from_policy} → {to_policy} in {zone}: {compared} compared, {len(changes):,} differ."
    rows = (
        f"  {short_id(each.source_event_id)}  {each.action:16}{each.reason_code.replace('_', ' ')}" for each in changes
    )
    invocation.emit(plan.to_json(), "\n".join([heading, *rows, "Nothing was written."]))
