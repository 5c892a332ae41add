"""`carpeos agentic run`, and `flush`, which always stores."""

from collections.abc import Iterator
from typing import Any

import click

from carpeos.app.form import Formed
from carpeos.domain.policies.rule_sets import DEFAULT_RULES
from carpeos.errors import CarpeOSError
from carpeos_adapters.home.layout import zones_in
from carpeos_adapters.home.reading import LONGEST_WAIT_SECONDS, note_outcome, only_reader
from carpeos_adapters.home.settings import switched_off
from carpeos_adapters.hosts.setup.timer import Timer
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.model_options import chosen_readers, model_options
from carpeos_cli.output import Failure, counted, one_line, progress
from carpeos_cli.parameters import limited, stacked

_MOST_SHOWN = 20
_options = stacked(
    limited(0),
    click.option("--hold-first", is_flag=True, help="Hold what would be promoted."),
    click.option("--all-zones", is_flag=True, help="Every zone of this home."),
    click.option("--verbose", is_flag=True, help="List everything that was formed."),
    model_options,
)


@click.command("run")
@click.option("--materialize", is_flag=True, help="Store the outcome. Without this it is only shown.")
@click.option("--once", is_flag=True, expose_value=False, help="Run once and exit, which is also the default.")
@_options
@invoked
def command(invocation: Invocation, /, **options: Any) -> None:
    """Form memories from the turns that wait.

    \b
    carpeos agentic run --once --materialize
    """
    _form(invocation, **options)


@click.command()
@_options
@invoked
def flush(invocation: Invocation, /, **options: Any) -> None:
    """The same as `run --materialize`. The timer runs this."""
    if options["all_zones"] and options["allow_network"] and Timer(invocation.home).is_running_us_on_old_terms():
        options["allow_network"] = None
    _form(invocation, materialize=True, **options)


def _form(
    invocation: Invocation,
    materialize: bool,
    limit: int | None,
    hold_first: bool,
    all_zones: bool,
    verbose: bool,
    **model: Any,
) -> None:
    zones: list[list[Formed]] = []
    failures: list[CarpeOSError] = []
    invocation.hold_first = hold_first
    for name in zones_in(invocation.home) if all_zones else [invocation.trust_zone]:
        zones.append([])
        try:
            _read(invocation.in_zone(name), zones[-1], limit, materialize, model)
        except CarpeOSError as error:
            failures.append(error)
    failures += [run.failure for runs in zones for run in runs if run.failure]
    totals = [Formed.total(runs) for runs in zones]
    found = [
        {"disposition": each.verdict, "kind": each.kind, "statement": each.words.statement}
        for total in totals
        for each in total.observations
        if each.words
    ]
    data = {name: sum(getattr(total, name) for total in totals) for name in ("promoted", "held", "rejected")} | {
        "pending": sum(runs[-1].pending for runs in zones if runs),
        "materialized": materialize,
        "policies": list(dict.fromkeys(run.policy for runs in zones for run in runs)),
        "findings": found if verbose else found[:_MOST_SHOWN],
    }
    if failures:
        raise Failure(failures[0].code, " ".join(map(str, failures)), **data)
    invocation.emit(data, "\n".join(_summary(data)))


def _read(
    invocation: Invocation, runs: list[Formed], limit: int | None, materialize: bool, model: dict[str, Any]
) -> None:
    """Adds each run as it ends, so that a model's failure leaves the offline runs to report."""
    memory = invocation.memory
    if materialize:
        runs += memory.catch_up(limit=limit, stage=lambda name: progress("Indexing" if name == "index" else "Reading"))
    else:
        runs.append(memory.form(DEFAULT_RULES, limit=limit, materialize=False))
        runs.append(memory.form(limit=limit, materialize=False, after=runs))
    if readers := chosen_readers(invocation.home, **model):
        with only_reader(invocation.storage.folder, LONGEST_WAIT_SECONDS), progress("Asking the model") as report:
            after = () if materialize else runs
            runs.append(
                memory.read_sessions(readers, limit=limit, materialize=materialize, after=after, progress=report)
            )
        if materialize:
            note_outcome(invocation.home, runs[-1].failure)
    # Closing readies the briefs, and for that the rules would store what a preview only shows.
    if materialize:
        memory.close()


def _summary(data: dict[str, Any]) -> Iterator[str]:
    for each in data["findings"]:
        colour = "green" if each["disposition"] == "promote" else "yellow"
        yield click.style(f"{each['disposition']:8}", fg=colour) + one_line(each["statement"], 100)
    if more := data["promoted"] + data["held"] - len(data["findings"]):
        yield f"… and {more:,} more; --verbose lists them all."
    counts = (
        f"{data['promoted']:,} promoted, {data['held']:,} held, nothing lasting in {counted(data['rejected'], 'turn')}."
    )
    if switched_off("CARPEOS_AGENTIC"):
        yield f"Formation is off (CARPEOS_AGENTIC); {counted(data['pending'], 'turn')} not read."
    elif not data["materialized"]:
        yield f"Would be: {counts} Add --materialize to store this."
    else:
        yield f"{counts} {data['pending']:,} still wait." if data["pending"] else counts
