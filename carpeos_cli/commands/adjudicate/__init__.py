"""`carpeos adjudicate`: the policies at close range."""

from collections.abc import Sequence

import click

from carpeos.app.form import preview
from carpeos.domain.candidate import Exchange, Finding
from carpeos.domain.evidence import admit
from carpeos.domain.policies.rule_sets import DEFAULT_RULES, RULE_SETS
from carpeos.ports import Extractor
from carpeos_cli.commands.adjudicate import reconcile_policy
from carpeos_cli.commands.agentic import held
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.parameters import identified
from carpeos_cli.render import render_findings, render_steps


@click.group("adjudicate", invoke_without_command=True, commands=[reconcile_policy.command])
@click.option("--event-id", "reference", metavar="ID", help="Judge this turn, and record the disposition.")
@click.option("--signal-text", "text", help="Judge this text, and record nothing.")
@click.option(
    "--policy-version", type=click.Choice(list(RULE_SETS)), default=DEFAULT_RULES.policy.name, show_default=True
)
@click.option("--stats", is_flag=True, help="Count each policy's dispositions. The default without other options.")
@invoked
def command(invocation: Invocation, reference: str | None, text: str | None, policy_version: str, stats: bool) -> None:
    """Run one rule set on a turn, and see what the policies have decided."""
    if click.get_current_context().invoked_subcommand:
        return
    rules = RULE_SETS[policy_version]
    if text is not None and not stats:
        (findings,) = preview(rules, [Exchange(admit(text))])
        _emit_findings(invocation, findings or [], status="preview", policy_version=policy_version)
    elif reference and not stats:
        adjudicate_turn(invocation, reference, rules)
    else:
        _emit_statistics(invocation, policy_version)


command.commands.update(held.COMMANDS)


@command.command()
@identified
@invoked
def history(invocation: Invocation, reference: str) -> None:
    """Every disposition and review of a turn or a memory, in order."""
    steps = invocation.memory.trace(reference, depth=0).history
    readers = invocation.memory.adjudicator.readers_of(reference)
    data = {"count": len(steps), "history": [step.to_json() for step in steps], "read_by": readers}
    invocation.emit(data, f"Read by {', '.join(readers) or 'no policy yet'}.\n{render_steps(steps)}".rstrip())


def adjudicate_turn(invocation: Invocation, reference: str, extractor: Extractor | None) -> None:
    judged = invocation.memory.adjudicator.judge(reference, extractor)
    results = [record.to_json() for record in judged.memories]
    more = {"policy_version": judged.policy, "source_event_id": judged.event_id, "results": results}
    _emit_findings(invocation, judged.findings, status=judged.status, **more)


def _emit_findings(invocation: Invocation, findings: Sequence[Finding], **more: object) -> None:
    verdicts = {finding.verdict for finding in findings}
    data = {
        "disposition": next((verdict for verdict in ("promote", "hold") if verdict in verdicts), "reject"),
        "reason_codes": list(dict.fromkeys(code for finding in findings for code in finding.reasons)),
        "findings": [finding.to_json() for finding in findings],
    }
    invocation.emit(data | more, render_findings(findings) or "Nothing lasting is in it.")


def _emit_statistics(invocation: Invocation, policy: str) -> None:
    policies = invocation.memory.statistics().dispositions
    counts = policies.get(policy, {"promote": 0, "hold": 0, "reject": 0})
    rows = [f"{name:20}{each['promote']:>9,}{each['hold']:>9,}{each['reject']:>9,}" for name, each in policies.items()]
    text = "\n".join([f"{'policy':20}{'promote':>9}{'hold':>9}{'reject':>9}", *rows])
    invocation.emit({"counts": {**counts, "policy_version": policy}, "policies": policies}, text)
