"""A lesson: an error that an assistant met, and what it did about it. It is derived from turns, and is no event."""

from collections.abc import Iterable
from datetime import datetime

import attrs

from carpeos.domain.record import Source
from carpeos.domain.turn import Place

ID_PREFIX = "lsn"
NOTE = "\nThe assistant said: "
"""Opens the last line of a statement, if the assistant explained the fix."""


@attrs.frozen(kw_only=True)
class Lesson:
    statement: str
    errors: tuple[str, ...]
    """The messages by which the error is known again."""
    edited: tuple[str, ...]
    """The files that the fix changed."""
    source: Source
    """Cites the failure's tool record, which is also what a retraction names."""
    evidence_ids: tuple[str, ...]
    """The tool records and the assistant's turns that it was made from."""
    places: tuple[Place, ...]
    """Of all its turns and edited files, the failure's first."""
    said_at: datetime
    """When the error came."""
    tried_from: datetime
    fixed_at: datetime
    """The attempt that worked lies between these two."""
    recorded_at: datetime

    @property
    def evidence_id(self) -> str:
        return self.source.evidence_id or ""

    @property
    def id(self) -> str:
        return f"{ID_PREFIX}_{self.evidence_id.partition('_')[2]}"


def newest_first(lessons: Iterable[Lesson]) -> list[Lesson]:
    """A session may fix the very same failure twice, and then the later fix stands."""
    by_id = {lesson.id: lesson for lesson in sorted(lessons, key=lambda each: (each.said_at, each.id))}
    return sorted(by_id.values(), key=lambda each: (each.said_at, each.id), reverse=True)
