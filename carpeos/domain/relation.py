"""How two memories bear on each other."""

from typing import Literal

import attrs

from carpeos.domain.events import Event


@attrs.frozen(kw_only=True)
class Relation(Event):
    """Two memories bear on each other. Which one gives way is derived from when they were said."""

    first: str
    second: str
    relation: Literal["contradicts", "repeats", "resembles"]
