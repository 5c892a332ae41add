"""What a reader is shown of some sessions, and what it notes in them."""

from datetime import date

import attrs

from carpeos.domain.candidate import Kind
from carpeos.domain.turn import Reach


@attrs.frozen(kw_only=True)
class ShownTurn:
    """A person's turn and the reply that it answers, both masked and trimmed."""

    number: int
    """Counts from 1 through all the excerpts of one request."""
    person: str
    assistant: str = ""
    day: date | None = None
    branch: str | None = None
    folder: str | None = None
    is_new: bool = True
    """False for a turn that was read before, and is shown only to make sense of the next."""
    closing: str = ""
    """For a session's last prompt, the reply that it got."""


Excerpt = tuple[ShownTurn, ...]
"""A stretch of one session."""


@attrs.frozen(kw_only=True)
class ShownMemory:
    label: str
    statement: str
    day: date
    reach: Reach | None = None
    is_tentative: bool = False
    """An earlier note that is not in force. It is shown so that the reader can tell when it is said again."""


@attrs.frozen(kw_only=True)
class ReaderNote:
    """One thing that a reader found. Nothing in it is trusted."""

    turn: int
    quote: str
    statement: str
    kind: Kind | None
    """None when the turn only undoes a memory, and states nothing worth keeping."""
    sure: bool
    is_narrow: bool = False
    """Only work on one function, screen or table needs it."""
    label: str = ""
    """By which a later note of the same reply may replace or repeat it."""
    branch: str | None = None
    path: str | None = None
    until: date | None = None
    draws_on: tuple[int, ...] = ()
    replaces: tuple[str, ...] = ()
    repeats: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


@attrs.frozen
class ReaderState:
    """Where the work stands after a session's last turn."""

    turn: int
    text: str
    is_finished: bool = False


@attrs.frozen
class ReaderReply:
    notes: tuple[ReaderNote, ...] = ()
    last_turn: int = 0
    """How far the reader says that it has read. Later turns go on waiting."""
    states: tuple[ReaderState, ...] = ()
