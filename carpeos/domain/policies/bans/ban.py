"""One kind of action that goes against a rule."""

from typing import Literal

import attrs

Action = Literal["run", "task", "install", "query", "read", "edit", "create", "delete", "commit"]
CHANGES: tuple[Action, ...] = ("edit", "create", "delete")
MAIN_LINES = ("main", "master")


@attrs.frozen
class Ban:
    actions: tuple[Action, ...]
    pattern: str
    """A command's words, a task's or package's name, a query's first words, or a path. `|` joins alternatives."""
    unless: tuple[str, ...] = ()
    """Commands or paths that the rule allows."""
    on: tuple[str, ...] = ()
    """The branches on which it holds, if not all."""
    naming: tuple[str, ...] = ()
    """Words of which the command must hold one, such as `prod`."""
    is_glob_of_line: bool = False
    """The pattern may also match the whole command as one glob, which is how a person would write it."""


def run(pattern: str) -> Ban:
    return Ban(("run",), pattern)
