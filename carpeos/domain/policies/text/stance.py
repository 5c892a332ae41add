"""What a statement is for or against, and about what: the form in which two statements can be compared."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import zip_longest

import attrs

from carpeos.domain.policies.text.contrast import split_reason, split_rejected, token_clauses
from carpeos.domain.policies.text.tokens import Token, stem


class Force(IntEnum):
    """How plainly a statement says that it changes something."""

    NONE = 0
    STANDING = 1  # "from now on"
    CHANGE = 2  # "now", "no longer"
    SWITCH = 3  # "change of plan", "instead"


_FORCES = {
    "standing": Force.STANDING,
    "permit": Force.STANDING,
    "change": Force.CHANGE,
    "stop": Force.CHANGE,
    "switch": Force.SWITCH,
    "replace": Force.SWITCH,
}


@attrs.define
class Position:
    """One clause: something that is wanted or, when `against`, not wanted."""

    words: list[str] = attrs.Factory(list)
    """What it is about, in order, choices included."""
    values: dict[str, set[str]] = attrs.Factory(dict)
    """The choices and numbers that it names, by family."""
    places: set[str] = attrs.Factory(set)
    """The words that narrow where it applies."""
    names: set[str] = attrs.Factory(set)
    """The words that were written as proper names."""
    mentioned: set[str] = attrs.Factory(set)
    """The choices that only say which thing is meant, as in "npm audit" and "MySQL passwords"."""
    verbs: set[str] = attrs.Factory(set)
    shades: set[str] = attrs.Factory(set)
    sequence: str = ""
    """What it comes before or after."""
    is_conditional: bool = False
    """It bans one thing without another."""
    force: Force = Force.NONE
    against: bool = False
    replaced: bool = False
    """It is what another clause is said instead of."""
    names_the_old: bool = False
    """A clause beside it says which choice it is instead of."""
    is_main: bool = False
    permits: bool = False
    points_back: bool = False

    @property
    def chosen(self) -> set[str]:
        return {value for values in self.values.values() for value in values}

    @property
    def subject(self) -> list[str]:
        chosen = self.chosen
        return [word for word in self.words if word not in chosen]


@attrs.frozen
class Stance:
    positions: tuple[Position, ...]
    explanation: frozenset[str]
    """The words of its reasons, which do not change what it asks for."""


def stance_of(row: Sequence[Token]) -> Stance:
    positions: list[Position] = []
    explanation: set[str] = set()
    clauses = list(token_clauses(row))
    for clause in clauses:
        said, reason = split_reason(clause)
        explanation.update(token.form for token in reason if token.role == "word")
        kept, rejected = split_rejected(said)
        position, replaced = _position(kept), _position(rejected, replaced=True)
        if position.words or (positions and _rules_on_the_last(position, kept, positions[-1])):
            positions.append(position)
        if replaced.words:
            positions.append(replaced)
    announced = max((_force(clause) for clause in clauses if not _position(clause).words), default=Force.NONE)
    positions = _with_shared_subjects(positions)
    _spread_force(positions, announced)
    return Stance(tuple(positions), frozenset(explanation))


def _spread_force(positions: list[Position], announced: Force) -> None:
    """A bare "change of plan" bears on every clause; "stop using Jest" bears only on the one about Vitest."""
    own = [position.force for position in positions]
    for n, position in enumerate(positions):
        related = [
            m for m, other in enumerate(positions) if abs(m - n) <= 1 and (m == n or _are_related(position, other))
        ]
        position.names_the_old = any(positions[m].against and positions[m].chosen for m in related if m != n)
        is_replacing = any(positions[m].replaced for m in related)
        position.force = max(announced, Force.CHANGE if is_replacing else Force.NONE, *(own[m] for m in related))
        position.is_main = n == 0


def _are_related(one: Position, other: Position) -> bool:
    return bool(one.values.keys() & other.values.keys()) or not set(one.words).isdisjoint(other.words)


def _force(clause: Sequence[Token]) -> Force:
    return max((_FORCES.get(token.role, Force.NONE) for token in clause), default=Force.NONE)


def _rules_on_the_last(position: Position, clause: Sequence[Token], last: Position) -> bool:
    """The second half of "about comments, I never want them"."""
    rules = position.against or position.permits or any(token.role == "standing" for token in clause)
    return position.points_back and rules and not last.against and bool(last.subject)


def _position(clause: Sequence[Token], *, replaced: bool = False) -> Position:
    roles = [token.role for token in clause]
    position = Position(
        verbs={token.form for token in clause if token.role == "verb"},
        shades={token.form for token in clause if token.role == "shade"},
        force=_force(clause),
        against=(roles.count("negation") + roles.count("stop") + replaced) % 2 == 1,
        is_conditional=roles.count("negation") > 1,
        replaced=replaced,
        permits="permit" in roles,
        points_back="pronoun" in roles,
        mentioned=_mentioned(clause),
    )
    opener = Token("break", "")
    for token, following in zip_longest(clause, roles[1:]):
        if token.role in ("place", "order", "from", "to"):
            opener = token
        elif token.role in ("word", "choice"):
            _add(position, token, opener, is_place=opener.role == "place" or following == "noun")
    return position


def _mentioned(clause: Sequence[Token]) -> set[str]:
    edge = Token("break", "")
    registries = ("npm",) if any(token.form == "publish" for token in clause) else ()
    return {
        token.form
        for before, token, after in zip([edge, *clause], clause, [*clause[1:], edge], strict=False)
        if token.role == "choice" and before.form not in ("with", stem("use"))
        if after.role == "word" or before.form == "run" or (token.form in registries and before.form in ("to", "on"))
    }


def _add(position: Position, token: Token, opener: Token, *, is_place: bool) -> None:
    position.words.append(token.form)
    for family in token.families:
        position.values.setdefault(family, set()).add(token.form)
    if token.is_name:
        position.names.add(token.form)
    if is_place:
        position.places.add(token.form)
    if opener.role == "from":
        position.shades.add(f"from {token.form}")
    if opener.role == "order" and token.role == "word" and not position.sequence:
        position.sequence = f"{opener.form} {token.form}"


def _with_shared_subjects(positions: list[Position]) -> list[Position]:
    """Carries a subject that is said once ("for billing, use Postgres, not MongoDB") to each clause that means it."""
    kept: list[Position] = []
    for position in positions:
        last = kept[-1] if kept else None
        if last and _only_says_where(last):
            _borrow(position, kept.pop())
        elif last and _is_left_behind(last, position):
            kept[-1] = Position(words=last.words[:1], values=last.values, against=True, replaced=True)
            _borrow(kept[-1], position)
        elif last and (position.replaced or (not position.subject and _continues(position, last))):
            _borrow(position, last)
        elif last and not last.subject and last.against and last.values.keys() & position.values.keys():
            _borrow(last, position)
        kept.append(position)
    return [position for position in kept if position.words]


def _is_left_behind(last: Position, position: Position) -> bool:
    """The first half of "Jest keeps hanging, so we're moving to Vitest"."""
    if last.against or position.against or last.places or not last.chosen.intersection(last.words[:1]):
        return False
    has_a_rival = any(not last.values[f] & position.values[f] for f in last.values.keys() & position.values.keys())
    return has_a_rival and position.force > last.force


def _only_says_where(position: Position) -> bool:
    return not position.against and position.places.issuperset(position.words) and not position.values


def _continues(position: Position, last: Position) -> bool:
    return position.points_back or position.against or bool(last.values.keys() & position.values.keys())


def _borrow(position: Position, lender: Position) -> None:
    borrowed = [word for word in lender.subject if word not in position.words]
    position.words += borrowed
    position.places |= lender.places.intersection(borrowed)
