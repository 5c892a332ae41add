"""The event log in the clear: a store and a vault, with the codec between them."""

from collections.abc import Collection, Iterator

import attrs

from carpeos import codec
from carpeos.domain.events import Event
from carpeos.errors import Damaged
from carpeos.ports import Entry, EventStore, Head, Vault

_FIRST_PAGE = 128
_PAGE_BYTES = 2_000_000


@attrs.frozen
class Log:
    store: EventStore
    vault: Vault

    def seal(self, event: Event) -> Entry:
        return self.vault.seal(event.id, *codec.encode(event))

    def open(self, entry: Entry) -> Event:
        return codec.decode(entry.event_id, *self.vault.open(entry))

    def head(self) -> Head:
        head = self.store.head()
        return head if head.last_event else attrs.evolve(head, last_event=self._id_at(head.position))

    def position_of(self, stamp: str | None) -> int | None:
        """Where a head's stamp lies in this log. None for another generation, or a copy that grew differently."""
        head = self.head()
        if stamp == head.stamp:
            return head.position
        try:
            then = Head.of(stamp or "")
        except ValueError:
            return None
        is_earlier = then.generation == head.generation and then.position < head.position
        return then.position if is_earlier and self._id_at(then.position) == then.last_event else None

    def check(self) -> None:
        """Raises Damaged unless every entry is there and opens."""
        count, expected = 0, self.store.head().position
        for _, entry in self.entries():
            self.vault.open(entry)
            count += 1
        if count < expected:
            raise Damaged(f"The log holds {count} events but ends at position {expected}. Run `carpeos repair`.")

    def entries(self, after: int = 0) -> Iterator[tuple[int, Entry]]:
        count = _FIRST_PAGE
        while page := self.store.read(after, count):
            yield from page
            # Most entries are small and some turns are very long, so a page is sized by the one before it.
            size = sum(len(entry.record) + len(entry.value or b"") for _, entry in page)
            after, count = page[-1][0], max(1, min(2 * count, _PAGE_BYTES * len(page) // size))

    def events(self, after: int = 0) -> Iterator[tuple[int, Event]]:
        return ((position, self.open(entry)) for position, entry in self.entries(after))

    def fetch(self, positions: Collection[int]) -> dict[int, Event]:
        return (
            {position: self.open(entry) for position, entry in self.store.fetch(positions).items()} if positions else {}
        )

    def _id_at(self, position: int) -> str:
        entry = self.store.fetch([position]).get(position) if position else None
        return entry.event_id if entry else ""
