"""Regular expressions that are compiled at their first use. A process imports a hundred of them, and uses few."""

import re


def lazy_regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """Use it through its methods: the functions of `re` do not take it."""
    return _Lazy(source, flags)  # type: ignore[return-value]


class _Lazy:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        # Kept as an attribute, so that later uses do not come here.
        setattr(self, name, found := getattr(re.compile(self.pattern, self._flags), name))
        return found
