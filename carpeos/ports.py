"""What the library needs from the outside. `carpeos.conformance` holds the contract of each port."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Literal, Protocol

import attrs

from carpeos.domain.candidate import Candidate, Exchange, Policy
from carpeos.domain.excerpt import Excerpt, ReaderNote, ReaderReply, ShownMemory, ShownTurn
from carpeos.domain.relation import Bearing
from carpeos.domain.rule_file import Dependency, Loss, RuleFile
from carpeos.domain.turn import Place, Speaker, Turn

__all__ = [
    "BlobStore",
    "Cache",
    "Checkouts",
    "Document",
    "Embedder",
    "Entry",
    "EventStore",
    "Excerpt",
    "Extractor",
    "Head",
    "Match",
    "OpenCheckout",
    "Progress",
    "Reader",
    "ReaderNote",
    "ReaderReply",
    "Readers",
    "RelationJudge",
    "Routing",
    "SearchIndex",
    "Selection",
    "Shelf",
    "ShownMemory",
    "ShownTurn",
    "Spool",
    "Vault",
]


@attrs.frozen
class Entry:
    """One event as it is stored and synced. Only the random id is readable."""

    event_id: str
    record: bytes
    wrapped_key: bytes | None = None
    value: bytes | None = None
    """The event's free text, under the key in `wrapped_key`. Both are None when it has none, or once erased."""


@attrs.frozen
class Head:
    """How far a log has come. Whatever was derived from another generation is void."""

    generation: str
    position: int
    last_event: str = ""
    """The id at `position`. It tells apart two copies of a log that grew separately. Left out, it is fetched."""

    @property
    def stamp(self) -> str:
        return f"{self.generation}:{self.position}:{self.last_event}"

    @classmethod
    def of(cls, stamp: str) -> "Head":
        generation, position, last_event = stamp.rsplit(":", 2)
        return cls(generation, int(position), last_event)


class EventStore(Protocol):
    """An append-only log of sealed entries. Positions start at 1, have no gaps and are local to this store."""

    def locked(self) -> AbstractContextManager[None]:
        """Exclude other processes for the length of the block. Re-entrant; every other call locks by itself."""

    def head(self) -> Head:
        """Asked before every read, so it must be cheap."""

    def append(self, entries: Sequence[Entry]) -> int:
        """Store all durably or none. Ids that are there already are skipped. Returns how many were new."""

    def read(self, after: int, limit: int) -> list[tuple[int, Entry]]:
        """The next entries with their positions, in order."""

    def fetch(self, positions: Collection[int]) -> dict[int, Entry]:
        """The entries at those positions; a position past the head is left out."""

    def rewrite(self, change: Callable[[Entry], Entry]) -> None:
        """Replace every entry, all or none, keeping positions and leaving no old bytes. Starts a new generation."""


class Vault(Protocol):
    """A zone's keys. Opening raises Damaged for bytes that were changed, moved or sealed with another key."""

    def seal(self, event_id: str, body: bytes, words: bytes | None) -> Entry:
        """Encrypt the body, and the words under a data key of their own."""

    def open(self, entry: Entry) -> tuple[bytes, bytes | None]:
        """The body and the words; the words are None when there are none or their key is gone."""


class Cache(Protocol):
    """Named bytes, sealed at rest, that can all be derived again. Names are ASCII and hold no private text."""

    def load(self, name: str) -> bytes | None:
        """None when missing or damaged."""

    def save(self, name: str, data: bytes) -> None:
        """A reader sees the old data or the new. A failed write is not an error."""

    def names(self, prefix: str = "") -> list[str]: ...

    def delete(self, name: str) -> None:
        """Succeeds when the name is already gone."""


class Spool(Protocol):
    """Captures that were acknowledged to a host and are not yet in the log."""

    def pending(self) -> Sequence[str]:
        """Tickets, oldest first. Asked before every read, so it must be cheap."""

    def open(self, ticket: str) -> Sequence[Turn]:
        """The same turns however often it is called. A capture that cannot be read is set aside, and gives none."""

    def discard(self, ticket: str) -> None:
        """Called once the turns are committed. Succeeds when the ticket is already gone."""


class Extractor(Protocol):
    """Proposes what might last in people's turns. Everything it returns goes through the gate."""

    @property
    def policy(self) -> Policy: ...

    def extract(self, exchanges: Sequence[Exchange]) -> Sequence[Sequence[Candidate] | None]:
        """One answer per exchange; None leaves it pending. Raising ModelUnavailable leaves them all pending."""


class Reader(Protocol):
    """A model that reads whole sessions. Everything it returns is checked against them, and goes through the gate."""

    @property
    def name(self) -> str:
        """The model's, for the record."""

    def read(self, excerpts: Sequence[Excerpt], memories: Sequence[ShownMemory]) -> ReaderReply:
        """Raising ModelUnavailable leaves the turns waiting, and so does an empty reply."""


Readers = Callable[[str | None], Reader | None]
"""Given the host that a session was said to, the reader that may be sent it, if any. None asks for any reader."""


class RelationJudge(Protocol):
    """Says how statements of one scope bear on each other. Its verdicts are recorded, and never asked for again."""

    @property
    def policy(self) -> Policy: ...

    def shortlist(self, statements: Sequence[str], fresh: Collection[str]) -> Iterable[tuple[str, str]]:
        """The pairs worth comparing, each with a fresh member and in either order."""

    def compare(self, pairs: Sequence[tuple[str, str]]) -> Sequence[Bearing]:
        """One verdict for each earlier and later statement. Raising ModelUnavailable leaves them all pending."""


class Routing(Protocol):
    """The person's pauses and folder rules, as they are at the moment of the call."""

    def admits(self, turns: Sequence[Turn]) -> Sequence[bool]:
        """Whether each turn, at the place that it names, may be stored in this zone."""

    def excluded(self, places: Collection[Place]) -> frozenset[Place]:
        """Those of the places whose words no agent may be told."""

    def stamp(self) -> str:
        """Changes whenever the folder rules do."""

    def is_silent(self, place: Place) -> bool:
        """Whether an agent that works there is told nothing, and may store nothing."""


class Checkouts(Protocol):
    """The projects' folders on this device, as they are at the moment of the call."""

    def followed(self, here: Place) -> Sequence[RuleFile]:
        """The rule files that the person follows, in all projects. Those of this one are read from this checkout."""

    def open(self, place: Place) -> "OpenCheckout | None":
        """None when the place is not on this device."""


class OpenCheckout(Protocol):
    def rule_files(self) -> Sequence[RuleFile]:
        """Followed or not."""

    def losses(self, since: Mapping[Dependency, datetime], *, afresh: bool) -> Mapping[Dependency, Loss]:
        """Those that it had after that time and no longer has. Without `afresh`, it may miss some to be quick."""

    @property
    def fingerprint(self) -> object:
        """As JSON, what the answers so far depend on."""


class Embedder(Protocol):
    """Turns text into vectors of unit length, so that a dot product compares meaning."""

    @property
    def name(self) -> str:
        """Changes whenever the vectors would."""

    def embed(self, texts: Sequence[str], *, as_query: bool = False) -> Sequence[Sequence[float]]: ...


Shelf = Literal["memories", "evidence"]
Progress = Callable[[int, int], None]
"""Told how much is done, and of how much."""


@attrs.frozen(kw_only=True)
class Document:
    id: str
    text: str
    said_at: datetime
    place: str = ""
    """An opaque key that `Selection.places` filters evidence by."""
    group: str = ""
    """An opaque key of the documents that are mostly searched together. An index may store them apart from others."""
    session: str = ""
    """An opaque key. Evidence of one session is added in the order it was said."""
    speaker: Speaker = "human"
    name: str | None = None
    stored: str = ""
    """Not searched; handed back with a match."""


@attrs.frozen(kw_only=True)
class Selection:
    """Which documents a search may return."""

    memories: frozenset[str] = frozenset()
    evidence: bool = False
    places: frozenset[str] | None = None
    """With `since` and `until` (both inclusive), narrows the evidence. None means anywhere."""
    since: datetime | None = None
    until: datetime | None = None
    speaker: Speaker | None = None
    """Narrows the evidence too."""
    held: frozenset[str] = frozenset()
    """Evidence that gave a memory which is held for review. It may be ranked as a memory would."""
    strict: bool = False
    """Each match has to bear on the query by itself, and not merely be near a better one."""


@attrs.frozen(kw_only=True)
class Match:
    shelf: Shelf
    id: str
    score: float
    """Between 0 and 1, and comparable across the shelves within one search."""
    text: str
    stored: str


class SearchIndex(Protocol):
    """Ranks documents for a query. It is derived data: when it is lost or damaged it reads as empty."""

    def stamp(self, shelf: Shelf) -> str | None:
        """What the last `update` of the shelf, by any process, was stamped with. Cheap."""

    def contents(self, shelf: Shelf) -> Mapping[str, str]:
        """Each document's id and text."""

    def update(self, shelf: Shelf, stamp: str, add: Sequence[Document] = (), remove: Collection[str] = ()) -> None:
        """Remove, leaving no bytes behind, then add. An id that is there already is skipped. Runs no model.

        The documents can be found by their words at once. Safe while other processes update or search.
        """

    def enrich(self, limit: int | None = None, progress: Progress | None = None, *, shelf: Shelf | None = None) -> int:
        """Do the slow part (embedding) for up to `limit` documents, memories first. Returns how many still wait."""

    def search(self, query: str, selection: Selection, limit: int) -> list[Match]:
        """Best first, and nothing that is unrelated. A query is words, never syntax."""

    def clear(self) -> None: ...


class BlobStore(Protocol):
    """Named bytes on a remote that is not trusted. Any call may raise StorageUnavailable and is safe to repeat."""

    def put(self, name: str, data: bytes) -> None:
        """Store durably; a local reader sees all of the data or none."""

    def get(self, name: str) -> bytes | None:
        """None when absent, which may only mean that it has yet to arrive."""

    def names(self, prefix: str) -> Iterator[str]:
        """In any order; recent writes may be missing."""

    def delete(self, name: str) -> None:
        """Succeeds when the name is already gone."""
