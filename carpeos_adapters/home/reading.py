"""When a model reads a home's sessions: with whose consent, one process at a time, and how it last went."""

import json
import os
import re
import time
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import attrs

from carpeos.domain.evidence import Evidence
from carpeos.errors import CarpeOSError, InvalidInput
from carpeos.ports import Progress, Readers
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.problems import cause_of
from carpeos_adapters.home.settings import Settings, switched_off
from carpeos_adapters.home.zone_storage import open_storage
from carpeos_adapters.models.llm.reader import open_readers
from carpeos_adapters.storage.files import read_or_none, write_atomically
from carpeos_adapters.storage.lock import Busy, file_lock
from carpeos_adapters.wiring import whole_zone

IDLE = timedelta(minutes=15)
LONGEST_WAIT_SECONDS = 3600
_FIRST_REST_SECONDS, _LONGEST_REST_SECONDS = 15 * 60, 6 * 3600


def may_send(settings: Settings, flag: bool | None = None) -> bool:
    """In a home of release 0.1, `allow_network` is a yes to sending single turns, and none to whole sessions."""
    standing = settings.flag("allow_network") and settings.flag("read_sessions")
    return not switched_off("CARPEOS_AGENTIC_NETWORK") and (standing if flag is None else flag)


def reads_by_itself(settings: Settings) -> bool:
    return may_send(settings) and bool(settings.text("extractor_model")) and not switched_off("CARPEOS_AGENTIC")


def awaits_consent(settings: Settings) -> bool:
    return settings.flag("allow_network") and "read_sessions" not in settings.stored


def daily_cap(settings: Settings) -> float:
    given = os.environ.get("CARPEOS_AGENTIC_SPEND_CAP_USD")
    if given and not re.fullmatch(r"\d+\.?\d*|\.\d+", given.strip()):
        raise InvalidInput("CARPEOS_AGENTIC_SPEND_CAP_USD is not an amount of dollars, such as 0.50.")
    return float(given) if given else settings.number("spend_cap_usd")


def readers_for(
    home: str, model: str | None = None, api_base: str | None = None, spend_cap_usd: float | None = None
) -> Readers:
    """What is not given is as the settings have it."""
    settings = Settings(home)
    return open_readers(
        Path(home),
        model=model or settings.text("extractor_model"),
        api_base=api_base or settings.text("extractor_api_base"),
        spend_cap_usd=daily_cap(settings) if spend_cap_usd is None else spend_cap_usd,
    )


@attrs.frozen(kw_only=True)
class LastFailure:
    at: float
    """In epoch seconds."""
    cause: str
    in_a_row: int
    """0 once a later run has gone well."""

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.at, UTC)

    @property
    def is_resting(self) -> bool:
        """A failed call may be paid for, so the end of each turn does not try it again."""
        rest = min(_FIRST_REST_SECONDS << min(self.in_a_row, 10) >> 1, _LONGEST_REST_SECONDS)
        return self.in_a_row > 0 and 0 <= time.time() - self.at < rest


def last_failure(home: str) -> LastFailure | None:
    with suppress(OSError, ValueError, TypeError, LookupError):
        noted = json.loads(read_or_none(_failure_file(home)) or b"")
        return LastFailure(at=float(noted["at"]), cause=str(noted["cause"]), in_a_row=int(noted["in_a_row"]))
    return None


def note_outcome(home: str, failure: BaseException | None) -> None:
    last = last_failure(home)
    if failure:
        last = LastFailure(at=time.time(), cause=cause_of(failure), in_a_row=last.in_a_row + 1 if last else 1)
    if last and last.in_a_row:
        noted = last if failure else attrs.evolve(last, in_a_row=0)
        with suppress(OSError):
            write_atomically(_failure_file(home), json.dumps(attrs.asdict(noted)).encode())


def only_reader(folder: ZoneFolder, wait_seconds: float) -> AbstractContextManager[None]:
    """Two at once would pay twice for the same sessions."""
    return file_lock(os.path.join(folder.path, "reader.lock"), wait_seconds)


class _Stopped(Exception):
    """The person turned the reader off, paused, or deleted the zone while a long history was being read."""


def read_by_itself(folder: ZoneFolder, ended: str | None = None, progress: Progress | None = None) -> None:
    """Reads the session that has just `ended`, and those that are idle. A failure is noted, and not raised."""
    home, started_with = folder.home, Settings(folder.home).text("extractor_model")

    def is_wanted() -> bool:
        settings = Settings(home)
        is_on = reads_by_itself(settings) and settings.text("extractor_model") == started_with
        return is_on and not settings.flag("paused") and os.path.exists(folder.public_key)

    def is_over(last: Evidence) -> bool:
        return abs(datetime.now(UTC) - last.said_at) >= IDLE or (
            last.words is not None and last.words.session_id == ended
        )

    def after_each_call(done: int, total: int) -> None:
        calls.append(done)
        if progress:
            progress(done, total)
        if done < total and not is_wanted():
            raise _Stopped

    calls: list[int] = []
    if not is_wanted():
        return
    try:
        # Whoever is at it began before this session ended, and will leave it unread.
        with suppress(Busy, _Stopped), only_reader(folder, LONGEST_WAIT_SECONDS if ended else 0):
            if not is_wanted() or ((last := last_failure(home)) and last.is_resting):
                return
            with whole_zone(open_storage(folder)) as memory:
                formed = memory.read_sessions(readers_for(home), is_over=is_over, progress=after_each_call)
            if formed.failure or calls:
                note_outcome(home, formed.failure)
    except CarpeOSError as error:
        note_outcome(home, error)


def _failure_file(home: str) -> str:
    return os.path.join(home, "reader-failure.json")
