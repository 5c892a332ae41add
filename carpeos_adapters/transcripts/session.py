"""What every reader keeps track of while it goes through a session."""

from collections.abc import Iterable, Iterator
from datetime import datetime

import attrs

from carpeos.domain.ids import derive_id, normalise
from carpeos.domain.turn import Place, Speaker, Turn
from carpeos_adapters.transcripts.speech import words_of
from carpeos_adapters.transcripts.times import Clock


@attrs.define(kw_only=True)
class Session:
    provider: str
    id: str | None = None
    """When the source has none, the first turn gives one, so it survives the file being moved or growing."""
    place: Place | None = None
    turn_id: str | None = None
    """The host's id of the exchange under way. Without one, a turn's position stands in."""
    clock: Clock = attrs.Factory(Clock)
    _position: int = 0

    def says(
        self, speaker: Speaker, parts: Iterable[str], at: datetime | None = None, origin_id: str | None = None
    ) -> Iterator[Turn]:
        """The next turn, unless none of the message is the speaker's own."""
        if not (text := words_of(speaker, parts)):
            return
        self._position += 1
        said_at = self.clock.tick(at)
        self.id = self.id or derived_id(said_at.isoformat() if said_at else "", text)
        yield Turn(
            text=text,
            speaker=speaker,
            provider=self.provider,
            session_id=self.id,
            turn_id=self.turn_id or str(self._position),
            origin_id=origin_id,
            said_at=said_at,
            place=self.place,
        )


def derived_id(*parts: str) -> str:
    return derive_id("import", *map(normalise, parts))
