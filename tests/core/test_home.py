import json
import shutil

import pytest

from carpeos import Damaged, InvalidInput, KeyUnavailable
from carpeos_adapters import open_memory
from tests.support import files_holding, statements

RULE = "Never name a service quokkazephyr."


@pytest.fixture
def zone(machine):
    with machine.open() as memory:
        memory.remember(RULE)
        memory.update_index()
    return machine.home / "zones" / "tz_local_default"


def test_nothing_private_is_readable_at_rest(machine):
    machine.cwd = machine.repository("wombatworks", "https://example.com/acme/wombatworks.git")
    machine.types(RULE, session="marmotsession")
    for _ in ("captured", "read"):
        assert [
            files_holding(machine.user_home, word) for word in ("quokkazephyr", "wombatworks", "marmotsession")
        ] == [[]] * 3
        with machine.open() as memory:
            assert statements(memory.search("service name", include_evidence=True)) == [RULE]
    assert [path for path in (machine.home, *machine.home.rglob("*")) if path.stat().st_mode & 0o077] == []


def test_a_home_can_be_moved(machine, zone):
    moved = shutil.move(machine.home, machine.root / "it's elsewhere")
    with open_memory(moved, project=machine.cwd) as memory:
        memory.remember("Prices are stored in cents.")
        assert len(memory.list()) == 2


@pytest.mark.parametrize("content", [None, b"", b'{"format": 1, "keys": [{"id": "00", "key": "00"}]}'])
def test_a_missing_or_damaged_key_is_an_error_and_no_new_one_is_made(machine, zone, content):
    key = zone / "zone.key"
    key.unlink() if content is None else key.write_bytes(content)
    machine.types("Never deploy on Fridays.")
    with pytest.raises(KeyUnavailable, match="No new key"):
        machine.open()
    assert (key.read_bytes() if key.exists() else None) == content
    assert len(list((zone / "spool").iterdir())) == 1


def test_a_missing_database_is_not_quietly_replaced(machine, zone):
    (zone / "events.duckdb").unlink()
    with pytest.raises(Damaged, match="is missing"):
        machine.open().list()


def test_an_older_database_put_back_is_believed_over_newer_snapshots(machine, zone):
    older = (zone / "events.duckdb").read_bytes()
    with machine.open() as memory:
        memory.remember("Prices are stored in cents.")
        memory.update_index()
    (zone / "events.duckdb").write_bytes(older)
    with machine.open() as memory:
        assert statements(memory.list()) == [RULE]
        for number in range(3):
            memory.remember(f"Rule number {number} holds.")
        assert memory.search("prices cents", include_evidence=True) == []


def test_an_open_memory_sees_another_processs_writes(machine, zone):
    memory = machine.open()
    assert memory.search("Fridays") == []
    machine.ask("remember", "Never deploy on Fridays.")
    assert statements(memory.search("Fridays")) == ["Never deploy on Fridays."]


def test_folder_rules_exclude_and_route(machine):
    diary, client = machine.repository("diary"), machine.repository("clients/acme")
    machine.home.mkdir()
    rules = [{"path": str(diary), "exclude": True}, {"path": str(client.parent), "zone": "tz_work"}]
    (machine.home / "settings.json").write_text(json.dumps({"folders": rules}), encoding="utf-16")
    for folder in (diary, client):
        machine.types(RULE, cwd=folder)
    assert machine.open().list(all_projects=True) == []
    with machine.open(project=client) as memory:
        assert (memory.zone, statements(memory.list(all_projects=True))) == ("tz_work", [RULE])


def test_a_capture_waits_while_the_settings_are_broken_and_then_follows_them(machine):
    machine.home.mkdir()
    settings = machine.home / "settings.json"
    settings.write_text('{"trust_zone": "tz_work",')
    machine.types(RULE)
    with pytest.raises(InvalidInput, match=r"settings\.json"):
        machine.open()
    settings.write_text('{"trust_zone": "tz_work"}')
    assert statements(machine.open(trust_zone="tz_work").list()) == [RULE]


@pytest.mark.parametrize("name", ["what?", "back\\slash", "a*[b] 'c' \"d\" %20#", "line\nfeed"])
def test_any_folder_name_will_do_for_a_home(machine, name):
    home = machine.root / "homes" / name / "memory"
    with open_memory(home, project=machine.cwd) as memory:
        memory.remember(RULE)
        memory.erase(memory.plan_erasure(memory.remember("Prices are stored in cents.").id))
    shutil.rmtree(home / "zones" / "tz_local_default" / "cache")
    with open_memory(home, project=machine.cwd) as memory:
        assert (statements(memory.list()), memory.verify().problems) == ([RULE], ())
    assert [each.name for each in home.parent.parent.iterdir()] == [name]


def test_an_erasure_that_is_only_in_a_conflicted_copy_holds(machine, zone):
    database = zone / "events.duckdb"
    with machine.open() as memory:
        memory.remember("Never mention Walrus.")
    before = database.read_bytes()
    with machine.open() as memory:
        memory.erase(memory.plan_erasure(matching="Walrus"))
    database.rename(zone / "events (conflicted copy).duckdb")
    database.write_bytes(before)
    machine.be_patient()
    told = machine.run("recall-hook", "--provider", "claude", stdin=machine.payload("SessionStart")).stdout.decode()
    assert "Walrus" not in told
    with machine.open() as memory:
        assert statements(memory.list()) == [RULE]
        assert "Walrus" not in str(memory.search("Walrus", include_evidence=True))


@pytest.mark.parametrize("more", [[], ["Prices are stored in cents."]])
@pytest.mark.parametrize("swapped", ["events.duckdb", "events.duckdb*", "cache/*", "cache/[il]*"])
def test_files_swapped_with_those_of_a_copy_that_grew_differently_are_noticed(machine, zone, swapped, more):
    other = shutil.copytree(machine.be_patient().home, machine.root / "laptop")
    said = {machine.home: ["Never deploy on Fridays."], other: ["Always sign commits.", *more]}
    for home, rules in said.items():
        with open_memory(home, project=machine.cwd) as memory:
            for rule in rules:
                memory.remember(rule)
            memory.catch_up()
    theirs = other / "zones" / zone.name
    for path in theirs.glob(swapped):
        shutil.copy2(path, zone / path.relative_to(theirs))
    kept, gone = list(said.values())[:: 1 if swapped.startswith("cache") else -1]
    told = machine.run("recall-hook", "--provider", "claude", stdin=machine.payload("SessionStart")).stdout.decode()
    assert kept[0] in told and gone[0] not in told
    with machine.open() as memory:
        assert sorted(statements(memory.list())) == sorted([RULE, *kept])
        turns = statements(memory.search(f"{kept[0]} {gone[0]}", kind="evidence"))
        assert kept[0] in turns and gone[0] not in turns


def test_turns_that_change_no_memory_leave_the_ledgers_snapshot_as_it_is(machine, zone):
    (snapshot,) = machine.home.rglob("ledger-*")
    written = snapshot.read_bytes()
    with machine.open() as memory:
        memory.capture("Why does the build hang?")
    assert snapshot.read_bytes() == written
    with machine.open() as memory:
        memory.retract(memory.list()[0].id)
    assert machine.open().list() == []


def test_a_search_finds_a_new_memory_though_the_disk_takes_no_index(machine, zone, monkeypatch):
    machine.open().remember("Prices are stored in cents.")
    monkeypatch.setattr("carpeos_adapters.storage.cache.SealedCache.try_to_save", lambda *_: False)
    assert statements(machine.open().search("prices cents")) == ["Prices are stored in cents."]
