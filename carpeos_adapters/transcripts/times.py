"""Reads times as programs and people write them, and keeps a session's turns in order."""

from datetime import UTC, datetime, timedelta, tzinfo

from carpeos.domain.regexes import lazy_regex
from carpeos.errors import InvalidInput

STEP = timedelta(microseconds=1)

_YEARS = range(1970, 2200)
_NO_YEAR = datetime.fromisoformat("0004-01-01")
_LONGEST = 80
_EPOCH = lazy_regex(r"\d{9,19}(?:\.\d+)?")
_CJK_UNITS = str.maketrans("年月日년월일", "-- -- ")
# 03/02/2026 is two days, and GMT+9 is two offsets.
_AMBIGUOUS = lazy_regex(r"^(?:0?[1-9]|1[0-2])[/.-](?:0?[1-9]|1[0-2])[/.-]|(?:GMT|UTC)[+-]")


def parse_time(value: object, *, zone: tzinfo | None = None) -> datetime:
    """The moment in UTC. A time without an offset is in `zone`, by default the local one.

    Raises InvalidInput for what is no time, or could be two.
    """
    try:
        moment = _moment_of(value)
        if moment.year not in _YEARS:
            raise InvalidInput(f"the time has no year between {_YEARS[0]} and {_YEARS[-1]}")
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, ArithmeticError, OSError) as error:
        raise InvalidInput("the time cannot be read; write it like 2026-03-02T09:14:00Z") from error


def time_or_none(value: object) -> datetime | None:
    """For a host's own times: the turns around it date a turn well enough, so a bad one is no reason to lose it."""
    try:
        return None if value is None else parse_time(value)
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
    if _AMBIGUOUS.search(text):
        raise InvalidInput("the time could be read in two ways; write it like 2026-03-02T18:14:00+09:00")
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        from dateutil import parser

        return parser.parse(text.translate(_CJK_UNITS).replace("- ", "-"), default=_NO_YEAR, tzinfos=_offset_of)


def _offset_of(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise InvalidInput("a time zone's name can mean several; write an offset, like +09:00")
    return offset


class Clock:
    """Dates the turns of one session so that each is later than the one before."""

    def __init__(self, start: datetime | None = None) -> None:
        self._start = start
        self._last: datetime | None = None

    def tick(self, stated: datetime | None = None) -> datetime | None:
        """The stated time, or just after the last turn if that is later. None while no time is known."""
        self._last = max(stated or self._last, self._last + STEP) if self._last else stated or self._start
        return self._last
