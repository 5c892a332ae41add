"""Why the next session is told nothing."""

import os
from collections.abc import Iterable

from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings

EXPLANATIONS = {
    "paused": "memory is paused. `carpeos resume` turns it on.",
    "excluded": "this folder is excluded. `carpeos config include FOLDER` undoes that.",
    "no_room": "no memory fits in the setting `brief_characters`.",
    "nothing_in_force": "nothing is in force here. `carpeos import` reads your history.",
}


def why_silent(home: str, folders: Iterable[str | None], *, has_memory: bool) -> str:
    """A key of `EXPLANATIONS`. A project that is only a name has no folder to exclude."""
    routes = Routes(Settings(home))
    if routes.is_paused():
        return "paused"
    if routes.excludes(*(each for each in folders if each and os.path.isabs(each))):
        return "excluded"
    return "no_room" if has_memory else "nothing_in_force"
