"""Generic turns: the JSON Lines that any other tool can write."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

import attrs

from carpeos.domain.evidence import repair
from carpeos.domain.turn import Place, Speaker, Turn
from carpeos.errors import InvalidInput
from carpeos_adapters.transcripts.fields import Fields
from carpeos_adapters.transcripts.lines import Line, Problem
from carpeos_adapters.transcripts.records import Format, records_of
from carpeos_adapters.transcripts.session import derived_id, turns_in
from carpeos_adapters.transcripts.speech import whole_of
from carpeos_adapters.transcripts.times import Clock, parse_time

_TEXT = ("text", "content", "message")
_SPEAKER = ("speaker", "role")
# Under these keys a speaker may be named, but so may anything else.
_PERHAPS_SPEAKER = ("author", "sender", "from", "type")
_SESSION = ("session_id", "session", "conversation_id", "thread_id")
_TURN = ("turn_id", "turn")
_TIME = ("time", "timestamp", "said_at", "created_at", "datetime", "date", "ts")
_SPEAKERS: dict[str, Speaker] = {
    **dict.fromkeys(("human", "user", "person"), "human"),
    **dict.fromkeys(("assistant", "agent", "ai", "model", "bot"), "assistant"),
    **dict.fromkeys(("tool", "function", "system", "developer"), "tool"),
}


def recognises(record: Fields) -> bool:
    return record.has("text", "speaker") or (record.has(*_SPEAKER) and record.has(*_TEXT))


def is_surely_a_turn(record: Fields) -> bool:
    """Stricter, for files that nobody named: data sets and logs have a `text` too."""
    if record.has("text") and (len(record) == 1 + record.has("name") or record.has("cwd", "turn_id")):
        return True
    return record.has("text") and record.has("speaker", "session_id", "time")


def read(lines: Iterable[Line], _path: Path) -> Iterator[Turn | Problem]:
    sessions = _Sessions()
    for record in records_of(lines):
        if isinstance(record, Problem):
            yield record
            continue
        try:
            yield from sessions.turns_in(record.fields)
        except InvalidInput as error:
            yield Problem(record.line, str(error))


def _speaker_of(record: Fields) -> Speaker:
    if record.get(*_SPEAKER) is None:
        return next((_SPEAKERS[kind] for kind in map(record.kind, _PERHAPS_SPEAKER) if kind in _SPEAKERS), "human")
    if record.kind(*_SPEAKER) not in _SPEAKERS:
        raise InvalidInput("`speaker` must be human, assistant or tool; a person's name goes in `name`")
    return _SPEAKERS[record.kind(*_SPEAKER)]


@attrs.define
class _Progress:
    """Where one session stands. A file may mix many, and list their turns in any order."""

    position: int = 0
    stated: datetime | None = None
    clock: Clock = attrs.Factory(Clock)

    def tick(self, stated: datetime | None) -> datetime | None:
        if stated and self.stated and stated < self.stated:
            self.clock = Clock()
        self.stated = stated or self.stated
        return self.clock.tick(stated)


class _Sessions:
    def __init__(self) -> None:
        self._progress: dict[str, _Progress] = defaultdict(_Progress)
        self._derived_ids: dict[str | None, str] = {}
        self._undated: Counter[int] = Counter()

    def turns_in(self, record: Fields) -> list[Turn]:
        """With a session, a position in it, and a time that keeps that position."""
        blocks = record.texts(*_TEXT) or [record.label(*_TEXT) or ""]
        if not any(map(str.strip, blocks)):
            raise InvalidInput("`text` is missing, empty or not a string")
        speaker, time, cwd = _speaker_of(record), record.get(*_TIME), record.label("cwd")
        stated, whole = None if time is None else parse_time(time), repair(whole_of(speaker, blocks))
        named = record.label(*_SESSION)
        session_id = named or self._derived_id(cwd, time, whole)
        progress = self._progress[session_id]
        progress.position += bool(whole)
        said_at = progress.tick(stated)
        blank = Turn(
            text="",
            speaker=speaker,
            provider=record.label("provider") or "generic",
            session_id=session_id,
            turn_id=record.label(*_TURN) or str(progress.position),
            origin_id=None if said_at else self._occurrence(named, cwd, speaker, whole),
            name=record.label("name"),
            said_at=said_at,
            place=Place(path=cwd, branch=record.label("branch")) if cwd else None,
        )
        return turns_in(blank, blocks)

    def _derived_id(self, cwd: str | None, time: object, text: str) -> str:
        if cwd not in self._derived_ids and text:
            # Read as UTC, so that the id is the same in every time zone.
            start = None if time is None else parse_time(time, zone=UTC)
            self._derived_ids[cwd] = derived_id(cwd or "", str(start), text)
        return self._derived_ids.get(cwd, "")

    def _occurrence(self, session: str | None, cwd: str | None, speaker: Speaker, text: str) -> str:
        """An undated turn is known by how often the file has had its words, which a line added above leaves alone."""
        key = hash((session, cwd, speaker, text))
        self._undated[key] += 1
        return f"#{self._undated[key]}" + (f" in {session}" if session else "")


FORMAT = Format("generic", read, is_a_hosts=False)
