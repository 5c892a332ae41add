"""What a zone holds, so that a person can be told what a sync will send and what it has erased."""

from collections import Counter

import attrs

from carpeos.app.batches import batches
from carpeos.app.zone import Zone

_PAGE = 2000


@attrs.frozen
class Holdings:
    """The memories and turns that still have their words."""

    memories: frozenset[str]
    turns: frozenset[int]

    @classmethod
    def of(cls, zone: Zone) -> "Holdings":
        memories = (row.record.id for row in zone.view().rows if row.record.status != "erased")
        return cls(frozenset(memories), frozenset(zone.catalog().kept_turns()))

    def erased_since(self, zone: Zone) -> tuple[int, int]:
        """How many of the memories, and how many of the turns."""
        erased = {an_id for row in zone.view().rows if row.record.status == "erased" for an_id in row.ids}
        return len(self.memories & erased), len(self.turns.difference(zone.catalog().kept_turns()))


def turns_by_project(zone: Zone) -> dict[str, int]:
    """By the projects' names, the largest first."""
    turns = (
        turn for page in batches(zone.catalog().said_between(None, None), _PAGE) for turn in zone.turns(page).values()
    )
    places = Counter({turn.evidence_id: turn.place for turn in turns}.values())
    projects, names = zone.projects(), Counter[str]()
    for place, count in places.items():
        if place:
            names[projects.name_of(place)] += count
    return dict(names.most_common())
