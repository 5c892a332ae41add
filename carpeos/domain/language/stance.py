"""What a statement is for or against, and about what: the form in which two statements can be compared."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache

import attrs

from carpeos.domain.language import lexicon
from carpeos.domain.language.tokens import Token, content, stem, tokens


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
_ENDS_A_REJECTION = frozenset({"place", "to", "order", "reason", "standing", "switch"})


@attrs.define
class Position:
    """One clause: something that is wanted or, when `against`, not wanted."""

    words: list[str] = attrs.Factory(list)
    """What it is about, in order, choices included."""
    values: dict[str, set[str]] = attrs.Factory(dict)
    """The choices and numbers that it names, by family."""
    places: set[str] = attrs.Factory(set)
    """The words that narrow where it applies."""
    verbs: set[str] = attrs.Factory(set)
    sequence: str = ""
    """What it comes before or after."""
    against: bool = False
    replaced: bool = False
    """It is what another clause is said instead of."""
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
    force: Force
    explanation: frozenset[str]
    """The words of its reasons, which do not change what it asks for."""


def stance_of(row: Sequence[Token]) -> Stance:
    row = list(_with_quantities(row))
    positions: list[Position] = []
    explanation: set[str] = set()
    for clause in _clauses(row):
        said, reason = _split_reason(clause)
        explanation.update(token.form for token in reason if token.role == "word")
        kept, rejected = _split_rejected(said)
        positions += [position for position in (_position(kept), _position(rejected, replaced=True)) if position.words]
    force = max((_FORCES.get(token.role, Force.NONE) for token in row), default=Force.NONE)
    if any(position.replaced for position in positions):
        force = max(force, Force.CHANGE)
    return Stance(tuple(_with_shared_subjects(positions)), force, frozenset(explanation))


def _with_quantities(row: Sequence[Token]) -> Iterator[Token]:
    """Turns each number into a choice among numbers of its kind, or into a word where it is a label."""
    skip_to = 0
    for n, token in enumerate(row):
        if n < skip_to:
            continue
        if token.role != "number":
            yield token
            continue
        before, after = row[n - 1] if n else token, [following.form for following in row[n + 1 : n + 3]]
        unit = next((after[:size] for size in (2, 1) if tuple(after[:size]) in _units()), [])
        if unit:
            dimension, scale = _units()[tuple(unit)]
            skip_to = n + 1 + len(unit)
            yield Token("choice", f"{_scaled(token.form, scale)} {dimension}", (f"#{dimension}",))
        elif after[:1] == ["spaces"] or before.role == "choice":
            yield Token("choice", token.form, (f"@{'spaces' if after[:1] == ['spaces'] else before.form}",))
        elif _is_label(before, after):
            yield Token("word", f"#{token.form}")
        else:
            yield Token("choice", token.form, ("#count",))


def _scaled(number: str, scale: float) -> str:
    return f"{float(number) * scale:g}" if number.count(".") < 2 and number.isascii() else number


def _is_label(before: Token, after: list[str]) -> bool:
    if after and after[0][0] in "번号番":
        return True
    return before.role == "noun" or (before.role == "word" and before.form.isascii() and before.form not in _measures())


@cache
def _units() -> dict[tuple[str, ...], tuple[str, float]]:
    return {
        tuple(token.form for token in tokens(unit)): (dimension, scale)
        for dimension, scales in lexicon.UNITS.items()
        for units, scale in scales.items()
        for unit in units.split()
        if tokens(unit)
    }


@cache
def _measures() -> frozenset[str]:
    return frozenset(token.form for token in content(lexicon.MEASURES))


def _clauses(row: Sequence[Token]) -> Iterator[list[Token]]:
    """Divides at punctuation, and at an "and" with a choice or a negation on each side of it."""
    clause: list[Token] = []
    for n, token in enumerate(row):
        if token.role == "break" or (token.role == "and" and _divides(clause, row[n + 1 : n + 6])):
            yield clause
            clause = []
        else:
            clause.append(token)
    yield clause


def _divides(clause: Sequence[Token], following: Sequence[Token]) -> bool:
    if not clause or not following or (clause[-1].role == following[0].role == "choice" and len(following) < 3):
        return False
    return all(any(token.role in ("choice", "negation", "stop") for token in side) for side in (clause, following))


def _split_reason(clause: list[Token]) -> tuple[list[Token], list[Token]]:
    for n, token in enumerate(clause):
        if token.role == "reason":
            return clause[:n], clause[n:]
        if token.role == "explains":
            return clause[n + 1 :], clause[:n]
    return clause, []


def _split_rejected(clause: list[Token]) -> tuple[list[Token], list[Token]]:
    """Parts "pnpm instead of npm", "from npm to pnpm" and "npm ではなく pnpm" into what stays and what goes."""
    roles = [token.role for token in clause]
    for n, role in enumerate(roles):
        if role == "rejects_last" and n:
            return clause[: n - 1] + clause[n + 1 :], clause[n - 1 : n]
        is_contrast = role == "negation" and n > 0 and roles[n - 1] == "choice" and roles[n + 1 : n + 2] == ["choice"]
        is_origin = role == "from" and ("switch" in roles or "change" in roles)
        is_swap = role == "stop" and roles[n + 1 : n + 4] in (["choice", "place", "choice"], ["choice", "to", "choice"])
        if role in ("rejects_next", "replace") or is_contrast or is_origin or is_swap:
            end = _end_of_rejection(roles, n + 1)
            return clause[:n] + clause[end + is_swap :], clause[n + 1 : end]
    if "switch" in roles and (old := _first_of_two_rivals(clause)) is not None:
        return clause[:old] + clause[old + 1 :], clause[old : old + 1]
    return clause, []


def _end_of_rejection(roles: Sequence[str], start: int) -> int:
    for n in range(start, len(roles)):
        if roles[n] in _ENDS_A_REJECTION:
            return n
        if roles[n] == "choice" and roles[n + 1 : n + 2] != ["choice"]:
            return n + 1
    return len(roles)


def _first_of_two_rivals(clause: Sequence[Token]) -> int | None:
    choices = [n for n, token in enumerate(clause) if token.role == "choice"]
    is_pair = len(choices) == 2 and set(clause[choices[0]].families) & set(clause[choices[1]].families)
    return choices[0] if is_pair else None


def _position(clause: Sequence[Token], *, replaced: bool = False) -> Position:
    position = Position(against=replaced, replaced=replaced)
    opened_by = ""
    for n, token in enumerate(clause):
        if token.role in ("word", "choice"):
            position.words.append(token.form)
            for family in token.families:
                position.values.setdefault(family, set()).add(token.form)
            if opened_by == "place" or (n + 1 < len(clause) and clause[n + 1].role == "noun"):
                position.places.add(token.form)
            if opened_by == "order" and token.role == "word":
                position.sequence, opened_by = f"{position.sequence} {token.form}", ""
        elif token.role in ("negation", "stop"):
            position.against = not position.against
        elif token.role == "verb":
            position.verbs.add(token.form)
        elif token.role in ("place", "order", "to"):
            opened_by = token.role
            position.sequence = token.form if token.role == "order" else position.sequence
    position.permits = any(token.role == "permit" for token in clause)
    position.points_back = any(token.role == "pronoun" and token.form != stem("this") for token in clause)
    return position


def _with_shared_subjects(positions: list[Position]) -> Iterable[Position]:
    """ "For billing, use Postgres, not MongoDB" says "for billing" once, and means it three times."""
    kept: list[Position] = []
    for position in positions:
        last = kept[-1] if kept else None
        if last and _only_says_where(last):
            _borrow(position, kept.pop())
        elif last and (position.replaced or (not position.subject and _continues(position, last))):
            _borrow(position, last)
        elif last and not last.subject and last.against and last.values.keys() & position.values.keys():
            _borrow(last, position)
        kept.append(position)
    return kept


def _only_says_where(position: Position) -> bool:
    return not position.against and position.places.issuperset(position.words) and not position.values


def _continues(position: Position, last: Position) -> bool:
    return position.points_back or position.against or bool(last.values.keys() & position.values.keys())


def _borrow(position: Position, lender: Position) -> None:
    borrowed = [word for word in lender.subject if word not in position.words]
    position.words += borrowed
    position.places |= lender.places.intersection(borrowed)
