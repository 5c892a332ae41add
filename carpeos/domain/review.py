"""How a person corrects memory. These acts outlive every policy."""

from collections.abc import Iterable
from typing import Literal, Protocol, TypeVar

import attrs

from carpeos.domain.candidate import Scope
from carpeos.domain.events import Note, PersonsAct
from carpeos.domain.guarding import Guard, strictest
from carpeos.domain.turn import Reach

Label = Literal["pinned", "private"]


@attrs.frozen(kw_only=True)
class Correction(PersonsAct):
    targets: tuple[str, ...]
    """Observation or claim ids."""

    @property
    def about(self) -> tuple[str, ...]:
        return self.targets


@attrs.frozen(kw_only=True)
class Review(Correction):
    verdict: Literal["promote", "reject"]
    replaces: tuple[str, ...] = ()


@attrs.frozen(kw_only=True)
class Rewording(Correction):
    replaces: tuple[str, ...] = ()
    words: Note | None = None


@attrs.frozen(kw_only=True)
class Rescoping(Correction):
    scope: Scope
    replaces: tuple[str, ...] = ()
    words: Reach | None = None


@attrs.frozen(kw_only=True)
class Labelling(Correction):
    label: Label
    value: bool
    replaces: tuple[str, ...] = ()


@attrs.frozen(kw_only=True)
class Guarding(Correction):
    """All that the person has set for the rule, and not only what they changed."""

    replaces: tuple[str, ...] = ()
    words: Guard | None = None


@attrs.frozen(kw_only=True)
class Coexistence(Correction):
    """The person says that the targets and the others neither conflict nor repeat each other."""

    others: tuple[str, ...]


class _Replacing(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def replaces(self) -> tuple[str, ...]: ...


Act = TypeVar("Act", bound=_Replacing)


def labelled(acts: Iterable[Correction], label: Label) -> bool | None:
    """None where the person has not said. Of acts that were made apart, the one that sets the label wins."""
    counting = unreplaced(act for act in acts if isinstance(act, Labelling) and act.label == label)
    return any(act.value for act in counting) if counting else None


def guard_set_by(acts: Iterable[Guarding]) -> Guard | None:
    guard = strictest(act.words for act in unreplaced(acts) if act.words)
    return None if guard == Guard() else guard


def unreplaced(acts: Iterable[Act]) -> list[Act]:
    """The acts that no other one names, by id. More than one means that they were made apart."""
    by_id = {act.id: act for act in acts}
    replaced = {earlier for act in by_id.values() for earlier in act.replaces}
    return [by_id[key] for key in sorted(by_id.keys() - replaced)]
