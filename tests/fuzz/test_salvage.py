"""The raw scan of a database that has been damaged in any way."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carpeos_adapters.storage.duckdb_store import DuckDBEventStore
from carpeos_adapters.storage.salvage import scan
from tests.faults.jobs import HEADERS
from tests.faults.test_salvage import BLOCK, KEY, entries_of

FILLERS = st.sampled_from([b"", b"\0", b"\xff", b"\x80", b"f\0", b"\1\0\0\0", b"\1\0\0\0\2\0\0\0"]) | st.binary(
    max_size=9
)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """Some entries, and by `is_wal` the bytes of the file that holds them."""
    path, entries = tmp_path_factory.mktemp("salvage") / "events.duckdb", list(entries_of(7, Random(1)))
    entries = entries[:5] + entries[6:]
    with (store := DuckDBEventStore(path)).locked():
        store.append(entries)
        logged = path.with_suffix(".duckdb.wal").read_bytes()
    return entries, {True: logged, False: path.read_bytes()}


@settings(max_examples=settings.default.max_examples // 3)
@given(is_wal=st.booleans(), filler=FILLERS, times=st.integers(0, 200), removed=st.integers(0, 5000), data=st.data())
def test_whatever_is_found_is_what_was_stored(stored, is_wal, filler, times, removed, data):
    entries, files = stored
    part = data.draw(st.sampled_from([each for entry in entries for each in (entry.record, entry.value) if each]))
    at = max(0, files[is_wal].index(part[:30]) + data.draw(st.integers(-100, 100)))
    end = at + data.draw(st.sampled_from([len(filler) * times, removed, len(files[is_wal])]))
    found, _ = scan(files[is_wal][:at] + filler * times + files[is_wal][end:], [KEY], is_wal=is_wal)
    by_id = {each.event_id: each for each in entries}
    for each in found:
        assert each == by_id[each.event_id] or (each.record, each.value) == (by_id[each.event_id].record, None)


def test_a_block_of_foreign_numbers_costs_no_entry(stored):
    entries, files = stored
    data = files[False][:HEADERS] + (b"\1\0\0\0\2\0\0\0" * 1000).ljust(BLOCK, b"\xff") + files[False][HEADERS:]
    assert {each.event_id for each in scan(data, [KEY], is_wal=False)[0] if each.value} == {
        each.event_id for each in entries if each.value
    }
