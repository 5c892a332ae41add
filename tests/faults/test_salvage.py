"""The raw scan, against files that DuckDB has written."""

import json
from random import Random
from unittest.mock import patch

import pytest

from carpeos_adapters.crypto.vault import NaClVault
from carpeos_adapters.storage.duckdb_store import DuckDBEventStore
from carpeos_adapters.storage.salvage import scan

KEY = bytes(range(32))
BLOCK = 256 * 1024


def entries_of(count, random):
    """Some have no words, some have words that take many rows, and some have records that take several blocks."""
    for number in range(count):
        body = {"ids": "x" * (300_000 if number == 7 else 9000 if number % 500 == 3 else random.randrange(200, 300))}
        length = random.randrange(1900, 90_000) if number % 197 == 5 else random.randrange(150, 500)
        words = None if number % 9 == 0 else json.dumps({"text": "é" * (length // 2)}, ensure_ascii=False).encode()
        # The scan guesses from the ciphertext, so keys and nonces are seeded too.
        with patch("os.urandom", random.randbytes):
            entry = NaClVault(KEY).seal(f"evt_{random.randbytes(12).hex()}", json.dumps(body).encode(), words)
        yield entry


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path, entries = tmp_path_factory.mktemp("salvage") / "events.duckdb", list(entries_of(2300, Random(1)))
    for start, end in ((0, 3), (3, 2290), (2290, 2300)):
        DuckDBEventStore(path).append(entries[start:end])
    return path.read_bytes(), set(entries)


def lost(data, entries, *, is_wal=False):
    return len(entries - set(scan(bytes(data), [KEY], is_wal=is_wal)[0]))


def test_every_entry_is_found_without_the_headers(stored):
    data, entries = stored
    assert lost(bytes(3 * 4096) + data[3 * 4096 :], entries) == 0


def test_each_flipped_bit_costs_about_one_entry(stored):
    (data, entries), random = stored, Random(2)
    damaged = bytearray(data)
    # The first bytes of a block say where its strings are.
    places = [start + random.randrange(8, 24) for start in range(3 * 4096, len(data), BLOCK)]
    places += random.sample(range(len(data)), 40)
    for at in places:
        damaged[at] ^= 1 << random.randrange(8)
    assert lost(damaged, entries) <= len(places)


def test_a_lost_sector_costs_what_lay_in_it(stored):
    data, entries = stored
    at = (
        data.index(
            next(each.wrapped_key for each in sorted(entries, key=lambda each: each.event_id) if each.wrapped_key)
        )
        // 4096
        * 4096
    )
    assert lost(data[:at] + bytes(4096) + data[at + 4096 :], entries) <= 4096 // 72 + 2


@pytest.mark.parametrize("seed", range(3))
def test_a_write_ahead_log_is_read_past_its_damage(tmp_path, seed):
    store, entries = DuckDBEventStore(tmp_path / "events.duckdb"), list(entries_of(600, Random(seed)))
    with store.locked():
        store.append(entries[:200])
        store.append(entries[200:])
        data = bytearray((tmp_path / "events.duckdb.wal").read_bytes())
    assert lost(data, set(entries), is_wal=True) == 0
    for part in (entries[20].record, entries[30].wrapped_key, entries[40].value):
        at = data.index(part)
        data[at - 25 : at + 25] = bytes(50)
    assert lost(data, set(entries), is_wal=True) <= 8
