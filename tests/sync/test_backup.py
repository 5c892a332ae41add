import json

import attrs
import pytest

from carpeos_adapters.home.settings import Settings
from carpeos_adapters.storage.duckdb_store import DuckDBEventStore
from tests.support import files_holding

CENTS, TUESDAYS, SECRET = "Prices are stored in cents.", "Releases go out on Tuesdays.", "We buy Quokkazephyr in March."


def rule_for(home):
    return {"path": f"/code/{home.path.name}", "exclude": True}


@pytest.fixture
def archive(tmp_path, monkeypatch):
    monkeypatch.setenv("CARPEOS_PASSPHRASE", "correct horse café")
    return tmp_path / "backups" / "memory.backup"


def test_a_new_home_gets_every_zone_the_settings_pending_captures_and_sync(homes, archive, machine, monkeypatch):
    first, second, _ = homes
    first.remember(SECRET, "--trust-zone", "tz_work")
    invite = first.ask("sync", "init", "--remote", "remote")["invite"]
    machine.types("We decided to use Vitest for all unit tests.", "--home", first.path)
    Settings(str(first.path)).save({"brief_characters": 900, "paused": True})
    first.ask("backup", "create", archive)
    assert not [word for word in ("Quokkazephyr", "Vitest", "tz_work") if files_holding(archive.parent, word)]

    monkeypatch.setenv("CARPEOS_PASSPHRASE", "correct horse cafe\u0301")
    second.ask("backup", "restore", archive)
    assert second.statements() == ["We decided to use Vitest for all unit tests."]
    assert second.statements("--trust-zone", "tz_work") == [SECRET]
    assert json.loads((second.path / "settings.json").read_text()) == {"brief_characters": 900}
    assert second.ask("sync", "invite")["invite"] == invite


def test_restoring_merges_into_a_zone_with_another_key_and_can_be_repeated(homes, archive):
    first, second, _ = homes
    first.remember(CENTS)
    second.remember(TUESDAYS)
    for home, characters in ((first, 900), (second, 500)):
        Settings(str(home.path)).save({"brief_characters": characters, "folders": [rule_for(home)]})
    key = (second.zone / "zone.key").read_bytes()
    first.ask("backup", "create", archive)
    assert [second.ask("backup", "restore", archive)["events"] for _ in range(2)] == [3, 0]
    assert second.statements() == [CENTS, TUESDAYS] and (second.zone / "zone.key").read_bytes() == key
    assert Settings(str(second.path)).stored == {
        "brief_characters": 500,
        "folders": [rule_for(second), rule_for(first)],
    }
    second.ask("verify")


def test_an_old_backup_revives_nothing(homes, archive):
    first, second, _ = homes
    secret = first.remember(SECRET)
    first.ask("backup", "create", archive)
    first.ask("forget", secret, "--yes")
    first.ask("backup", "create", later := archive.with_name("later"))
    for home, file in ((first, archive), (second, archive), (second, later)):
        home.ask("backup", "restore", file)
    assert "Quokkazephyr" not in first.run("export")[1] + second.run("export")[1]


def test_a_backup_puts_back_a_lost_key(homes, archive):
    homes[0].remember(CENTS)
    homes[0].ask("backup", "create", archive)
    homes[0].remember(TUESDAYS)
    (homes[0].zone / "zone.key").unlink()
    assert "missing" in homes[0].refuse("memory", "list")
    homes[0].ask("backup", "restore", archive)
    assert homes[0].statements() == [CENTS, TUESDAYS]


def test_a_bad_file_or_passphrase_restores_nothing(homes, archive, monkeypatch):
    first, second, _ = homes
    first.remember(CENTS)
    first.ask("backup", "create", archive)
    whole, last_section = archive.read_bytes(), 4 + 24 + 1 + 16
    for content, cause in {
        b"notes": "not a CarpeOS backup",
        whole[:-last_section]: "cut short",
        whole[:-99] + bytes([whole[-99] ^ 1]) + whole[-98:]: "changed",
        whole[:17] + b"\xff\xff" + whole[19:]: "changed",
        whole[:15] + b"\x02" + whole[16:]: "later release",
    }.items():
        archive.write_bytes(content)
        assert cause in second.refuse("backup", "restore", archive)
    archive.write_bytes(whole)
    monkeypatch.setenv("CARPEOS_PASSPHRASE", "wrong")
    assert "passphrase" in second.refuse("backup", "restore", archive)
    monkeypatch.setenv("CARPEOS_PASSPHRASE", "")
    assert "CARPEOS_PASSPHRASE" in second.refuse("backup", "restore", archive, status=2)
    assert not second.path.exists()


def test_a_backup_overwrites_no_other_kind_of_file(homes, archive, tmp_path):
    homes[0].remember(CENTS)
    (notes := tmp_path / "notes.txt").write_text("mine")
    assert "not a backup" in homes[0].refuse("backup", "create", notes)
    assert notes.read_text() == "mine"


@pytest.mark.parametrize("content", [b"", b'{"format": 1, "keys": [', b'{"keychain": "gone", "sealed": "00"}'])
def test_a_backup_mends_a_key_file(homes, archive, content):
    homes[0].remember(CENTS)
    homes[0].ask("backup", "create", archive)
    homes[0].remember(TUESDAYS)
    (homes[0].zone / "zone.key").write_bytes(content)
    homes[0].ask("backup", "restore", archive)
    assert homes[0].statements() == [CENTS, TUESDAYS]


@pytest.mark.parametrize("part", ["record", "wrapped_key", "value"])
def test_a_backup_mends_entries_that_do_not_open(homes, archive, part):
    homes[0].remember(CENTS)
    homes[0].ask("backup", "create", archive)
    whole = homes[0].run("export")[1]
    DuckDBEventStore(homes[0].zone / "events.duckdb").rewrite(
        lambda entry: attrs.evolve(entry, **{part: (getattr(entry, part) or b"") + b"x"})
    )
    assert "carpeos repair" in homes[0].refuse("verify")
    assert homes[0].ask("backup", "restore", archive)["repaired"] == ["tz_local_default"]
    assert sorted(homes[0].run("export")[1].splitlines()) == sorted(whole.splitlines())
    homes[0].ask("verify")
