"""Reads times as programs and people write them, and keeps a session's turns in order."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

from carpeos.errors import InvalidInput

STEP = timedelta(microseconds=1)

_YEARS = range(1970, 2200)
_LONGEST = 80
_EPOCH = re.compile(r"\d{9,19}(?:\.\d+)?")
_CJK_DATE = re.compile(r"(\d{4})\s*[年년.]\s*(\d\d?)\s*[月월.]\s*(\d\d?)\s*[日일.]?")
_ZONE_NAMES = {
    -8: ("PST",),
    -7: ("PDT", "MST"),
    -6: ("MDT",),
    -5: ("CDT", "EST"),
    -4: ("EDT",),
    1: ("CET",),
    2: ("CEST",),
    9: ("JST", "KST"),
}
_HOURS_FROM_UTC = {name: hours for hours, names in _ZONE_NAMES.items() for name in names}


def parse_time(value: object, *, zone: tzinfo | None = UTC) -> datetime:
    """The moment in UTC. A time without an offset is in `zone`, or local when that is None.

    Raises InvalidInput for what is no time, or could be two.
    """
    try:
        moment = _moment_of(value)
        moment = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, ArithmeticError, OSError) as error:
        raise InvalidInput("the time cannot be read; write it like 2026-03-02T09:14:00Z") from error
    if moment.year not in _YEARS:
        raise InvalidInput(f"the time is not between the years {_YEARS[0]} and {_YEARS[-1]}")
    return moment


def time_or_none(value: object, *, zone: tzinfo | None = UTC) -> datetime | None:
    """For a host's own times: the turns around it date a turn well enough, so a bad one is no reason to lose it."""
    try:
        return None if value is None else parse_time(value, zone=zone)
    except InvalidInput:
        return None


def _moment_of(value: object) -> datetime:
    text = str(value).strip() if isinstance(value, str | int | float) else ""
    if not 0 < len(text) <= _LONGEST:
        raise ValueError("not a time")
    if _EPOCH.fullmatch(text) or isinstance(value, float):
        seconds = float(text)
        while 1e11 <= seconds < 1e20:  # Milliseconds, microseconds or nanoseconds.
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC)
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        return _written_out(_CJK_DATE.sub(r"\1-\2-\3 ", text))


def _written_out(text: str) -> datetime:
    from dateutil import parser

    # dateutil reads GMT+9 the POSIX way, as nine hours behind, which nobody who writes it means.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\([A-Za-z ]+\)$", " ", text)
    year_first = bool(re.match(r"\d{4}", text))
    # Two readings that differ in every guess agree only on a date that is whole and not ambiguous.
    one, other = (
        parser.parse(
            text, default=datetime.fromisoformat(default), dayfirst=day_first and not year_first, tzinfos=_offset_of
        )
        for default, day_first in (("2000-01-01", False), ("2004-03-03", True))
    )
    if one != other:
        raise InvalidInput("the date is incomplete, or its day and month could be swapped; write it like 2026-03-02")
    return one


def _offset_of(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _HOURS_FROM_UTC:
        raise InvalidInput("the time zone's name is unknown or ambiguous; write an offset, like +09:00")
    return _HOURS_FROM_UTC[name] * 3600


class Clock:
    """Dates the turns of one session so that each is later than the one before."""

    def __init__(self, start: datetime | None = None) -> None:
        self._start = start
        self._last: datetime | None = None

    def tick(self, stated: datetime | None = None) -> datetime | None:
        """The stated time, or just after the last turn if that is later. None while no time is known."""
        self._last = max(stated or self._last, self._last + STEP) if self._last else stated or self._start
        return self._last
