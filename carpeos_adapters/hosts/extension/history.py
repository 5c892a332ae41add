"""What the histories of hosts with an extension have in common: the note that it leaves beside each prompt."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from carpeos.domain.regexes import lazy_regex
from carpeos.domain.turn import Mark
from carpeos_adapters.hosts.extension import mark_in
from carpeos_adapters.transcripts.fields import Fields
from carpeos_adapters.transcripts.session import Session

_FRONT_MATTER = lazy_regex(r"\A---\n.*?\n---\n", re.DOTALL)
_PLACEHOLDER = lazy_regex(r"\$(?:ARGUMENTS|@|\d+|\{[^}]*\})|!`[^`]+`")
_SHORTEST_TEMPLATE = 30


class Prompts:
    """Tells whose each prompt is. `templates_in` gives the commands' templates that hold in a folder."""

    def __init__(self, templates_in: Callable[[Path], Iterable[str]]) -> None:
        self._wordings = cache(lambda folder: [*filter(None, map(_wording_of, templates_in(Path(folder))))])

    def begin(self, session: Session, own_id: str, origin: str, note: Fields, text: str) -> Mark | None:
        """Starts the prompt's exchange. One that a fork copied stays in the session in which it was said."""
        session.id, session.turn_id = note.label("session") or own_id, note.label("id") or origin
        if note:
            return mark_in(note)
        # From before the extension was installed. Only its wording shows that a command was expanded.
        wordings = self._wordings(session.place.path) if session.place else []
        is_template = any(text.startswith(first) and all(each in text for each in rest) for first, *rest in wordings)
        return "template" if is_template else None


def templates_among(paths: Iterable[Path]) -> Iterable[str]:
    for path in paths:
        with suppress(OSError):
            if path.is_file():
                yield _FRONT_MATTER.sub("", path.read_text("utf-8-sig", "replace"))


def _wording_of(template: str) -> list[str]:
    """What stands between its placeholders. Nothing for one so short that a person may have typed the same."""
    pieces = [each.strip() for each in _PLACEHOLDER.split(template)]
    return pieces if sum(map(len, pieces)) >= _SHORTEST_TEMPLATE else []
