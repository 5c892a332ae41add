"""What a person's act has done to their other memories."""

from collections.abc import Callable, Iterator

import attrs

from carpeos.app.accepted import folded
from carpeos.domain.record import IN_FORCE, Record, safeguards_of
from carpeos.memory import Memory
from carpeos_cli.output import one_line

_LONGEST = 200


@attrs.frozen
class Consequences:
    record: Record
    """The one that was acted on, as it stands now."""
    replaced: list[Record]
    """As they stood while they were in force."""
    revived: list[Record]

    def lines(self) -> Iterator[str]:
        for each in self.replaced:
            yield f"Replaces: {one_line(each.statement, _LONGEST)}"
            if lifted := safeguards_of(each):
                yield f"That lifts {lifted}."
        yield from (f"In force again: {one_line(each.statement, _LONGEST)}" for each in self.revived)


def consequences_of(act: Callable[[], Record], memory: Memory) -> Consequences:
    (was_in_force, was_outdated), record, (in_force, outdated) = _standing(memory), act(), _standing(memory)
    return Consequences(
        record,
        replaced=[each for each in was_in_force if each.id in outdated and each.id != record.id],
        revived=[each for each in in_force if each.id in was_outdated and each.id != record.id],
    )


def _standing(memory: Memory) -> tuple[list[Record], set[str]]:
    """What is in force, and the ids of what is outdated. An id may name a memory of any project."""
    records = folded(memory.list(status={*IN_FORCE, "outdated"}, all_projects=True))
    outdated = {each.id for each in records if each.status == "outdated"}
    return [each for each in records if each.id not in outdated], outdated
