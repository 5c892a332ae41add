"""Compares the log with what the remote is known to hold. There is no queue, so none can be lost or go stale."""

from collections.abc import Iterable

import attrs

from carpeos.app.sync.journal import Journal
from carpeos.app.zone import Zone
from carpeos.domain.erasure import Erasure

_SMALL_BYTES = 512_000
_MOST_SMALL_PACKS = 32


@attrs.frozen(kw_only=True)
class Outbox:
    unsent: list[int]
    """The positions of the events that no pack holds."""
    holding_erased: list[str]
    """The packs with words that are gone from this log."""
    small: list[str]
    """The packs to merge, once there are enough of them."""
    positions: dict[str, int]
    """By event id; whole whenever there is a pack to replace."""
    reaches: int
    erasures: int


def survey(zone: Zone, journal: Journal) -> Outbox:
    erasures = sum(1 for _ in zone.ledger().of_type(Erasure))
    taken_in = {name: contents for name, contents in journal.packs.items() if contents.is_taken_in}
    small = [name for name, contents in taken_in.items() if contents.size < _SMALL_BYTES]
    if len(small) < _MOST_SMALL_PACKS:
        small = []
    start = journal.settled if erasures == journal.erasures and not small else 0
    positions, wordless = _read_ids(zone, start)
    holding_erased = [name for name, each in taken_in.items() if wordless and _holds_any(each.with_words, wordless)]
    if holding_erased and start:
        positions, _ = _read_ids(zone, 0)
    unsent = dict(positions)
    for contents in journal.packs.values() if unsent else ():
        _drop(unsent, contents.ids())
    return Outbox(
        unsent=list(unsent.values()),
        holding_erased=holding_erased,
        small=small,
        positions=positions,
        reaches=max(positions.values(), default=start),
        erasures=erasures,
    )


def _read_ids(zone: Zone, after: int) -> tuple[dict[str, int], set[str]]:
    positions: dict[str, int] = {}
    wordless: set[str] = set()
    with zone.store.locked():
        for position, entry in zone.log.entries(after):
            positions[entry.event_id] = position
            if entry.wrapped_key is None:
                wordless.add(entry.event_id)
    return positions, wordless


def _holds_any(ids: str, wanted: set[str]) -> bool:
    return not wanted.isdisjoint(ids.split())


def _drop(positions: dict[str, int], ids: Iterable[str]) -> None:
    for event_id in positions.keys() & ids:
        del positions[event_id]
