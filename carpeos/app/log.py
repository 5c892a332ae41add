"""The event log in the clear: a store and a vault, with the codec between them."""

from collections.abc import Collection, Iterator

import attrs

from carpeos import codec
from carpeos.domain.events import Event
from carpeos.ports import Entry, EventStore, Vault

_PAGE = 1000


@attrs.frozen
class Log:
    store: EventStore
    vault: Vault

    def seal(self, event: Event) -> Entry:
        return self.vault.seal(event.id, *codec.encode(event))

    def open(self, entry: Entry) -> Event:
        return codec.decode(entry.event_id, *self.vault.open(entry))

    def entries(self, after: int = 0) -> Iterator[tuple[int, Entry]]:
        while page := self.store.read(after, _PAGE):
            yield from page
            after = page[-1][0]

    def events(self, after: int = 0) -> Iterator[tuple[int, Event]]:
        return ((position, self.open(entry)) for position, entry in self.entries(after))

    def fetch(self, positions: Collection[int]) -> dict[int, Event]:
        return (
            {position: self.open(entry) for position, entry in self.store.fetch(positions).items()} if positions else {}
        )
