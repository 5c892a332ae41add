"""Routine turns wait in the spool, so that one process reads several. The hooks use this, so it is light.

The capture hook cannot open what it has sealed, so a capture's name says what the hook needs later: whether it is
routine or promising, whose session it is, and how long the transcript was.
"""

import os
import time
import zlib
from _collections_abc import Sequence

from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.spool_writer import SUFFIX, tickets_in
from carpeos_adapters.storage.files import remove, write_atomically

MOST_CAPTURES = 40
"""A turn makes two."""
LONGEST_WAIT_SECONDS = 30 * 60
MOST_BYTES = 2_000_000
"""Of a transcript. Well within the tail in which a capture's tool calls are looked for."""
_ROUTINE, _PROMISING = "-routine-", "-promising-"


def label_for(session: str, transcript: str, *, is_promising: bool) -> str:
    size = os.path.getsize(transcript) if os.path.isfile(transcript) else 0
    return f"{_PROMISING if is_promising else _ROUTINE}{_checksum(session)}-{size}"


def is_routine(ticket: str) -> bool:
    return _ROUTINE in ticket


def is_promising(ticket: str) -> bool:
    return _PROMISING in ticket


def make_routine(folder: ZoneFolder, promising: list[str]) -> None:
    for ticket in promising:
        os.rename(os.path.join(folder.spool, ticket), os.path.join(folder.spool, ticket.replace(_PROMISING, _ROUTINE)))


def defer(folder: ZoneFolder, session: str, transcript: str, interjections: Sequence[bytes]) -> bool:
    """At the end of a turn: whether it can wait, unless a promising prompt holds something.

    If so, the zone is marked as having turns that the encoder is owed.
    """
    tickets = tickets_in(folder.spool)
    labelled = [ticket for ticket in tickets if is_routine(ticket) or is_promising(ticket)]
    own = [ticket for ticket in labelled if ticket.split("-")[-2] == _checksum(session)]
    # With the reply alone, the prompt went unseen, or a read took it and left the briefs behind the log.
    if len(own) < 2 or len(tickets) >= MOST_CAPTURES or labelled != tickets:
        return False
    try:
        if not 0 <= time.time() - int(tickets[0].partition("-")[0]) / 1e9 < LONGEST_WAIT_SECONDS:
            return False
        written = _written_since(transcript, int(own[0].removesuffix(SUFFIX).rpartition("-")[2]))
        if len(written) > MOST_BYTES or any(sign in written for sign in interjections):
            return False
        write_atomically(folder.deferred, b"", durable=False)
    except (OSError, ValueError):  # A file syncer may have changed a name.
        return False
    return True


def has_deferred(folder: ZoneFolder) -> bool:
    """Until the encoder has read them. A read that takes the captures applies the rules alone."""
    return os.path.exists(folder.deferred) or os.path.exists(folder.being_read)


class TakeOver:
    """For whoever runs the encoder. A turn that is deferred meanwhile marks the zone anew.

    A process that is killed leaves its mark for the next. One that fails does not, or every start would try again.
    """

    def __init__(self, folder: ZoneFolder) -> None:
        self._folder = folder

    def __enter__(self) -> None:
        try:
            write_atomically(self._folder.being_read, b"", durable=False)
        except OSError:
            return
        remove(self._folder.deferred)

    def __exit__(self, *_: object) -> None:
        remove(self._folder.being_read)


def _checksum(session: str) -> str:
    return f"{zlib.crc32(session.encode(errors='replace')):08x}"


def _written_since(transcript: str, size: int) -> bytes:
    with open(transcript, "rb") as file:
        file.seek(size)
        return file.read(MOST_BYTES + 1)
