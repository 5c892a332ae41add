"""What was said, by whom and where, before it becomes evidence."""

from collections.abc import Callable, Collection
from datetime import datetime
from typing import Literal

import attrs

Speaker = Literal["human", "assistant", "tool"]
Mark = Literal["script", "scheduled", "host", "template", "paste", "file", "rewound"]
"""Why words that came as a prompt are not the person's say."""
TOOL_RECORD = "tool record"
"""The name of the turns that `tool_record` describes."""
STATE_OF_WORK = "state of work"
"""The name of a turn in which the reader sums up where a session stands."""


@attrs.frozen(kw_only=True, cache_hash=True)
class Place:
    """The signals that tell which project a turn belongs to. The project is derived from them when reading."""

    path: str
    """The main checkout's root, or the folder outside git. It need not exist on this machine."""
    remote: str | None = None
    """Without scheme, credentials or `.git`: `example.com/acme/shop`."""
    root_commit: str | None = None
    worktree: str | None = None
    """The root of a linked worktree."""
    branch: str | None = None
    folder: str | None = None
    """The working directory, relative to the checkout's root. None at the root."""
    package: str | None = None
    """The nearest folder at or above that one which has a manifest of its own, such as `apps/web`."""


Excluded = Callable[[Collection[Place]], frozenset[Place]]
"""Picks the places that the person has excluded."""


@attrs.frozen(kw_only=True)
class Reach:
    """The part of its project that a memory is limited to."""

    branch: str | None = None
    path: str | None = None
    """A folder, relative to the repository."""

    def to_json(self) -> dict[str, str]:
        return {name: value for name, value in attrs.asdict(self).items() if value}


@attrs.frozen(kw_only=True)
class Turn:
    """One utterance, as a hook or a transcript reports it."""

    text: str
    speaker: Speaker = "human"
    provider: str = "generic"
    session_id: str = ""
    turn_id: str | None = None
    """Tells two sayings of the same words in one session apart. A hook and its transcript agree on it."""
    origin_id: str | None = None
    """An id that a forked session copies along with the turn, so the copy is known as one."""
    name: str | None = None
    said_at: datetime | None = None
    """Aware. None when the source has no time: the time of recording stands in."""
    place: Place | None = None
    """None for the current project."""
    mark: Mark | None = None
    """For a prompt that the person did not type, or took back. It is kept under its true speaker."""
    message: str | None = None
    """The whole prompt, when `text` is only a part of it. Where that is stored or erased, so are its parts."""

    @property
    def is_tool_record(self) -> bool:
        return self.speaker == "tool" and self.name == TOOL_RECORD

    @property
    def true_speaker(self) -> Speaker:
        if self.speaker != "human" or self.mark in (None, "rewound"):
            return self.speaker
        return "assistant" if self.mark == "scheduled" else "tool"
