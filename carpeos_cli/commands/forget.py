"""`carpeos forget`: erasure, for good."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from carpeos.app.context.brief import short_id
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import counted, one_line, plain
from carpeos_cli.parameters import yes_option

if TYPE_CHECKING:
    from carpeos.app.forget import ErasurePlan
    from carpeos.domain.record import Record

QUESTION = "Erase all this for good?"
_MOST_SHOWN = 15


@click.command("forget")
@click.argument("reference", metavar="[ID]", required=False)
@click.option("--session", metavar="ID", help="All that was said in this session, by our id or the host's.")
@click.option("--matching", metavar="TEXT", help="All that holds this text.")
@click.option("--dry-run", is_flag=True, help="Only show what would go, in full.")
@yes_option
@invoked
def command(
    invocation: Invocation,
    reference: str | None,
    session: str | None,
    matching: str | None,
    dry_run: bool,
    yes: bool,
) -> None:
    """Erase memories and the turns behind them, for good.

    Name what goes by one of ID, --session, --matching or --project. It is shown first, with the assistant's echoes.
    To keep the history and only stop recalling something, use `carpeos memory retract`.

    \b
    carpeos forget obs_1a2b3c4d
    carpeos forget --matching "Project Falcon" --dry-run
    """
    from carpeos_adapters.home.forget import forget, plan_forgetting

    project = invocation.project
    if sum(given is not None for given in (reference, session, matching, project)) != 1:
        raise click.UsageError("Name exactly one of ID, --session, --matching and --project.")
    memory, sync = invocation.memory, invocation.sync
    plan = plan_forgetting(memory, sync, reference, session=session, project=project, matching=matching)
    revived = [each.to_json() for each in plan.revived]
    if dry_run:
        beyond = [f"Out of reach: {plain(each)}." for each in plan.out_of_reach]
        listed = {name: [each.to_json() for each in records] for name, records in _parts(plan).items()}
        invocation.emit(
            {"erased": [], "plan": listed, "revived": revived, "out_of_reach": plan.out_of_reach},
            "\n".join([render_plan(plan, None), *beyond, "Nothing was erased."]),
        )
        return
    if plan.ids and (not invocation.as_json or (invocation.is_interactive and not yes)):
        click.echo(render_plan(plan), err=True)
    invocation.confirm(QUESTION, given=yes or not plan.ids, flags="--yes")
    receipt = forget(memory, sync, plan)
    counts = {name: len(records) for name, records in _parts(plan).items()}
    heading = f"Forgotten: {_summary(plan)}." if plan.ids else "That was forgotten already."
    text = "\n".join([heading, *map(plain, receipt.lines())])
    invocation.emit({**receipt.to_json(), "counts": counts, "revived": revived}, text)


def _parts(plan: "ErasurePlan") -> dict[str, Sequence["Record"]]:
    return {"memories": plan.memories, "turns": plan.turns, "echoes": plan.echoes}


def _summary(plan: "ErasurePlan") -> str:
    memories, turns = counted(len(plan.memories), "memory", "memories"), counted(len(plan.turns), "turn")
    return f"{memories}, {turns} and {counted(len(plan.echoes), 'echo', 'echoes')}"


def render_plan(plan: "ErasurePlan", most: int | None = _MOST_SHOWN) -> str:
    lines = [f"To be erased: {_summary(plan)}."]
    for name, records in _parts(plan).items():
        if records:
            lines.append(click.style(f"\n{name.capitalize()}", bold=True))
        lines += (
            f"  {short_id(each.id)}  {each.source.speaker:9}  {one_line(each.statement, 200 if most is None else 80)}"
            for each in records[:most]
        )
        if most and len(records) > most:
            lines.append(f"  and {len(records) - most:,} more, which --dry-run lists")
    if plan.revived:
        lines.append(click.style("\nIn force again, since what replaced it goes", bold=True))
        lines += (f"  {short_id(each.id)}  {one_line(each.statement, 200)}" for each in plan.revived)
    if plan.mentions:
        lines.append(click.style("\nYour other mentions, which stay; --matching erases by a word", bold=True))
        lines += (f"  {short_id(each.id)}  {one_line(each.statement, 200)}" for each in plan.mentions[:most])
    return "\n".join(lines) + "\n"
