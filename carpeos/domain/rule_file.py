"""What a checkout says and has: the lines of its rule files, and the files and symbols that it has lost.

None of this is an event. The checkout is the store, and is read as it is now.
"""

from datetime import datetime
from typing import Literal

import attrs

from carpeos.domain.candidate import Kind
from carpeos.domain.turn import Place

Standing = Literal["active", "outdated", "unverified"]
"""`outdated` for a superseded decision, and `unverified` for an assistant's notes."""


@attrs.frozen(kw_only=True)
class RuleLine:
    number: int
    statement: str
    """With its headings, so that it stands alone."""
    quote: str
    kind: Kind
    demand: str = ""
    """What it asks for, as a person would say it: "Never use npm" for "use npm" under "Don't". Empty for an example."""
    standing: Standing = "active"
    author: str | None = None
    shared_as: str | None = None
    """For a line that `share` wrote: the start of its memory's id, on its author's devices."""


@attrs.frozen(kw_only=True)
class RuleFile:
    place: Place
    path: str
    """Relative to the checkout, with slashes. Absolute for a file outside it."""
    changed_at: datetime
    lines: tuple[RuleLine, ...] = ()
    folder: str | None = None
    """The one folder that its rules are for."""
    includes: tuple[str, ...] = ()
    """The files that it names with `@`."""
    supersedes: tuple[int, ...] = ()
    """For a decision record: the numbers of those that it replaces."""
    is_followed: bool = False
    problem: str | None = None
    """Why it could not be read."""


@attrs.frozen
class Dependency:
    """A path or a symbol that a statement takes to be there."""

    name: str
    is_symbol: bool = False


@attrs.frozen(kw_only=True)
class Loss:
    commit: str | None
    """None while the change is not committed."""
    moved_to: str | None = None
