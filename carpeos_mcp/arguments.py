"""A tool call's arguments: checked against its schema, and read as the library's values."""

from datetime import datetime
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator

from carpeos.app.filters import Filters, read_time
from carpeos.errors import InvalidInput
from carpeos_mcp.tools import TOOLS, UNLISTED

Arguments = dict[str, Any]


def checked(tool: str, given: Arguments) -> Arguments:
    arguments = _without_nulls(given)
    for error in _validator(tool).iter_errors(arguments):
        where = ".".join(map(str, error.absolute_path)) or "the arguments"
        # The validator's own message would repeat the value, which may be long.
        problem = (
            error.message if error.validator == "required" else f"expected {error.validator} {error.validator_value}"
        )
        raise InvalidInput(f"In {where}: {problem}.")
    return arguments


def filters_of(arguments: Arguments) -> Filters:
    since, until = interval(arguments, "valid_time")
    recorded_since, recorded_until = interval(arguments, "recorded_time")
    return Filters(
        project=arguments.get("project") or next(iter(arguments.get("project_ids", ())), None),
        all_projects=arguments.get("all_projects", False),
        kind=arguments.get("kind"),
        branch=arguments.get("branch"),
        worktree=next(iter(arguments.get("worktree_ids", ())), None),
        as_of=moment(arguments, "as_of", end_of_day=True),
        since=since,
        until=until,
        recorded_since=recorded_since,
        recorded_until=recorded_until,
    )


def interval(arguments: Arguments, name: str) -> tuple[datetime | None, datetime | None]:
    ends = arguments.get(name, {})
    return moment(ends, "start"), moment(ends, "end", end_of_day=True)


def moment(arguments: Arguments, name: str, *, end_of_day: bool = False) -> datetime | None:
    return read_time(arguments[name], end_of_day=end_of_day) if arguments.get(name) else None


def _without_nulls(arguments: Arguments) -> Arguments:
    """Models send null for what they mean to leave out."""
    return {
        name: {key: each for key, each in value.items() if each is not None} if isinstance(value, dict) else value
        for name, value in arguments.items()
        if value is not None
    }


@cache
def _validator(tool: str) -> Draft202012Validator:
    schema = TOOLS[tool][1]
    return Draft202012Validator(schema | {"properties": UNLISTED | schema["properties"]})
