"""Which events can bear on each other's status.

Two events do so only through an id that both name or a statement that both hold. A cluster is all the events that are
tied in that way, so `derive` gives a cluster the same rows alone as among the rest. Only erasures bear on every
cluster, and they are in none. A status rule that reads across events in a new way needs a new tie here.
"""

from collections.abc import Iterable, Iterator

import attrs

from carpeos.domain.claim import Claim
from carpeos.domain.events import Event, Spoken
from carpeos.domain.observation import Observation
from carpeos.domain.project import PERSONAL, place_key
from carpeos.domain.relation import Relation
from carpeos.domain.review import Coexistence, Correction, Rescoping, Rewording
from carpeos.domain.status.judgement import plain_words
from carpeos.domain.supersession import Supersession

Homes = frozenset[str]
"""The keys of the places that a cluster was said in, and `PERSONAL` if any of it may apply in every project."""


@attrs.define(eq=False)
class Cluster:
    events: list[Event] = attrs.Factory(list)
    ties: set[str] = attrs.Factory(set)
    homes: Homes = frozenset()


class Clusters:
    def __init__(self) -> None:
        self._all: dict[Cluster, None] = {}
        self._by_tie: dict[str, Cluster] = {}

    def __iter__(self) -> Iterator[Cluster]:
        return iter(self._all)

    def add(self, event: Event) -> None:
        ties = ties_of(event)
        cluster, *others = sorted(self.tied_to(ties), key=lambda each: -len(each.events)) or [Cluster()]
        for other in others:
            del self._all[other]
            self._extend(cluster, other.events, other.ties, other.homes)
        self._extend(cluster, [event], ties, _homes_of(event))
        self._all[cluster] = None

    def tied_to(self, ties: Iterable[str]) -> list[Cluster]:
        return list({self._by_tie[tie]: None for tie in ties if tie in self._by_tie})

    def _extend(self, cluster: Cluster, events: list[Event], ties: set[str], homes: Iterable[str]) -> None:
        cluster.events += events
        cluster.ties |= ties
        cluster.homes = cluster.homes.union(homes)
        self._by_tie.update(dict.fromkeys(ties, cluster))


def ties_of(event: Event) -> set[str]:
    """The ids that it names, and its statement in whichever scope, since a correction may move that."""
    more: tuple[str | None, ...] = ()
    if isinstance(event, Observation) and event.words:
        more = (plain_words(event.words.statement),)
    elif isinstance(event, Rewording) and event.words:
        more = (plain_words(event.words.text),)
    elif isinstance(event, Relation):
        more = (event.first, event.second)
    elif isinstance(event, Claim):
        more = (event.became, event.words.source.evidence_id if event.words else None)
    elif isinstance(event, Supersession):
        more = (event.replacement,)
    elif isinstance(event, Coexistence):
        more = event.others
    return {*event.about, *(tie for tie in more if tie is not None)} or {event.id}


def _homes_of(event: Event) -> Iterator[str]:
    if isinstance(event, Spoken) and event.place:
        yield place_key(event.place)
    if isinstance(event, Observation | Rescoping) and event.scope == "personal":
        yield PERSONAL
    # The retraction of a lesson names a turn, and does not show that turn's project.
    if isinstance(event, Correction) and any(each.startswith("evd_") for each in event.targets):
        yield PERSONAL
