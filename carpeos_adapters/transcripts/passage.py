"""A turn of a Markdown history, while its lines are being gathered."""

from collections.abc import Callable, Iterator
from datetime import datetime

import attrs

from carpeos.domain.turn import Speaker, Turn
from carpeos_adapters.transcripts.lines import MAX_LINE, Problem, too_long
from carpeos_adapters.transcripts.session import Session


@attrs.define
class Passage:
    speaker: Speaker | None = None
    """None for text that is nobody's turn."""
    first_line: int = 0
    time: datetime | None = None
    _lines: list[str] = attrs.field(factory=list, init=False)
    _size: int = attrs.field(default=0, init=False)

    def add(self, text: str) -> None:
        self._size += len(text) + 1
        if self.speaker and self._size <= MAX_LINE:
            self._lines.append(text)

    def said_in(self, session: Session, tidy: Callable[[Speaker, str], str]) -> Iterator[Turn | Problem]:
        if self.speaker is None:
            return
        if self._size > MAX_LINE:
            yield too_long(self.first_line)
        else:
            yield from session.says(self.speaker, [tidy(self.speaker, "\n".join(self._lines).strip())], self.time)
