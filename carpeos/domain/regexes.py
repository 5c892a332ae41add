"""Regular expressions that are compiled at their first use. A process imports a hundred of them, and uses few."""

import re
from collections.abc import Callable
from functools import cache

compiler: Callable[[str, int], re.Pattern[str]] = re.compile
"""An adapter may put one here that remembers its work between processes. So no source may hold a person's words."""


@cache
def compiled(source: str, flags: int = 0) -> re.Pattern[str]:
    return compiler(source, flags)


def lazy_regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """Use it through its methods: the functions of `re` do not take it."""
    return _Lazy(source, flags)  # type: ignore[return-value]


class _Lazy:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        # Kept as an attribute, so that later uses do not come here.
        setattr(self, name, found := getattr(compiled(self.pattern, self._flags), name))
        return found
