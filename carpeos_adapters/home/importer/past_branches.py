"""The branch that a turn was said on, for a host whose history leaves it out. A hand-off is told on its branch only."""

import os
from bisect import bisect_right
from functools import cache

import attrs

from carpeos.domain.regexes import lazy_regex
from carpeos.domain.turn import Turn
from carpeos_adapters.git import find_checkout

_ENTRY = lazy_regex(r"> (\d+) [+-]\d{4}\t(?:checkout: moving from (\S+) to )?")
_COMMIT = lazy_regex("[0-9a-f]{40,64}")


class PastBranches:
    """For one import, so that each checkout's log is read once."""

    def __init__(self) -> None:
        self._stretches_in = cache(_stretches_in)

    def placed(self, turn: Turn) -> Turn:
        if not (turn.place and turn.said_at) or turn.place.branch:
            return turn
        ends, branches = self._stretches_in(turn.place.path)
        branch = branches[bisect_right(ends, turn.said_at.timestamp())]
        return attrs.evolve(turn, place=attrs.evolve(turn.place, branch=branch))


def _stretches_in(folder: str) -> tuple[list[int], list[str | None]]:
    """The times at which the checkout left a branch, and the branches. None before the log, or when detached."""
    checkout = find_checkout(folder) if os.path.isdir(folder) else None
    if not (checkout and (entries := _ENTRY.findall(checkout.head_log))):
        return [], [None]
    left = [(int(time), None if _COMMIT.fullmatch(name) else name) for time, name in entries if name]
    ends, branches = zip((int(entries[0][0]), None), *left, strict=True)
    return [*ends], [*branches, checkout.branch]
