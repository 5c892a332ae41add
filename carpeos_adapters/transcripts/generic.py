"""Generic turns: the JSON Lines that any other tool can write."""

from collections.abc import Iterable, Iterator
from datetime import datetime

import attrs

from carpeos.domain.turn import Place, Speaker, Turn
from carpeos.errors import InvalidInput
from carpeos_adapters.transcripts.fields import Fields
from carpeos_adapters.transcripts.lines import Problem
from carpeos_adapters.transcripts.records import Record
from carpeos_adapters.transcripts.session import derived_id
from carpeos_adapters.transcripts.speech import words_of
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
    # Codex's list of prompts repeats its rollouts without saying where they were typed.
    is_codex_prompt = len(record) == 3 and record.has("ts") and record.has("session_id")
    return record.has("text") and record.has("speaker", "session_id", "time") and not is_codex_prompt


def read(records: Iterable[Record | Problem]) -> Iterator[Turn | Problem]:
    sessions = _Sessions()
    for record in records:
        if isinstance(record, Problem):
            yield record
            continue
        try:
            turn = _turn_of(record.fields)
        except InvalidInput as error:
            yield Problem(record.line, str(error))
        else:
            if turn.text:
                yield sessions.placed(turn)


def _turn_of(record: Fields) -> Turn:
    parts = record.texts(*_TEXT) or [record.label(*_TEXT) or ""]
    if not any(map(str.strip, parts)):
        raise InvalidInput("`text` is missing, empty or not a string")
    speaker = _speaker_of(record)
    time, cwd = record.get(*_TIME), record.label("cwd")
    return Turn(
        text=words_of(speaker, parts),
        speaker=speaker,
        provider=record.label("provider") or "generic",
        session_id=record.label(*_SESSION) or "",
        turn_id=record.label(*_TURN),
        name=record.label("name"),
        said_at=None if time is None else parse_time(time),
        place=Place(path=cwd) if cwd else None,
    )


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
        self.position += 1
        self.stated = stated or self.stated
        return self.clock.tick(stated)


class _Sessions:
    def __init__(self) -> None:
        self._progress: dict[str, _Progress] = {}
        self._derived_ids: dict[Place | None, str] = {}

    def placed(self, turn: Turn) -> Turn:
        """The turn with a session, a position in it, and a time that keeps that position."""
        session_id = turn.session_id or self._derived_id(turn)
        progress = self._progress.setdefault(session_id, _Progress())
        said_at = progress.tick(turn.said_at)
        return attrs.evolve(
            turn, session_id=session_id, turn_id=turn.turn_id or str(progress.position), said_at=said_at
        )

    def _derived_id(self, turn: Turn) -> str:
        if turn.place not in self._derived_ids:
            cwd = turn.place.path if turn.place else ""
            self._derived_ids[turn.place] = derived_id(cwd, str(turn.said_at), turn.text)
        return self._derived_ids[turn.place]
