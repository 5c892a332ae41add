"""The ledger as a projection, of which a process parses only the part that it asks about.

A snapshot is a header and then sections. The header has the places and the erasures, which every read needs. A section
has the clusters with the same homes, packed, and the sorted keys of their ties, which tell what is in it.
"""

import json
import zlib
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime
from io import BytesIO
from typing import ClassVar, Self

import attrs

from carpeos import codec
from carpeos.domain.erasure import Erasure
from carpeos.domain.events import Event, UnknownEvent
from carpeos.domain.ids import key_of, keys_starting
from carpeos.domain.ledger import E, Ledger
from carpeos.domain.status.clusters import Cluster, Clusters, Homes, ties_of
from carpeos.domain.turn import Place

_IN_THE_HEADER = (Erasure, UnknownEvent)


@attrs.frozen(eq=False)
class _Section:
    homes: Homes
    count: int
    checksum: int
    keys: "array[int]"
    packed: bytes

    @classmethod
    def of(cls, homes: Homes, clusters: list[Cluster]) -> Self:
        events = [event for cluster in clusters for event in cluster.events]
        keys = array("q", sorted(key_of(tie) for cluster in clusters for tie in cluster.ties))
        packed = zlib.compress(codec.dump_json([codec.to_fields(event) for event in events]), level=1)
        return cls(homes, len(events), _checksum(events), keys, packed)

    def has_one_of(self, keys: range) -> bool:
        at = bisect_left(self.keys, keys.start)
        return at < len(self.keys) and self.keys[at] in keys

    def events(self) -> Iterator[Event]:
        return map(codec.from_fields, json.loads(zlib.decompress(self.packed)))


class LedgerSnapshot(Ledger):
    """It answers as a whole ledger does. `events` and `of_type` unpack every section, so a quick path avoids them."""

    LAYOUT: ClassVar[str] = "s2"

    def __init__(self, events: Iterable[Event] = (), places: Iterable[Place] = ()) -> None:
        self._sections: list[_Section] = []
        """Those that are still packed."""
        self._clusters = Clusters()
        super().__init__(events, places)

    @property
    def size(self) -> int:
        return super().size + sum(each.count for each in self._sections)

    @property
    def events(self) -> dict[str, Event]:
        self._unpack(lambda _: True)
        return super().events

    def of_type(self, kind: type[E]) -> Iterator[E]:
        if kind not in _IN_THE_HEADER:
            self._unpack(lambda _: True)
        return super().of_type(kind)

    def about(self, subjects: Iterable[str], kind: type[E]) -> list[E]:
        self._unpack_tied_to(subjects := list(subjects))
        return super().about(subjects, kind)

    def advance(self, position: int, event: Event) -> None:
        self.apply(event)

    def clusters(self, homes: Collection[str] | None = None) -> list[Cluster]:
        """Those with one of these homes, or else all."""
        self._unpack(lambda each: homes is None or not each.homes.isdisjoint(homes))
        return [each for each in self._clusters if homes is None or not each.homes.isdisjoint(homes)]

    def clusters_about(self, ids: Collection[str]) -> list[Cluster]:
        self._unpack_tied_to(ids)
        return self._clusters.tied_to(ids)

    def clusters_starting(self, starts: Collection[str]) -> list[Cluster]:
        """Those with an id that has one of these starts, such as `obs_3fa2`."""
        ranges, wanted = [keys_starting(each.partition("_")[2]) for each in starts], tuple(starts)
        self._unpack(lambda section: any(map(section.has_one_of, ranges)))
        return [each for each in self._clusters if any(tie.startswith(wanted) for tie in each.ties)] if starts else []

    def checksums(self) -> Counter[Homes]:
        """Of the events in the clusters that have those very homes."""
        sums = Counter[Homes]()
        for section in self._sections:
            sums[section.homes] += section.checksum
        for cluster in self._clusters:
            sums[cluster.homes] += _checksum(cluster.events)
        return sums

    def dump(self) -> bytes:
        homes = {cluster.homes for cluster in self._clusters}
        self._unpack(lambda each: each.homes in homes)
        by_homes = defaultdict(list)
        for cluster in self._clusters:
            by_homes[cluster.homes].append(cluster)
        sections = [*self._sections, *(_Section.of(*each) for each in by_homes.items())]
        header = (
            [codec.to_fields(event) for kind in _IN_THE_HEADER for event in self.of_type(kind)],
            codec.converter.unstructure(list(self.places), list[Place]),
            list(self.tombstones),
            codec.converter.unstructure(self.horizon),
            [(list(each.homes), each.count, each.checksum, len(each.keys), len(each.packed)) for each in sections],
        )
        parts = (part for each in sections for part in (each.keys.tobytes(), each.packed))
        return b"".join([codec.dump_json(header), b"\n", *parts])

    @classmethod
    def load(cls, data: bytes) -> Self:
        stream = BytesIO(data)
        events, places, *rest = json.loads(stream.readline())
        ledger = cls(map(codec.from_fields, events), codec.converter.structure(places, list[Place]))
        # `repair` also reads the snapshots of release 0.1, which have every event in the header and end there.
        erased, horizon, sections = rest or ((), None, ())
        for an_id in erased:
            ledger.tombstones.add_id(an_id)
        ledger.horizon = datetime.fromisoformat(horizon) if horizon else ledger.horizon
        for homes, count, checksum, ties, length in sections:
            keys = array("q")
            keys.fromfile(stream, ties)
            ledger._sections.append(_Section(frozenset(homes), count, checksum, keys, stream.read(length)))
        return ledger

    def _add(self, event: Event) -> None:
        # One of the sections that it is tied to may hold it already.
        self._unpack_tied_to(ties_of(event))
        super()._add(event)

    def _keep(self, event: Event) -> None:
        super()._keep(event)
        if not isinstance(event, _IN_THE_HEADER):
            self._clusters.add(event)

    def _unpack_tied_to(self, ties: Iterable[str]) -> None:
        if self._sections:
            ranges = [range(key, key + 1) for key in map(key_of, ties)]
            self._unpack(lambda section: any(map(section.has_one_of, ranges)))

    def _unpack(self, is_wanted: Callable[[_Section], bool]) -> None:
        for section in list(filter(is_wanted, self._sections)):
            self._sections.remove(section)
            for event in section.events():
                self._keep(event)


def _checksum(events: Iterable[Event]) -> int:
    return sum(key_of(event.id) for event in events)
