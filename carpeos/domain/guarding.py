"""Which actions a rule is about, where a person or the reader has said so."""

from collections.abc import Iterable
from typing import Literal

import attrs

Derived = Literal["off", "once", "deny"]
_STRICTER: tuple[Derived, ...] = ("off", "once", "deny")


@attrs.frozen(kw_only=True, order=True)
class Trigger:
    kind: Literal["command", "path"]
    glob: str
    deny: bool = False
    """It is refused every time, and not only once in a session."""


@attrs.frozen(kw_only=True)
class Guard:
    """What a person has set for one rule."""

    triggers: tuple[Trigger, ...] = ()
    derived: Derived = "once"
    """What becomes of the triggers that the rule's words and the reader give."""

    def to_json(self) -> dict[str, object]:
        return {"triggers": [attrs.asdict(each) for each in self.triggers], "derived": self.derived}


def strictest(guards: Iterable[Guard]) -> Guard:
    """Of several that were set apart: every trigger, and denied if any denies it."""
    guards = list(guards)
    triggers = {(each.kind, each.glob): each for each in sorted(each for guard in guards for each in guard.triggers)}
    derived: Derived = max((guard.derived for guard in guards), key=_STRICTER.index, default=Guard().derived)
    return Guard(triggers=tuple(triggers.values()), derived=derived)
