"""`carpeos agentic run|flush|backfill`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from carpeos.app.form import Formed
from carpeos.errors import CarpeOSError
from carpeos.ports import Extractor
from carpeos_adapters.home.layout import zones_in
from carpeos_adapters.home.settings import Settings, switched_off
from carpeos_adapters.models.llm.extractor import open_model_extractor
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import Failure, counted, one_line, progress
from carpeos_cli.parameters import limited, stacked

_MOST_SHOWN = 20

model_options = stacked(
    click.option(
        "--allow-network",
        type=click.BOOL,
        is_flag=False,
        flag_value="true",
        default=None,
        metavar="[false]",
        help="Also send masked turns to a model.",
    ),
    click.option("--model", help="A litellm name such as ollama/qwen3, or claude-cli or codex-cli."),
    click.option("--api-base", metavar="URL", help="Where that model is served."),
    click.option(
        "--spend-cap-usd",
        type=click.FloatRange(0),
        envvar="CARPEOS_AGENTIC_SPEND_CAP_USD",
        help="Per day, across all processes.",
    ),
)
_run_options = stacked(
    limited(0),
    click.option("--hold-first", is_flag=True, help="Hold what would be promoted."),
    click.option("--all-zones", is_flag=True, help="Every zone of this home."),
    click.option("--verbose", is_flag=True, help="List everything that was formed."),
    model_options,
)


def network_allowed(settings: Settings, flag: bool | None) -> bool:
    return not switched_off("CARPEOS_AGENTIC_NETWORK") and (settings.flag("allow_network") if flag is None else flag)


def chosen_model(
    home: str, allow_network: bool | None, model: str | None, api_base: str | None, spend_cap_usd: float | None
) -> Extractor | None:
    """None unless the person has turned model calls on."""
    settings = Settings(home)
    if not network_allowed(settings, allow_network):
        return None
    return open_model_extractor(
        Path(home),
        model=model or settings.text("extractor_model"),
        api_base=api_base or settings.text("extractor_api_base"),
        spend_cap_usd=settings.number("spend_cap_usd") if spend_cap_usd is None else spend_cap_usd,
    )


@click.command()
@click.option("--materialize", is_flag=True, help="Store the outcome. Without this it is only shown.")
@click.option("--once", is_flag=True, expose_value=False, help="Always so: nothing keeps running.")
@_run_options
@invoked
def run(invocation: Invocation, /, **options: Any) -> None:
    """Form memories from the turns that wait.

    \b
    carpeos agentic run --once --materialize
    """
    _form(invocation, **options)


@click.command()
@_run_options
@invoked
def flush(invocation: Invocation, /, **options: Any) -> None:
    """The same as `run --materialize`. The timer runs this."""
    _form(invocation, materialize=True, **options)


@click.command()
@_run_options
@invoked
def backfill(invocation: Invocation, /, **options: Any) -> None:
    """Read old turns with a model that came after them. `flush` does the same."""
    _form(invocation, materialize=True, **options)


def _form(
    invocation: Invocation,
    *,
    materialize: bool,
    limit: int | None,
    hold_first: bool,
    all_zones: bool,
    verbose: bool,
    **model: Any,
) -> None:
    runs: list[Formed] = []
    failures: list[CarpeOSError] = []
    pending, invocation.hold_first = 0, hold_first
    for name in zones_in(invocation.home) if all_zones else [invocation.trust_zone]:
        try:
            pending += _form_zone(invocation.in_zone(name), runs, limit, materialize, model)
        except CarpeOSError as error:
            failures.append(error)
    totals = {name: sum(getattr(each, name) for each in runs) for name in ("promoted", "held", "rejected")}
    found = [(each.verdict, each.kind, each.words.statement) for one in runs for each in one.observations if each.words]
    shown = found if verbose else found[:_MOST_SHOWN]
    data = totals | {
        "pending": pending,
        "materialized": materialize,
        "policies": list(dict.fromkeys(each.policy for each in runs)),
        "findings": [dict(zip(("disposition", "kind", "statement"), each, strict=True)) for each in shown],
    }
    if failures:
        raise Failure(
            failures[0].code, " ".join(map(str, failures)), **data | {"pending": sum(each.pending for each in runs)}
        )
    invocation.emit(data, _summary(totals, shown, len(found), pending, materialize))


def _form_zone(
    invocation: Invocation, runs: list[Formed], limit: int | None, materialize: bool, model: dict[str, Any]
) -> int:
    """Adds each run as it ends, so that a model's failure leaves the offline run to report. Returns what is pending."""
    with invocation.memory as memory:
        if materialize:
            runs += memory.catch_up(
                limit=limit, stage=lambda name: progress("Indexing" if name == "index" else "Reading")
            )
        else:
            runs.append(memory.form(limit=limit, materialize=False))
        if extractor := chosen_model(invocation.home, **model):
            with progress("Asking the model") as report:
                runs.append(memory.form(extractor, limit=limit, materialize=materialize, progress=report))
    return runs[-1].pending


def _summary(
    totals: dict[str, int], shown: Sequence[tuple[str, str, str]], found: int, pending: int, materialize: bool
) -> str:
    if switched_off("CARPEOS_AGENTIC"):
        return f"Formation is off (CARPEOS_AGENTIC); {counted(pending, 'turn')} not read."
    lines = [
        f"{click.style(f'{verdict:8}', fg='green' if verdict == 'promote' else 'yellow')}{one_line(text, 100)}"
        for verdict, _, text in shown
    ]
    if found > len(shown):
        lines.append(f"… and {found - len(shown):,} more; --verbose lists them all.")
    empty = counted(totals["rejected"], "turn")
    counts = f"{totals['promoted']:,} promoted, {totals['held']:,} held, nothing lasting in {empty}."
    if not materialize:
        return "\n".join([*lines, f"Would be: {counts} Add --materialize to store this."])
    return "\n".join([*lines, f"{counts} {pending:,} still wait." if pending else counts])


COMMANDS = [run, flush, backfill]
