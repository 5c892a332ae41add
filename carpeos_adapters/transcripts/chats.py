"""What the readers of editors' chats share."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from carpeos.domain.evidence import is_global
from carpeos.domain.ids import normalise
from carpeos.domain.tool_record import ToolRecord
from carpeos.domain.turn import Turn
from carpeos.domain.undated import undated_time
from carpeos_adapters.transcripts.lines import Problem, lines_of
from carpeos_adapters.transcripts.records import Record, records_of
from carpeos_adapters.transcripts.session import Session, rewound
from carpeos_adapters.transcripts.times import Clock, time_or_none

LONGEST_CHAT = 500_000_000
"""Characters in a line that holds a whole chat, with all that its tools read. JavaScript can write little more."""


def chat_records(path: Path) -> Iterator[Record | Problem]:
    return records_of(lines_of(path, longest=LONGEST_CHAT))


def clock_from(path: Path, *times: object) -> Clock:
    """Starts at the earliest of those times. Without any, the session's turns are undated."""
    start = min(filter(None, map(time_or_none, times)), default=None)
    return Clock(start or datetime.fromtimestamp(undated_time(path.stat().st_mtime), UTC))


def used(session: Session, record: ToolRecord | None, at: datetime | None, call_id: str) -> list[Turn]:
    """A call's id that is no UUID holds only in its session."""
    return session.uses(record, at, call_id if is_global(call_id) else f"{session.id} {call_id}")


def taken_back(removed: Iterable[Turn], shown: Sequence[Turn]) -> Iterator[Turn]:
    """The prompts that were edited away or rewound. One that was only sent again, as by a retry, still stands."""
    standing = {normalise(turn.text) for turn in shown if turn.speaker == "human"}
    return (rewound(turn) for turn in removed if turn.speaker == "human" and normalise(turn.text) not in standing)
