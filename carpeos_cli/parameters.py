"""Options that several commands share."""

import functools
from collections.abc import Callable
from datetime import datetime
from typing import Any

import click

from carpeos.errors import InvalidInput

Command = Callable[..., None]
_FILTERS = ("kind", "since", "until", "as_of", "branch", "worktree")
_KINDS = ("decision", "constraint", "preference", "procedure", "fact_candidate", "claim", "evidence")


class Moment(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    name = "time"

    def __init__(self, *, end_of_day: bool) -> None:
        self._end_of_day = end_of_day

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        from carpeos.app.filters import read_time

        try:
            return read_time(value, end_of_day=self._end_of_day)
        except InvalidInput as error:
            self.fail(str(error), param, ctx)


def stacked(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda inner, outer: outer(inner), reversed(decorators), command)


def _gather_filters(command: Command) -> Command:
    @functools.wraps(command)
    def run(**options: Any) -> None:
        filters = {name: options.pop(name) for name in _FILTERS} | {"all_projects": options["all_projects"]}
        command(filters=filters, **options)

    return run


filtered = stacked(
    click.option(
        "--kind", type=click.Choice(_KINDS, case_sensitive=False), metavar="KIND", help=f"One of {', '.join(_KINDS)}."
    ),
    click.option("--since", type=Moment(end_of_day=False), help="Said at or after this time."),
    click.option("--until", type=Moment(end_of_day=True), help="Said at or before this time."),
    click.option("--as-of", type=Moment(end_of_day=True), help="As things stood then."),
    click.option("--branch", help="Said on this branch."),
    click.option("--worktree", "--scope-worktree", "worktree", help="Said in this linked worktree."),
    click.option("--all-worktrees", is_flag=True, hidden=True, expose_value=False),
    _gather_filters,
)
"""Goes above `invoked`, and gives the command `filters`."""


def _gather_reference(command: Command) -> Command:
    @functools.wraps(command)
    def run(reference: str | None, named: str | None, **options: Any) -> None:
        if bool(reference) == bool(named):
            raise click.UsageError("Give one id, such as obs_1a2b3c4d.")
        command(reference=reference or named, **options)

    return run


identified = stacked(
    click.argument("reference", metavar="ID", required=False),
    click.option("--event-id", "--claim-id", "--chunk-id", "named", metavar="ID", help="The same as giving ID."),
    _gather_reference,
)
"""Gives the command `reference`."""


def _gather_confirmation(command: Command) -> Command:
    @functools.wraps(command)
    def run(decided_by: str | None, human_confirmed: bool, **options: Any) -> None:
        if decided_by and decided_by.partition(":")[0].lower() not in ("human", "person", "user"):
            raise click.UsageError("Only a person decides this, so --decided-by must be `human` or `human:NAME`.")
        command(confirmed=human_confirmed, **options)

    return run


by_a_person = stacked(
    click.option("--decided-by", metavar="human", help="Who decides; only a person can."),
    click.option("--human-confirmed", is_flag=True, help="Say that a person decided this, in place of the prompt."),
    _gather_confirmation,
)
"""Gives the command `confirmed`."""
PERSONS_FLAGS = "--decided-by human --human-confirmed"


def limited(default: int) -> Callable[[Command], Command]:
    """Gives the command `limit`, which is None for 0."""
    return click.option(
        "--limit",
        type=click.IntRange(0),
        default=default,
        show_default=True,
        callback=lambda _context, _option, value: value or None,
        help="At most this many; 0 for all.",
    )
