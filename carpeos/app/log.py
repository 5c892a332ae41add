"""The event log in the clear: a store and a vault, with the codec between them."""

from collections.abc import Collection, Iterator

import attrs

from carpeos import codec
from carpeos.domain.events import Event
from carpeos.ports import Entry, EventStore, Vault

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
