"""Options that several commands share."""

import functools
from collections.abc import Callable
from datetime import datetime
from typing import Any

import click

from carpeos.errors import InvalidInput

Command = Callable[..., None]
_FILTERS = ("kind", "since", "until", "as_of", "branch", "worktree")
_KINDS = ("decision", "constraint", "preference", "procedure", "fact_candidate", "claim", "evidence", "lesson")


def read_by(read: Callable[[str], object]) -> Callable[[str], object]:
    """An option's type, for a function that raises InvalidInput."""

    def convert(text: str) -> object:
        try:
            return read(text)
        except InvalidInput as error:
            raise click.BadParameter(str(error)) from None

    return convert


def _time_option(name: str, help_text: str, *, end_of_day: bool) -> Callable[[Command], Command]:
    def read(text: str) -> datetime:
        from carpeos.app.filters import read_time

        return read_time(text, end_of_day=end_of_day)

    return click.option(name, type=read_by(read), metavar="TIME", help=help_text)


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
    _time_option("--since", "Said at or after this local date or time.", end_of_day=False),
    _time_option("--until", "Said at or before it.", end_of_day=True),
    _time_option("--as-of", "As things stood then.", end_of_day=True),
    click.option("--branch", help="Said on this branch."),
    click.option("--worktree", help="Said in this linked worktree."),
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
    click.option("--event-id", "named", metavar="ID", help="The same as giving ID."),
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


def at_most(default: int, most: int, help_text: str = "At most this many.") -> Callable[[Command], Command]:
    """Gives the command `limit`, where there is no asking for all."""
    return click.option("--limit", type=click.IntRange(1, most), default=default, show_default=True, help=help_text)


yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")
reach_options = stacked(
    click.option("--path", metavar="FOLDER", help="Only for this folder of the repository, such as apps/web."),
    click.option("--branch", help="Only on this branch."),
)
include_held = click.option("--include-held", is_flag=True, help="Also what is held, drafted or in conflict.")
