"""The ledger as a projection."""

import json
from typing import Self

import attrs

from carpeos import codec
from carpeos.domain.events import Event
from carpeos.domain.ledger import Ledger
from carpeos.domain.turn import Place


@attrs.frozen
class LedgerSnapshot:
    ledger: Ledger = attrs.Factory(Ledger)

    @property
    def size(self) -> int:
        return self.ledger.size

    def apply(self, position: int, event: Event) -> None:
        self.ledger.apply(event)

    def dump(self) -> bytes:
        events = [codec.to_fields(event) for event in self.ledger.events.values()]
        return codec.dump_json([events, codec.converter.unstructure(list(self.ledger.places), list[Place])])

    @classmethod
    def load(cls, data: bytes) -> Self:
        events, places = json.loads(data)
        return cls(Ledger(map(codec.from_fields, events), codec.converter.structure(places, list[Place])))
