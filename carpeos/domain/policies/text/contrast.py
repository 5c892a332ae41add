"""Takes a row of tokens apart: into clauses, and each clause into what it asks for, what it rejects, and why."""

from collections.abc import Iterator, Sequence

from carpeos.domain.policies.text.quantities import is_label
from carpeos.domain.policies.text.tokens import Token, stem

_ENDS_A_REJECTION = frozenset({"place", "to", "order", "reason", "standing", "switch"})
_REACH_OF_A_SHIFT = 30
_DETERMINERS = frozenset(map(stem, ("a", "an", "the", "any", "all", "each", "every", "only", "your", "no")))


def token_clauses(row: Sequence[Token]) -> Iterator[list[Token]]:
    """Divides at punctuation, and at an "and" with a choice or a negation on each side of it."""
    clause: list[Token] = []
    for n, token in enumerate(row):
        if token.role == "break" or (token.role == "and" and _divides(clause, row[n + 1 : n + 6])):
            yield _with_shifts_settled(clause)
            clause = []
        else:
            clause.append(token)
    yield _with_shifts_settled(clause)


def _divides(clause: Sequence[Token], following: Sequence[Token]) -> bool:
    if not clause or not following or (clause[-1].role == following[0].role == "choice" and len(following) < 3):
        return False
    return all(any(token.role in ("choice", "negation", "stop") for token in side) for side in (clause, following))


def _with_shifts_settled(clause: list[Token]) -> list[Token]:
    """A change is announced by "change it to 500", and not by "log every change"."""
    return [
        token._replace(role="switch" if _is_a_switch(clause, n) else "word") if token.role == "shift" else token
        for n, token in enumerate(clause)
    ]


def _is_a_switch(clause: Sequence[Token], n: int) -> bool:
    after = clause[n + 1 : n + _REACH_OF_A_SHIFT]
    is_a_noun = n > 0 and clause[n - 1].form in _DETERMINERS and all(token.role != "choice" for token in after)
    says_where_to = any(token.role in ("to", "from", "rejects_next", "beats") for token in after)
    return len(clause) == 1 or (says_where_to and not is_a_noun)


def split_reason(clause: list[Token]) -> tuple[list[Token], list[Token]]:
    for n, token in enumerate(clause):
        if token.role == "reason":
            return clause[:n], clause[n:]
        if token.role == "explains":
            return clause[n + 1 :], clause[:n]
    return clause, []


def split_rejected(clause: list[Token]) -> tuple[list[Token], list[Token]]:
    """Parts "pnpm instead of npm", "from npm to pnpm" and "npm ではなく pnpm" into what stays and what goes."""
    roles = [token.role for token in clause]
    for n, role in enumerate(roles):
        if role == "rejects_last" and n:
            return clause[: n - 1] + clause[n + 1 :], clause[n - 1 : n]
        is_contrast = role == "negation" and 0 < n < len(roles) - 1 and _is_a_contrast(clause[n], roles, n)
        is_origin = role == "from" and ("switch" in roles or "change" in roles)
        is_swap = role == "stop" and roles[n + 1 : n + 4] in (["choice", "place", "choice"], ["choice", "to", "choice"])
        is_beaten = role == "beats" and _is_between_choices(clause, n)
        if role in ("rejects_next", "replace") or is_beaten or is_contrast or is_origin or is_swap:
            end = _end_of_rejection(roles, n + 1)
            kept, rejected = clause[:n] + clause[end + is_swap :], clause[n + 1 : end]
            if _is_denied(clause[:n]):
                return [token for token in kept if token.role != "switch"], []
            return _with_what_moves(kept, n, rejected) if is_origin or is_beaten else kept, rejected
    if "switch" in roles and (old := _first_of_two_rivals(clause)) is not None:
        return clause[:old] + clause[old + 1 :], clause[old : old + 1]
    return clause, []


def _is_a_contrast(negation: Token, roles: Sequence[str], n: int) -> bool:
    """As in "tabs not spaces", which bans only the second."""
    sides = {roles[n - 1], roles[n + 1]}
    return sides == {"choice"} or (sides == {"word"} and negation.form == "not" and roles.count("negation") == 1)


def _is_denied(opening: Sequence[Token]) -> bool:
    """A switch that is denied gives up nothing. A bare "no" is an answer whose comma was left out."""
    return sum(token.role == "negation" and token.form != "no" for token in opening) % 2 == 1


def _with_what_moves(kept: list[Token], origin: int, rejected: Sequence[Token]) -> list[Token]:
    """To move the docs from one tool to another is to choose for the docs."""
    verb = next((n for n in reversed(range(origin)) if kept[n].role == "switch"), None)
    if verb is None or not any(token.families and not is_label(token.form) for token in rejected):
        return kept
    return [*kept[: verb + 1], *kept[origin:], Token("place", "for"), *kept[verb + 1 : origin]]


def _is_between_choices(clause: Sequence[Token], n: int) -> bool:
    is_rival = any(token.is_name or (token.families and not is_label(token.form)) for token in clause[n + 1 : n + 2])
    return is_rival or any(token.form == "prefer" for token in clause[:n])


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
