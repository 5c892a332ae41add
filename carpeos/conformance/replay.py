"""What two devices, or one before and after a mishap, have to agree on; and how events get from one to the other."""

from collections.abc import Iterator, Sequence
from random import Random

from carpeos.conformance.device import Device
from carpeos.conformance.model import TOPICS
from carpeos.domain.record import Record
from carpeos.ports import Entry

_CHOICES = [choice for choices in TOPICS.values() for choice in choices]


def answers(device: Device) -> tuple[list[Record], dict[str, list[str]]]:
    """Every record in full, and what a search for each choice finds."""
    found = {
        choice: device.memory.search(choice, limit=100, include_outdated=True, include_evidence=True, all_projects=True)
        for choice in _CHOICES
    }
    return device.records(), {choice: sorted(hit.id for hit in hits) for choice, hits in found.items()}


def scrambled(entries: Sequence[Entry], seed: int) -> Iterator[list[Entry]]:
    """In another order, some of them twice, and in batches of any size."""
    random = Random(seed)
    rest = [*entries, *random.sample(entries, len(entries) // 2)]
    random.shuffle(rest)
    while rest:
        size = random.randint(1, len(rest))
        yield rest[:size]
        rest = rest[size:]


def exchange(one: Device, other: Device) -> None:
    """Each takes in all that the other has, and then what the other made of that."""
    for _ in range(2):
        for source, target in ((one, other), (other, one)):
            source.records()
            target.receive(source.entries())
