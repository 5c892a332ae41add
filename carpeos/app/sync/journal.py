"""What this device knows of the remote. It is a cache: losing it costs a download and nothing else."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Self

import attrs

from carpeos import codec
from carpeos.app.zone import KEPT_PREFIX, Zone
from carpeos.ports import Entry

JOURNAL = f"{KEPT_PREFIX}sync-1"


@attrs.frozen
class Device:
    id: str
    name: str
    seen_at: datetime
    """When it last wrote to the remote, by its own clock."""


@attrs.frozen
class Problem:
    name: str
    cause: str
    is_damage: bool = True
    """False for an object that may well be whole: one that could not be fetched, or is of a later format."""


@attrs.frozen(kw_only=True)
class Contents:
    """The events in one pack. A million ids load far quicker as a few long strings than as lists."""

    size: int
    with_words: str
    without_words: str
    is_taken_in: bool

    @classmethod
    def of(cls, entries: Sequence[Entry], size: int, *, is_taken_in: bool) -> Self:
        return cls(
            size=size,
            with_words=" ".join(each.event_id for each in entries if each.wrapped_key),
            without_words=" ".join(each.event_id for each in entries if not each.wrapped_key),
            is_taken_in=is_taken_in,
        )

    def ids(self) -> list[str]:
        return f"{self.with_words} {self.without_words}".split()


@attrs.define(kw_only=True)
class Journal:
    packs: dict[str, Contents] = attrs.Factory(dict)
    devices: dict[str, Device] = attrs.Factory(dict)
    problems: list[Problem] = attrs.Factory(list)
    settled: int = 0
    """Up to this position every event is in one of `packs`, and none of them holds its erased words."""
    erasures: int = 0
    """How many tombstones that was true for."""
    wrote_at: datetime | None = None
    synced_at: datetime | None = None
    pushed: int = 0
    pulled: int = 0
    """Events moved by the run at `synced_at`."""
    last_position: int = 0
    last_event: str | None = None
    """With `last_position`, tells a log that grew from one that was put back from an older copy."""

    @classmethod
    def load(cls, zone: Zone) -> Self:
        journal = codec.converter.structure(json.loads(zone.cache.load(JOURNAL) or b"{}"), cls)
        return journal if _event_at(zone, journal.last_position) == journal.last_event else cls()

    def save(self, zone: Zone) -> None:
        self.last_position = zone.store.head().position
        self.last_event = _event_at(zone, self.last_position)
        zone.cache.save(JOURNAL, codec.dump_json(codec.converter.unstructure(self)))

    def keep_only(self, listed: set[str]) -> None:
        if not listed.issuperset(self.packs):
            self.packs = {name: contents for name, contents in self.packs.items() if name in listed}
            self.settled = 0

    def hear_of(self, devices: Iterable[Device]) -> None:
        for device in devices:
            self.devices[device.id] = max(device, self.devices.get(device.id, device), key=lambda each: each.seen_at)


def _event_at(zone: Zone, position: int) -> str | None:
    entry = zone.store.fetch([position]).get(position) if position else None
    return entry.event_id if entry else None
