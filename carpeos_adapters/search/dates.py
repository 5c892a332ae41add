"""The day or month that a query names, as a hint about when its answer was said."""

import re
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from carpeos_adapters.arrays import Floats

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?:,? ?(?P<year>\d{4})\b)"
# A month needs a number or a preposition beside it, so that "may" and "march" stay ordinary words.
_PATTERNS = (
    r"\b(?P<year>\d{4})[-/年](?P<month>\d\d?)(?:[-/月](?P<day>\d\d?))?(?!\d)",
    rf"\b{_DAY} (?:of )?{_MONTH}{_YEAR}?",
    rf"\b{_MONTH} {_DAY}{_YEAR}?",
    rf"\b{_MONTH}{_YEAR}",
    rf"\b(?:in|during|of|last|early|mid|late|from)[ -]{_MONTH}",
)
_HAS_DATE = re.compile(r"\d|" + "|".join(_MONTHS))
_DAY_SECONDS = 86_400
# People speak of a day in the days after it.
_DAYS_BEFORE, _DAYS_AFTER = 1, 4
SAME_MONTH = 0.6


def date_closeness(query: str, times: NDArray[np.float64]) -> Floats:
    """1 for times around the named day, SAME_MONTH for others in the named month, else 0."""
    closeness = np.zeros(len(times), np.float32)
    named = _named_date(query.lower())
    if not named or not len(times):
        return closeness
    year, month, day = named
    # Without a year, any that the documents span.
    first, last = (1970 + int(time // (365.2425 * _DAY_SECONDS)) for time in (times.min(), times.max()))
    for each in [year] if year else range(max(first - 1, last - 50), last + 2):
        if 1 <= each < 9999:
            start = datetime(each, month, 1, tzinfo=UTC).timestamp()
            end = datetime(each + month // 12, month % 12 + 1, 1, tzinfo=UTC).timestamp()
            closeness[(start <= times) & (times < end)] = SAME_MONTH
            if day:
                days = (times - start) / _DAY_SECONDS - (day - 1)
                closeness[(days >= -_DAYS_BEFORE) & (days < _DAYS_AFTER)] = 1
    return closeness


def _named_date(query: str) -> tuple[int, int, int] | None:
    """Year, month and day, with 0 for one that is not given."""
    if not _HAS_DATE.search(query):
        return None
    for pattern in _PATTERNS:
        if match := re.search(pattern, query):
            parts = match.groupdict()
            month = int(parts["month"]) if parts["month"].isdigit() else _MONTHS.index(parts["month"][:3]) + 1
            day = int(parts.get("day") or 0)
            if 1 <= month <= 12 and day <= 31:
                return int(parts.get("year") or 0), month, day
    return None
