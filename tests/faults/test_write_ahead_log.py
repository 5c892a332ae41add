"""Between turns, the newest events lie in DuckDB's write-ahead log."""

import os
import shutil
from pathlib import Path

import pytest

from carpeos import Principal
from carpeos.errors import Damaged, StorageUnavailable
from carpeos_adapters.home import background
from carpeos_adapters.home.layout import DEFAULT_ZONE, ZoneFolder
from carpeos_adapters.home.repair import repair
from carpeos_adapters.home.zone_storage import open_storage
from carpeos_adapters.storage.head_note import noted_head
from carpeos_adapters.wiring import Outlook, memory_on
from tests.support import statements

RULES = ["Never deploy on Fridays.", "Always sign commits.", "Never use tabs."]


class Zone:
    """One rule is in the database, and two are in its write-ahead log."""

    def __init__(self, machine):
        self.machine, self.folder = machine, ZoneFolder(str(machine.home), DEFAULT_ZONE)
        self.database, self.wal = Path(self.folder.database), Path(f"{self.folder.database}.wal")
        with machine.open() as memory:
            memory.remember(RULES[0])
        self.checkpointed = self.database.read_bytes()
        for rule in RULES[1:]:
            self.turn(rule)

    def turn(self, prompt):
        self.machine.types(prompt)
        background.catch_up(self.folder, mid_session=True)

    def rules(self):
        return sorted(statements(self.machine.open().list()), key=RULES.index)


@pytest.fixture
def zone(machine):
    return Zone(machine)


def test_a_turn_writes_what_changed_and_the_end_of_the_session_moves_it_into_the_database(zone):
    assert zone.database.read_bytes() == zone.checkpointed
    assert zone.wal.stat().st_size < 20_000
    assert noted_head(zone.folder.database) == open_storage(zone.folder).store.head().stamp
    background.catch_up(zone.folder)
    assert not zone.wal.exists()
    assert zone.rules() == RULES


def test_a_copy_of_the_home_is_whole_and_needs_no_repair(zone):
    copy = shutil.copytree(zone.machine.home, zone.machine.root / "copy")
    assert repair(open_storage(zone.folder)).was_sound
    shutil.rmtree(copy / "zones" / DEFAULT_ZONE / "cache")
    assert sorted(statements(zone.machine.ask("list", "--home", copy)["results"])) == sorted(RULES)


def test_an_erasure_leaves_none_of_the_ciphertext(zone):
    storage = open_storage(zone.folder, postpones_checkpoints=True)
    before = {entry.event_id: entry for _, entry in storage.store.read(0, 100) if entry.value}
    with memory_on(storage, Outlook(cwd=str(zone.machine.cwd)), Principal("person")) as memory:
        memory.erase(memory.plan_erasure(matching="tabs"))
    erased = [
        before[each.event_id] for _, each in storage.store.read(0, 100) if each.event_id in before and not each.value
    ]
    files = b"".join(path.read_bytes() for path in zone.machine.home.rglob("*") if path.is_file())
    assert erased
    assert not any(each.value in files or each.wrapped_key in files for each in erased)


def test_a_rewrite_leaves_no_torn_write_behind(zone):
    store = open_storage(zone.folder, postpones_checkpoints=True).store
    torn = zone.wal.read_bytes()[:200]
    store.checkpoint()
    zone.wal.write_bytes(torn)
    store.rewrite(lambda entry: entry)
    assert not zone.wal.exists()
    assert zone.rules() == RULES


def test_a_new_database_that_fits_only_as_a_write_ahead_log_does_not_replace_the_old(zone):
    resource, store = pytest.importorskip("resource"), open_storage(zone.folder).store
    store.checkpoint()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
    try:
        with pytest.raises(StorageUnavailable):
            store.rewrite(lambda entry: entry)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert zone.rules() == RULES


@pytest.mark.parametrize("kept", [0.999, 0.5, 0])
def test_a_log_that_is_cut_short_is_named_and_left_for_repair(zone, kept):
    os.truncate(zone.wal, size := int(zone.wal.stat().st_size * kept))
    with pytest.raises(Damaged, match=r"events\.duckdb"):
        zone.rules()
    assert (zone.wal.stat().st_size, zone.database.read_bytes()) == (size, zone.checkpointed)
    assert not repair(open_storage(zone.folder)).was_sound
    assert zone.rules() == RULES


def test_a_missing_log_is_noticed_also_after_a_writer_was_killed(zone, monkeypatch):
    storage = open_storage(zone.folder, postpones_checkpoints=True)
    monkeypatch.setattr(storage.store, "_detach", storage.store._abandon)
    storage.store.append([storage.vault.seal(f"evt_{'0' * 24}", b"{}", None)])
    zone.wal.unlink()
    with pytest.raises(Damaged, match="repair"):
        zone.rules()


def test_a_log_that_a_backup_tool_kept_brings_back_nothing_that_was_erased(zone):
    stale = zone.wal.read_bytes()
    zone.machine.ask("forget", "--matching", "tabs", "--yes")
    zone.wal.write_bytes(stale)
    with pytest.raises(Damaged, match="repair"):
        open_storage(zone.folder).store.head()
    repair(open_storage(zone.folder))
    assert zone.rules() == RULES[:2]
    assert not any(path.read_bytes() == stale for path in zone.machine.home.rglob("*.wal"))


def test_a_database_from_a_copy_that_grew_differently_is_not_joined_to_the_log(zone):
    other = shutil.copytree(zone.machine.home, zone.machine.root / "laptop")
    zone.machine.ask("remember", "Prices are stored in cents.", "--home", other)
    zone.turn("Thanks.")
    shutil.copy(other / "zones" / DEFAULT_ZONE / zone.database.name, zone.database)
    with pytest.raises(Damaged, match="repair"):
        zone.rules()
    assert repair(open_storage(zone.folder)).lost == 0
    assert len(zone.machine.open().list()) == len(RULES) + 1
