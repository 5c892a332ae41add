"""`carpeos repair`, after each kind of damage."""

import json
import shutil
from itertools import count

import pytest

from carpeos_adapters.storage.duckdb_store import DuckDBEventStore
from tests.faults.jobs import DECISIONS, HEADERS, SECRET, Erasure, Import
from tests.support import files_holding


def flip(path, *parts):
    data = path.read_bytes()
    for part in parts:
        assert part in data
        data = data.replace(part, part[:-1] + bytes([part[-1] ^ 1]))
    path.write_bytes(data)


def entries_of(state, kind):
    return [each for each in state.entries if json.loads(state.opened.vault.open(each)[0])["type"] == kind]


@pytest.fixture
def whole(site):
    return Import(site).finish()


@pytest.fixture
def database(site):
    return site.zone / "events.duckdb"


def test_a_sound_store_is_left_alone(site, whole, database):
    before, counts = database.read_bytes(), site.ask("repair")
    assert (counts["recovered"], counts["lost"], database.read_bytes()) == (len(whole.entries), 0, before)


@pytest.mark.parametrize("part", ["record", "wrapped_key", "value"])
def test_a_flipped_bit_costs_one_event(site, whole, database, part):
    flip(database, getattr(entries_of(whole, "evidence")[30], part))
    damaged = database.read_bytes()
    assert "carpeos repair" in site.run(site.call("doctor", "--hosts", "none")).answer["failures"][0]["message"]
    assert "carpeos repair" in site.run(site.call("retrieval", "rebuild")).answer["error"]["message"]
    counts = site.ask("repair")
    assert (counts["recovered"], counts["lost"]) == (len(whole.entries) - 1, 1)
    assert [path.read_bytes() for path in site.zone.glob("damaged/*")] == [damaged]
    assert site.state().memories == whole.memories


def test_nothing_is_lost_with_the_headers_the_metadata_and_the_snapshots(site, whole, database):
    data = database.read_bytes()
    database.write_bytes(bytes(HEADERS) + data[HEADERS:].replace(b"wrapped_key", bytes(11)))
    shutil.rmtree(site.zone / "cache")
    assert site.ask("repair")["lost"] == 0
    assert set(site.state().entries) == set(whole.entries)


@pytest.mark.parametrize("size", [0, 100, HEADERS + 5000, None])
def test_the_memories_outlive_a_database_that_is_cut_short_or_gone(site, whole, database, size):
    database.unlink() if size is None else database.write_bytes(database.read_bytes()[:size])
    assert "carpeos repair" in site.run(site.call("verify")).answer["error"]["message"]
    counts = site.ask("repair")
    assert counts["recovered"] + counts["lost"] == len(whole.entries)
    assert site.state().memories == whole.memories


def test_a_conflicted_copy_is_merged_and_revives_nothing_though_the_tombstone_is_damaged(site, database):
    job = Erasure(site)
    site.ask("remember", DECISIONS[1])
    site.state()
    copy = shutil.copy(database, site.root / "copy")
    shutil.copy(site.root.with_name("saved") / database.relative_to(site.root), database)
    shutil.move(copy, copy := site.zone / "events.sync-conflict-20260101.duckdb")
    assert copy.name in str(site.ask("doctor", "--hosts", "none")["warnings"])
    assert copy.name in str(site.run(job.call).answer["out_of_reach"])
    flip(database, entries_of(site.state(), "erasure")[0].record)
    assert site.ask("repair")["merged"] == [str(copy)]
    state = site.state()
    assert DECISIONS[1] in state.texts and SECRET not in str(state.memories)
    job.expect_erased(state)


def test_an_erasure_deletes_the_files_that_were_kept_aside(site, database):
    job = Erasure(site)
    flip(database, entries_of(site.state(), "reading")[0].record)
    assert site.ask("repair")["kept_aside"] and files_holding(site.zone / "damaged", job.secret_parts[0])
    job.expect_erased(job.finish())


def test_a_killed_repair_can_be_repeated_and_keeps_what_only_the_write_ahead_log_had(site, whole, database):
    site.ask("remember", "Never deploy on Fridays.")
    later = site.state()
    site.put_back()
    with (store := DuckDBEventStore(database)).locked():
        store.append(later.entries)
        crashed = {path: path.read_bytes() for path in site.zone.glob("events.duckdb.wal")}
    site.put_back()
    for path in site.zone.glob("spool/*"):
        path.unlink()
    for path, content in crashed.items():
        path.write_bytes(content[:20] + bytes(20) + content[40:])
    site.save()
    for step in count(1, 5):
        site.put_back()
        if not site.run(site.call("repair"), kill_at_step=step).was_killed:
            break
        site.ask("repair")
        assert site.state() == later, step
    assert step > 10 and site.state() == later
