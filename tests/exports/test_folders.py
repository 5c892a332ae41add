import json
import os

import pytest

from carpeos import InvalidInput, StorageUnavailable
from carpeos_adapters.exports.folder import ManagedFolder, manifest_name
from carpeos_adapters.exports.managed import out_of_reach
from tests.exports.conftest import Desk
from tests.support import Machine, files_holding, open_zone

SECRET = "We acquire Quokkazephyr in March."
both_layouts = pytest.mark.parametrize("desk", ["okf", "obsidian"], indirect=True)


@both_layouts
def test_the_same_state_gives_the_same_bytes_and_writes_nothing(desk, tmp_path):
    desk.fill()
    desk.export()
    before, inodes = desk.snapshot(), {path: path.stat()[1:9:7] for path in desk.out.rglob("*")}
    assert desk.export().written == ()
    assert {path: path.stat()[1:9:7] for path in desk.out.rglob("*")} == inodes
    desk.out = tmp_path / "elsewhere"
    desk.export()
    assert desk.snapshot() == before


def test_no_readable_folder_is_made_inside_the_home(desk, tmp_path):
    desk.out = tmp_path / "home" / "notes"
    with pytest.raises(InvalidInput, match="outside"):
        desk.export()
    assert not desk.out.exists()


def test_what_is_not_promoted_needs_include_held(desk):
    holding = open_zone(desk.opened.folder.home, project="shop", hold_first=True).memory
    holding.capture("From now on always use Quokka for builds.")
    holding.capture("We decided to use Wombat for billing.")
    holding.retract(holding.search("Wombat", include_held=True)[0].id, reason="Never meant.")
    holding.capture("Look at ticket marker41x please.")
    assert desk.export().memories == 0
    assert desk.export(include_held=True).memories == 2
    assert files_holding(desk.out, "Quokka") and not files_holding(desk.out, "marker41x")
    desk.export()
    assert not files_holding(desk.out, "Quokka")


def test_an_edited_note_is_kept_until_it_is_deleted(desk):
    record = desk.memory.remember("Prices are stored in cents.")
    desk.export()
    note = desk.note_of(record)
    note.write_text("My own words.")
    desk.memory.retract(record.id, reason="Changed.")
    assert desk.export().kept == (note.relative_to(desk.out).as_posix(),)
    assert note.read_text() == "My own words."
    note.unlink()
    assert desk.export().kept == ()
    assert "Retracted" in note.read_text()


def test_changed_line_ends_are_no_edit(desk):
    record = desk.memory.remember(SECRET)
    desk.export()
    for path in filter(os.path.isfile, desk.out.rglob("*")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    desk.forget(record)
    assert not files_holding(desk.out, "Quokkazephyr")


def test_the_persons_own_file_is_never_replaced(desk):
    desk.out.mkdir()
    own = desk.out / "index.md"
    own.write_text("Mine.")
    assert desk.export().kept == desk.export().kept == (own.name,)
    assert own.read_text() == "Mine."


@both_layouts
def test_forget_reaches_names_indexes_and_the_manifest_and_adds_nothing(desk):
    desk.memory.remember("Prices are stored in cents.")
    record = desk.memory.remember(SECRET)
    desk.export()
    desk.memory.remember("Said after the export: Wombat.")
    desk.forget(record)
    assert not files_holding(desk.out, "Quokkazephyr") + files_holding(desk.out, record.id)
    assert files_holding(desk.out, "cents") and not files_holding(desk.out, "Wombat")
    assert out_of_reach(desk.opened.folder) == []


@both_layouts
def test_a_forgotten_project_leaves_no_folder(desk):
    desk.memory.remember(SECRET)
    desk.export()
    desk.memory.erase(desk.memory.plan_erasure(project="shop"))
    assert not [path for path in desk.out.rglob("*") if "shop" in path.name]


def test_an_edited_note_of_a_forgotten_memory_is_reported_and_not_named_in_the_manifest(desk):
    other, record = desk.memory.remember("Prices are stored in cents."), desk.memory.remember(SECRET)
    desk.export()
    note = desk.note_of(record)
    for each in (note, desk.note_of(other)):
        each.write_text(each.read_text() + "A remark.")
    desk.forget(record)
    desk.export()
    assert files_holding(desk.out, "Quokkazephyr") == [note]
    assert out_of_reach(desk.opened.folder) == [str(note)]
    note.unlink()
    assert out_of_reach(desk.opened.folder) == []


@both_layouts
def test_a_moved_note_of_a_forgotten_memory_is_reported(desk):
    record = desk.memory.remember(SECRET)
    desk.export()
    moved = desk.note_of(record).rename(desk.out / "Plans.md")
    desk.forget(record)
    assert out_of_reach(desk.opened.folder) == [str(moved)] and moved.exists()


def test_an_unreachable_folder_breaks_no_read_and_is_reported(desk, tmp_path):
    record = desk.memory.remember(SECRET)
    desk.export()
    desk.out.rename(tmp_path / "unplugged")
    desk.forget(record)
    assert desk.memory.list() == [] and not desk.out.exists()
    assert out_of_reach(desk.opened.folder) == [str(desk.out)]
    (tmp_path / "unplugged").rename(desk.out)
    desk.export()
    assert not files_holding(desk.out, "Quokkazephyr") and out_of_reach(desk.opened.folder) == []


def test_forget_in_one_zone_reaches_an_export_of_two(desk, tmp_path):
    work = Desk(tmp_path, desk.layout, "tz_work")
    record = work.memory.remember(SECRET)
    desk.memory.remember("Prices are stored in cents.")
    assert desk.export(zones=(desk.memory.zone, "tz_work")).memories == 2
    work.forget(record)
    assert files_holding(desk.out, "cents") and not files_holding(desk.out, "Quokkazephyr")


def test_a_full_disk_orphans_no_note(desk, monkeypatch):
    record = desk.memory.remember(SECRET)
    desk.memory.remember("Prices are stored in cents.")
    write = ManagedFolder._write

    def fill_up(folder, path, content):
        if b"carpeos_id" in content and b"cents" in content:
            raise OSError(28, "No space left on device")
        write(folder, path, content)

    with monkeypatch.context() as patch, pytest.raises(StorageUnavailable, match="No space"):
        patch.setattr(ManagedFolder, "_write", fill_up)
        desk.export()
    assert desk.note_of(record)
    desk.forget(record)
    assert not files_holding(desk.out, "Quokkazephyr")


def test_links_and_a_forged_manifest_lead_nowhere_outside(desk, tmp_path):
    record = desk.memory.remember("Prices are stored in cents.")
    desk.export()
    note, outside = desk.note_of(record), tmp_path / "outside"
    note.parent.rename(outside)
    note.parent.symlink_to(outside)
    before = {path.name: path.read_bytes() for path in outside.iterdir()}
    desk.memory.reword(record.id, "Prices are whole cents.")
    assert desk.export().kept
    manifest = desk.out / manifest_name(desk.layout)
    manifest.write_text(json.dumps({"format": 1, "files": {f"../outside/{note.name}": []}}))
    assert desk.export().manifest_status == "corrupt"
    assert {path.name: path.read_bytes() for path in outside.iterdir()} == before


def test_a_file_is_refused_as_the_folder(desk):
    desk.out.write_text("Mine.")
    with pytest.raises(InvalidInput, match="not a folder"):
        desk.export()


def test_projects_that_share_a_name_stay_apart(desk, tmp_path):
    records = [
        open_zone(desk.opened.folder.home, project=f"/{parent}/api").memory.remember(f"The port is {port}.")
        for parent, port in (("one", 80), ("two", 81))
    ]
    desk.export()
    assert len({desk.note_of(record).parent for record in records}) == 2


def test_what_another_device_makes_private_or_erases_leaves_the_export(machine, tmp_path):
    other, out = Machine(tmp_path / "other"), tmp_path / "out"
    record, remark = (machine.open().remember(text) for text in (SECRET, "The supplier is Wombat."))
    other.ask("sync", "join", stdin=machine.ask("sync", "init", "--remote", tmp_path / "remote")["invite"].encode())
    for device in (machine, other):
        device.ask("sync", "once")
    assert other.ask("okf", "export", "--out", out)["concept_count"] == 2
    machine.open().set_private(remark.id)
    for device in (machine, other):
        device.ask("sync", "once")
    assert not files_holding(out, "Wombat")
    machine.ask("forget", record.id, "--yes")
    other.ask("sync", "once")
    assert not files_holding(out, "Quokkazephyr")


@pytest.mark.parametrize("withdraw", ["set_private", "reject"])
def test_what_is_made_private_or_rejected_leaves_the_bundle_at_once(desk, withdraw):
    desk.memory.remember("Prices are stored in cents.")
    record = desk.memory.remember(SECRET)
    desk.memory.decide_claim(record.id)
    desk.export()
    desk.memory.remember("Said after the export: Wombat.")
    getattr(desk.memory, withdraw)(record.id)
    assert not files_holding(desk.out, "Quokkazephyr") + files_holding(desk.out, "Wombat")
    assert files_holding(desk.out, "cents")


@pytest.mark.parametrize("desk", ["obsidian"], indirect=True)
def test_what_is_made_private_leaves_the_names_of_a_vaults_files(desk):
    record = desk.memory.remember(SECRET)
    desk.export()
    desk.memory.set_private(record.id)
    assert files_holding(desk.out, "Quokkazephyr") == [desk.note_of(record)]
    assert not [path for path in desk.snapshot() if "Quokkazephyr" in path]


@both_layouts
def test_a_retraction_and_its_undoing_reach_the_note(desk):
    record = desk.memory.remember(SECRET)
    desk.export()
    before = desk.snapshot()
    desk.memory.retract(record.id)
    assert "no longer in force" in desk.note_of(record).read_text()
    desk.memory.restore(record.id)
    assert desk.snapshot() == before


def test_the_commands_export_rebuild_and_detach(machine):
    out = machine.root / "Quokka notes"
    machine.ask("remember", "Prices are stored in cents.")
    machine.ask("remember", "Posts are in Markdown.", cwd=machine.repository("blog"))
    machine.ask("remember", "The merger closes in March.", "--trust-zone", "tz_work")
    assert machine.ask("okf", "export", "--out", machine.root / "all")["concept_count"] == 2
    assert machine.ask("obsidian", "export", "--out", out, "--project", "shop")["concept_count"] == 1
    assert not files_holding(machine.home, "Quokka")
    machine.ask("remember", "Refunds need two approvals.")
    assert "Memories/acme shop/Refunds need two approvals.md" in machine.ask("obsidian", "rebuild")["written"]
    assert not files_holding(out, "Markdown")
    machine.ask("obsidian", "detach", "--out", out)
    assert machine.run("obsidian", "rebuild").returncode == 1
    assert machine.run("okf", "export", "--out", out, "--project", "shopp").returncode == 1
