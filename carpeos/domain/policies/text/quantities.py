"""Numbers in a statement: amounts that can be changed ("30 days", "Node 20") and labels that cannot ("module 7")."""

from collections.abc import Iterator, Sequence
from functools import cache

from carpeos.domain.policies.text.tokens import Token, content, tokens

_UNITS: dict[str, dict[str, float]] = {
    "time": {
        "ms millisecond": 0.001,
        "s sec second 秒 초": 1,
        "min minute 分 分钟 분": 60,
        "h hr hour 時間 小时 시간": 3600,
        "d day 日 日間 天 일": 86_400,
        "week 週間 周 주": 604_800,
        "month 月 개월": 2_592_000,
        "year yr 年 년": 31_536_000,
    },
    "size": {"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12},
    "share": {"% percent": 1},
}
_MEASURES = "port version seed max min timeout size length width coverage level retry expire node ios android ubuntu"
"""A number straight after any other word is a label."""

BOUNDS = frozenset({"max", "min"})


def is_amount(family: str) -> bool:
    return family[0] == "#"


def is_version(family: str) -> bool:
    """The family of the number in "Node 20" or "4 spaces"."""
    return family[0] == "@"


def is_label(word: str) -> bool:
    return any(map(str.isdigit, word))


def with_quantities(row: Sequence[Token]) -> Iterator[Token]:
    """Turns each number, with its unit, into a choice among numbers of its kind, or into a word if it is a label."""
    skip_to = 0
    for n, token in enumerate(row):
        if n >= skip_to and token.role == "number":
            quantity, used = _quantity(token.form, row[n - 1] if n else token, [t.form for t in row[n + 1 : n + 3]])
            skip_to = n + 1 + used
            yield quantity
        elif n >= skip_to:
            yield token


def _quantity(number: str, before: Token, after: list[str]) -> tuple[Token, int]:
    """The token for a number, and how many of the following tokens are its unit."""
    for size in (2, 1):
        if unit := _units().get(tuple(after[:size])):
            dimension, scale = unit
            amount = f"{float(number) * scale:g}" if number.count(".") < 2 else number
            return Token("choice", f"{amount} {dimension}", (f"#{dimension}",)), len(after[:size])
    if after[:1] == ["spaces"] or before.role == "choice":
        return Token("choice", number, ("@spaces" if after[:1] == ["spaces"] else f"@{before.form}",)), 0
    follows_a_name = before.role == "word" and before.form.isascii() and before.form not in _measures()
    counts_something = bool(after) and after[0] in _counted()
    if (after and after[0][0] in "번号番") or ((before.role == "noun" or follows_a_name) and not counts_something):
        return Token("word", f"#{number}"), 0
    return Token("choice", number, ("#count",)), 0


@cache
def _units() -> dict[tuple[str, ...], tuple[str, float]]:
    return {
        tuple(token.form for token in tokens(unit)): (dimension, scale)
        for dimension, scales in _UNITS.items()
        for units, scale in scales.items()
        for unit in units.split()
    }


@cache
def _measures() -> frozenset[str]:
    return frozenset(token.form for token in content(_MEASURES))


@cache
def _counted() -> frozenset[str]:
    return frozenset(token.form for token in content("times items lines characters requests approvals retries workers"))
