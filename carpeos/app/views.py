"""Derives as much of memory as a read asks for, and each cluster only once.

The memories of one project are a partition, and so are the personal memories. Folders outside git that lie inside each
other share one. A cluster may span partitions, so a view has a few rows beyond those that were asked for.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from datetime import datetime
from functools import cached_property, lru_cache

import attrs

from carpeos.app.projections.ledger import LedgerSnapshot
from carpeos.domain.events import Event
from carpeos.domain.ids import derive_id
from carpeos.domain.ledger import Ledger
from carpeos.domain.project import PERSONAL, Projects, place_key
from carpeos.domain.status import derive
from carpeos.domain.status.clusters import Cluster
from carpeos.domain.status.links import Link
from carpeos.domain.status.view import View, ViewRow
from carpeos.domain.turn import Place


@attrs.frozen
class _Derived:
    events: int
    rows: list[ViewRow] = attrs.Factory(list)
    links: list[Link] = attrs.Factory(list)


class Views:
    """While it `holds_for` the ledger, every row that it gives is the one that `derive` gives for all of that."""

    def __init__(
        self,
        ledger: LedgerSnapshot,
        projects: Projects,
        clock: Callable[[], datetime],
        is_unmerged: Callable[[Place], bool],
    ) -> None:
        self.projects = projects
        self._ledger, self._clock, self._is_unmerged = ledger, clock, is_unmerged
        self._size, self._places, self._erasures = ledger.size, len(ledger.places), ledger.erasures
        self._derived: dict[Cluster, _Derived] = {}
        self._views: dict[object, View] = {}
        self._versions: dict[str, str] = {}
        self._unmerged: dict[Place, bool] = {}
        self._next_expiry: datetime | None = None

    def holds_for(self, ledger: LedgerSnapshot) -> bool:
        """It follows new events, but not a new place, an erasure, an expiry or a merge, which may bear on any row."""
        size = ledger.size
        if has_grown := size != self._size:
            self._size, self._views, self._versions = size, {}, {}
        return (
            (ledger, len(ledger.places), ledger.erasures) == (self._ledger, self._places, self._erasures)
            and not (self._next_expiry and self._next_expiry < self._clock())
            # Git is slow to ask. A merge may come at any time, but a branch's first commit comes with new turns.
            and all(self._is_unmerged(place) == was for place, was in self._unmerged.items() if was or has_grown)
        )

    def partition_of(self, place: Place) -> str:
        return _partition(self.projects.family_of(self.projects.key_of(place)))

    def rows_in(self, partition: str) -> list[ViewRow]:
        """Newest first, and without those that only share a cluster with them. An erased row is in no project."""
        rows = self.of([partition]).rows
        if partition == PERSONAL:
            return [each for each in rows if each.record.scope == "personal"]
        own = (each for each in rows if each.record.scope != "personal")
        return [each for each in own if each.place and self.partition_of(each.place) == partition]

    def events_in(self, partitions: Collection[str]) -> list[Event]:
        """Those of their clusters. Nothing is derived."""
        return [event for each in self._clusters_in(partitions) for event in each.events]

    def of(self, partitions: Collection[str] | None, as_of: datetime | None = None) -> View:
        """None stands for every row, the erased included."""
        if as_of:
            return self._derive(self._clusters_in(partitions), as_of)
        key = None if partitions is None else frozenset(partitions)
        if key not in self._views:
            self._views[key] = self._joined(self._clusters_in(partitions))
        return self._views[key]

    def about(self, *ids: str) -> View:
        """Has the memories that have these ids or cite these turns, and all that replace or rival those."""
        return self._of_clusters(self._ledger.clusters_about(ids))

    def starting(self, starts: Collection[str]) -> View:
        """The same, for the starts of ids."""
        return self._of_clusters(self._ledger.clusters_starting(starts))

    def versions(self) -> dict[str, str]:
        """By partition. Each changes with whatever in the log bears on that partition, and costs no unpacking."""
        if not self._versions:
            parts: dict[str, list[str]] = defaultdict(list)
            for home, within in self._homes.items():
                for partition in within:
                    parts[partition].append(home)
            for homes, checksum in self._ledger.checksums().items():
                spanned = [each for home in homes for each in self._homes[home].items()]
                for partition in {partition for partition, _ in spanned}:
                    parts[partition].append(f"{checksum} {sorted(key for _, keys in spanned for key in keys)}")
            self._versions = {key: derive_id("v", str(self._erasures), *sorted(each)) for key, each in parts.items()}
        return self._versions

    @cached_property
    def _homes(self) -> dict[str, dict[str, set[str]]]:
        """For each home, its partitions with the keys of its projects. Two places with one key may be in two."""
        homes: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        homes[PERSONAL][PERSONAL] = set()
        for place in self._ledger.places:
            homes[place_key(place)][self.partition_of(place)].add(ascii(self.projects.key_of(place)))
        return homes

    def _clusters_in(self, partitions: Collection[str] | None) -> list[Cluster]:
        if partitions is None:
            return self._ledger.clusters()
        return self._ledger.clusters(
            {home for home, within in self._homes.items() if not within.keys().isdisjoint(partitions)}
        )

    def _of_clusters(self, clusters: list[Cluster]) -> View:
        if (key := frozenset(clusters)) not in self._views:
            self._views[key] = self._joined(clusters)
        return self._views[key]

    def _joined(self, clusters: list[Cluster]) -> View:
        due = [each for each in clusters if each not in self._derived or self._derived[each].events != len(each.events)]
        if due:
            self._keep(due, self._derive(due))
        derived = [self._derived[each] for each in clusters]
        rows, links = (row for each in derived for row in each.rows), (link for each in derived for link in each.links)
        return View(rows, self.projects, links)

    def _derive(self, clusters: list[Cluster], as_of: datetime | None = None) -> View:
        ledger = Ledger((event for each in clusters for event in each.events), tombstones=self._ledger.tombstones)
        is_unmerged = self._is_unmerged if as_of else self._ask_git
        return derive(ledger, projects=self.projects, as_of=as_of, now=self._clock(), is_unmerged=is_unmerged)

    def _keep(self, clusters: list[Cluster], view: View) -> None:
        self._derived |= {each: _Derived(len(each.events)) for each in clusters}
        by_tie = {tie: self._derived[each] for each in clusters for tie in each.ties}
        for row in view.rows:
            by_tie[row.record.id].rows.append(row)
        for link in view.links:
            by_tie[link.one.clause.id].links.append(link)
        ends = (each.valid_until for row in view.rows for each in row.judgements if not each.has_expired)
        self._next_expiry = min(filter(None, (self._next_expiry, *ends)), default=None)

    def _ask_git(self, place: Place) -> bool:
        self._unmerged[place] = self._is_unmerged(place)
        return self._unmerged[place]


@lru_cache(maxsize=4096)
def _partition(family: str) -> str:
    """Hashed, since it is kept in caches that outlast the erasure of its project."""
    return derive_id("prt", ascii(family))
