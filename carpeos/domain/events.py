"""What all events share. An event's `words` are its only free text, and are None once erased."""

from datetime import datetime
from typing import ClassVar, Literal, NamedTuple, NotRequired, TypedDict

import attrs

from carpeos.domain.turn import Place


@attrs.frozen
class Actor:
    kind: Literal["person", "agent", "policy", "recorder"]
    via: str
    """How the event came: hook, import, terminal, flag, viewer, mcp or library."""


class When(NamedTuple):
    """A place in the order of speech. It is the order of `shown`, except where a clock was wrong."""

    time: datetime
    is_just_after: bool
    """Read only by comparison: it sorts what was moved up to `time` behind what happened then."""
    shown: datetime

    @classmethod
    def of(cls, shown: datetime, after: datetime | None) -> "When":
        return cls(after, True, shown) if after and after >= shown else cls(shown, False, shown)


class Stamp(TypedDict):
    """The arguments that every event takes."""

    id: str
    recorded_at: datetime
    actor: Actor
    after: NotRequired[datetime | None]


@attrs.frozen(kw_only=True)
class Event:
    is_critical: ClassVar[bool] = False
    """Whether a release that does not know the type must refuse to read the zone."""

    id: str
    recorded_at: datetime
    actor: Actor
    after: datetime | None = None
    """A time in the log that lay in the future when this happened. The event counts as coming after it."""

    @property
    def when(self) -> When:
        return When.of(self.recorded_at, self.after)

    @property
    def about(self) -> tuple[str, ...]:
        """Erasing any of these ids erases this event's words."""
        return ()


@attrs.frozen(kw_only=True)
class Spoken(Event):
    """An event that holds what somebody said, so it has a second time axis and belongs to a project."""

    said_at: datetime
    session: str | None = None

    @property
    def when(self) -> When:
        return When.of(self.said_at, self.after)

    @property
    def place(self) -> Place | None:
        raise NotImplementedError


@attrs.frozen(kw_only=True)
class PersonsAct(Event):
    """An event that no policy, model or agent can write."""

    def __attrs_post_init__(self) -> None:
        if self.actor.kind != "person":
            raise ValueError(f"Only a person writes {type(self).__name__}.")


@attrs.frozen(kw_only=True)
class UnknownEvent(Event):
    """Written by a later release. It is kept, synced and ignored, unless it is critical."""

    type: str
    critical: bool = False
    subjects: tuple[str, ...] = ()

    @property
    def about(self) -> tuple[str, ...]:
        return self.subjects


@attrs.frozen
class Note:
    """The words of an act: a reason, a rationale or a new wording."""

    text: str
