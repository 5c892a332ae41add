"""Sends what the remote lacks, then replaces the packs that hold erased words or are too many."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from carpeos.app.batches import batches
from carpeos.app.purge import without_words
from carpeos.app.sync.frames import size_of
from carpeos.app.sync.merge import under_current_key
from carpeos.app.sync.outbox import Outbox, survey
from carpeos.app.sync.run import Run
from carpeos.ports import Entry

_ENTRIES_PER_PACK = 10_000
_PAGE = 2000
_LONGEST_SILENCE = timedelta(hours=12)


def push(run: Run) -> None:
    journal, outbox = run.journal, survey(run.zone, run.journal)
    # Tombstones go out before the packs that they cut, so that no device meets a gap without its reason.
    if not (_send(run, outbox.unsent) and _replace(run, outbox)):
        run.result.is_complete = False
        return
    journal.settled, journal.erasures = outbox.reaches, outbox.erasures
    if not journal.packs or not journal.wrote_at or abs(run.zone.clock() - journal.wrote_at) > _LONGEST_SILENCE:
        run.put([])


def _send(run: Run, unsent: Sequence[int]) -> bool:
    for entries in _packed(run, unsent[: run.bounds.events_pushed]):
        run.put(entries)
        run.result.pushed += len(entries)
        run.progress(run.result.pushed, len(unsent))
        if run.is_out_of_time:
            break
    return run.result.pushed == len(unsent)


def _replace(run: Run, outbox: Outbox) -> bool:
    """All of a pack's events are put again before it is deleted: a copy in another pack may be going too."""
    packs = dict(run.journal.packs)
    retiring = dict.fromkeys([*outbox.holding_erased, *outbox.small])
    for group in batches(retiring, len(retiring), weight=lambda name: packs[name].size):
        if run.result.replaced and run.is_out_of_time:
            return False
        positions = {outbox.positions[event_id] for name in group for event_id in packs[name].ids()}
        # A pack without entries is put too, since it carries on what the old ones told of the devices.
        for entries in _packed(run, sorted(positions)) if positions else [[]]:
            run.put(entries)
        for name in group:
            run.delete(name)
            run.result.replaced += 1
    return True


def _packed(run: Run, positions: Sequence[int]) -> Iterator[list[Entry]]:
    return batches(_outgoing(run, positions), _ENTRIES_PER_PACK, weight=size_of)


def _outgoing(run: Run, positions: Sequence[int]) -> Iterator[Entry]:
    if not positions:
        return
    zone = run.zone
    # An event that some pack holds without its words was erased, even if its tombstone has yet to arrive.
    wordless = {event_id for contents in run.journal.packs.values() for event_id in contents.without_words.split()}
    for page in batches(positions, _PAGE):
        with zone.store.locked():
            entries, tombstones = zone.store.fetch(page), zone.ledger().tombstones
        for entry in map(entries.__getitem__, page):
            is_erased = tombstones.covers(zone.log.open(entry)) or entry.event_id in wordless
            yield under_current_key(zone.log.vault, without_words(entry) if is_erased else entry)
