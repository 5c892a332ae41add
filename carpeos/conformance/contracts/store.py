"""The contract of `EventStore`."""

import hashlib
import threading
from collections.abc import Callable
from pathlib import Path

from hypothesis import strategies as st

from carpeos.app.purge import without_words
from carpeos.conformance.properties import expect, expect_equal, expect_error, expect_no_trace, requirement
from carpeos.ports import Entry, EventStore

Open = Callable[[Path], EventStore]
Batches = list[list[Entry]]

_EVERYTHING = 10_000
_MANY = 2500
_LONG_BYTES = 400_000
# How long a rival gets to slip past the lock. A store that excludes it passes however slow the machine is.
_RIVAL_SECONDS = 0.3


def _entry(number: int, record: bytes = b"record", words: tuple[bytes, bytes] | tuple[()] = ()) -> Entry:
    # Ids in no order, so that a store which sorts by them is found out.
    return Entry(f"evt_{hashlib.sha256(b'%d' % number).hexdigest()[:24]}", record, *words)


_bytes = st.binary(min_size=1, max_size=40)
_entries = st.builds(_entry, st.integers(0, 11), _bytes, st.tuples(_bytes, _bytes) | st.just(()))
_batches = st.lists(st.lists(_entries, max_size=6), min_size=1, max_size=3)
_BATCHES = [[_entry(number, words=(b"key", b"value")) for number in batch] for batch in ((0, 1, 2, 1), (3, 0, 4))]


def _fill(store: EventStore, batches: Batches) -> list[tuple[int, Entry]]:
    """Returns the log that the store should then hold."""
    firsts: dict[str, Entry] = {}
    for batch in batches:
        store.append(batch)
        for entry in batch:
            firsts.setdefault(entry.event_id, entry)
    return list(enumerate(firsts.values(), 1))


@requirement("STORE-1", (_BATCHES,), batches=_batches)
def entries_are_kept_in_order_and_without_gaps(open_store: Open, folder: Path, batches: Batches) -> None:
    log = _fill(open_store(folder), batches)
    expect_equal(open_store(folder).read(0, _EVERYTHING), log, "The log after reopening")


@requirement("STORE-1")
def a_large_batch_and_a_long_value_are_kept_whole(open_store: Open, folder: Path) -> None:
    long = _entry(_MANY, words=(b"key", hashlib.shake_128().digest(_LONG_BYTES)))
    log = _fill(open_store(folder), [[long, *map(_entry, range(1, _MANY))]])
    open_store(folder).rewrite(lambda entry: entry)
    expect(open_store(folder).read(0, _EVERYTHING) == log, f"{_MANY:,} entries survive an append and a rewrite")
    expect(open_store(folder).fetch(range(1, _MANY + 1)) == dict(log), "all of them can be fetched at once")


@requirement("STORE-2", (_BATCHES,), batches=_batches)
def a_known_id_is_skipped_and_not_counted(open_store: Open, folder: Path, batches: Batches) -> None:
    store, known = open_store(folder), set[str]()
    for batch in [*batches, batches[0]]:
        new = {entry.event_id for entry in batch} - known
        expect_equal(store.append(batch), len(new), "The count of new entries")
        known |= new


@requirement("STORE-3", (_BATCHES, 1, 2), batches=_batches, after=st.integers(0, 6), limit=st.integers(1, 4))
def pages_and_positions_give_just_what_was_asked(
    open_store: Open, folder: Path, batches: Batches, after: int, limit: int
) -> None:
    store = open_store(folder)
    log = _fill(store, batches)
    expect_equal(store.read(after, limit), log[after : after + limit], "The page")
    asked = {limit, after + 1, len(log) + 1}
    expect_equal(store.fetch(asked), {at: entry for at, entry in log if at in asked}, "The fetched entries")
    expect_equal(store.fetch([]), {}, "The entries at no position")


@requirement("STORE-4", (_BATCHES,), batches=_batches)
def the_head_shows_what_another_process_appended(open_store: Open, folder: Path, batches: Batches) -> None:
    watcher = open_store(folder)
    empty = watcher.head()
    expect_equal(empty.position, 0, "The position of an empty log")
    log = _fill(open_store(folder), batches)
    head = watcher.head()
    expect_equal((head.generation, head.position), (empty.generation, len(log)), "The head")
    expect(head.last_event in ("", log and log[-1][1].event_id), "the head names the last event, or none")


@requirement("STORE-5", (_BATCHES,), batches=_batches)
def a_rewrite_keeps_positions_and_starts_a_generation(open_store: Open, folder: Path, batches: Batches) -> None:
    store, watcher = open_store(folder), open_store(folder)
    log = _fill(store, batches)
    before = watcher.head()
    store.rewrite(without_words)
    expect_equal(watcher.read(0, _EVERYTHING), [(at, without_words(entry)) for at, entry in log], "The log")
    expect(watcher.head().generation != before.generation, "a rewrite starts a new generation")
    expect_equal(store.append([entry for _, entry in log]), 0, "The count of new entries after a rewrite")


@requirement("STORE-5")
def a_rewrite_that_fails_changes_nothing(open_store: Open, folder: Path) -> None:
    store = open_store(folder)
    log = _fill(store, _BATCHES)

    def fail_at_the_last(entry: Entry) -> Entry:
        if entry == log[-1][1]:
            raise ZeroDivisionError
        return without_words(entry)

    with expect_error(ZeroDivisionError, "to pass through a rewrite"):
        store.rewrite(fail_at_the_last)
    expect_equal(open_store(folder).read(0, _EVERYTHING), log, "The log")


@requirement("STORE-6")
def a_rewrite_leaves_no_old_bytes(open_store: Open, folder: Path) -> None:
    store, secret = open_store(folder), hashlib.sha256(b"secret").digest()
    _fill(store, [[_entry(number, words=(secret, secret * 40))] for number in range(8)])
    store.rewrite(without_words)
    expect_no_trace(folder, secret, "a removed key or value")


@requirement("STORE-7")
def the_lock_is_reentrant_and_excludes_others(open_store: Open, folder: Path) -> None:
    store, other = open_store(folder), open_store(folder)
    mine, theirs = _entry(1), _entry(2)
    rival = threading.Thread(target=other.append, args=([theirs],), daemon=True)
    with store.locked():
        with store.locked():
            rival.start()
        rival.join(_RIVAL_SECONDS)
        store.append([mine])
    rival.join()
    expect_equal(store.read(0, _EVERYTHING), [(1, mine), (2, theirs)], "The log after a rival had to wait")
