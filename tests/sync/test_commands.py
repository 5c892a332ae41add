import json
import shutil

import pytest

from carpeos_adapters.home.sync.invite import Invite
from carpeos_adapters.storage.lock import file_lock
from tests.support import files_holding, open_zone

CENTS, TUESDAYS, SECRET = "Prices are stored in cents.", "Releases go out on Tuesdays.", "We buy Quokkazephyr in March."


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "Dropbox" / "memory"


def start(home, folder, *flags):
    return home.ask("sync", "init", "--remote", folder, *flags)["invite"]


def test_sync_is_off_until_asked_for(homes):
    assert homes[0].ask("sync", "status")["enabled"] is False
    assert "sync init" in homes[0].refuse("sync", "push")
    assert homes[0].run("sync", "cycle", "--all-zones") == (0, "", "")


def test_zones_share_a_folder_and_stay_apart(homes, folder):
    first, second, _ = homes
    first.remember(CENTS)
    first.remember(SECRET, "--trust-zone", "tz_work")
    start(first, folder)
    _, invite, _ = first.run("sync", "init", "--remote", folder, "--trust-zone", "tz_work")
    assert first.ask("sync", "cycle", "--all-zones")["pushed"] == 6
    assert second.ask("sync", "join", stdin=invite)["trust_zone_id"] == "tz_work"
    second.ask("sync", "cycle", "--all-zones")
    assert (second.statements(), second.statements("--trust-zone", "tz_work")) == ([], [SECRET])
    assert not files_holding(second.path, "Dropbox")


def test_a_cycle_does_not_overlap_another_and_local_work_does_not_wait(homes, folder):
    start(homes[0], folder)
    with file_lock(str(homes[0].zone / "sync.lock"), 0):
        homes[0].remember(CENTS)
        assert homes[0].ask("sync", "cycle")["zones"] == {"tz_local_default": "busy"}
    assert homes[0].ask("sync", "status")["outbox"] == 3


def test_a_wrong_invite_changes_nothing(homes, folder):
    first, second, third = homes
    invite = start(first, folder)
    second.remember(CENTS)
    before = second.files()
    for wrong, cause in {
        "": "not an invite",
        invite[:-5]: "cut short",
        Invite(bytes(32), Invite.decode(invite).link).encode(): "does not open",
    }.items():
        assert cause in second.refuse("sync", "join", stdin=wrong)
        third.refuse("sync", "join", stdin=wrong)
    assert second.files() == before and not third.path.exists()


def test_a_remote_that_another_key_holds_is_not_taken_over(homes, folder, tmp_path):
    first, second, _ = homes
    invite = start(first, folder)
    assert start(first, folder) == first.ask("sync", "invite")["invite"] == invite
    assert "sync join" in second.refuse("sync", "init", "--remote", folder)
    start(second, tmp_path / "elsewhere")
    assert "sync leave" in second.refuse("sync", "join", stdin=invite)
    second.ask("sync", "leave")
    second.ask("sync", "join", stdin=invite.encode("utf-16"))


def test_the_remote_may_lie_elsewhere_on_another_device(homes, folder, tmp_path):
    first, second, _ = homes
    first.remember(CENTS)
    invite = start(first, folder)
    first.ask("sync", "push")
    moved = folder.rename(tmp_path / "moved")
    assert "--remote" in second.refuse("sync", "join", stdin=invite)
    second.ask("sync", "join", "--remote", moved, stdin=invite)
    assert second.ask("sync", "pull")["pulled"] == 3


def test_a_process_that_was_open_during_a_join_loses_nothing(homes, folder):
    first, second, _ = homes
    invite = start(first, folder)
    second.remember(TUESDAYS)
    with open_zone(second.path).memory as running:
        second.ask("sync", "join", stdin=invite)
        running.capture("From now on always run migrations with Alembic.")
        assert len(running.list()) == 2
    second.ask("sync", "once")
    first.ask("sync", "once")
    assert len(first.statements()) == 2


def test_a_new_key_shuts_out_the_old_invite(homes, folder, tmp_path):
    first, second, _ = homes
    first.remember(CENTS)
    old = start(first, folder)
    new = start(first, tmp_path / "new", "--new-key")
    first.ask("sync", "push")
    assert "does not open" in second.refuse("sync", "join", "--remote", tmp_path / "new", stdin=old)
    second.ask("sync", "join", stdin=new)
    assert second.ask("sync", "pull")["pulled"] == 3


def test_a_key_file_stands_in_for_an_invite(homes, folder, tmp_path):
    key_file = tmp_path / "key"
    key_file.write_text("ab" * 32)
    folder.mkdir(parents=True)
    flags = ("--url", folder, "--sync-key-file", key_file)
    key_file.chmod(0o644)
    assert "chmod 600" in homes[0].refuse("sync", "once", *flags)
    key_file.chmod(0o600)
    homes[0].remember(CENTS)
    assert homes[0].ask("sync", "push", *flags, "--limit", 2)["pushed"] == 2
    assert homes[1].ask("sync", "pull", *flags)["pulled"] == 2


def test_damage_shows_in_the_status_until_it_is_repaired(homes, folder):
    start(homes[0], folder)
    bad = folder / "tz_local_default" / f"{'0' * 64}.pack"
    bad.write_bytes(b"")
    assert bad.name in homes[0].refuse("sync", "cycle")
    assert bad.name in homes[0].refuse("sync", "status")
    assert homes[0].ask("sync", "repair", "--yes")["deleted"] == [bad.name]
    assert [each["is_this"] for each in homes[0].ask("sync", "status")["devices"]] == [True]


def test_forget_shows_its_plan_and_needs_a_yes(homes):
    secret = homes[0].remember(SECRET)
    status, _, shown = homes[0].run("forget", secret)
    assert status == 2 and SECRET in shown and "--yes" in shown
    assert homes[0].ask("forget", secret, "--dry-run", "--yes")["plan"]["memories"][0]["id"] == secret
    assert "exactly one" in homes[0].refuse("forget", secret, "--session", "s1", "--yes", status=2)
    assert homes[0].statements() == [SECRET]
    receipt = homes[0].ask("forget", secret, "--yes")
    assert secret in receipt["erased"] and "Quokkazephyr" not in json.dumps(receipt)
    assert any("backups" in each for each in receipt["out_of_reach"])


def test_forget_works_while_the_remote_is_away_and_says_so(homes, folder, tmp_path):
    secret = homes[0].remember(SECRET)
    start(homes[0], folder)
    homes[0].ask("sync", "push")
    away = folder.rename(tmp_path / "away")
    receipt = homes[0].ask("forget", secret, "--yes")
    assert receipt["remote"] == "pending" and "not there" in receipt["remote_cause"] and not folder.exists()
    assert homes[0].ask("sync", "status")["erasure_pending"]
    shutil.move(away, folder)
    again = homes[0].ask("forget", secret, "--yes")
    assert (again["erased"], again["remote"]) == ([], "erased")
    assert not homes[0].ask("sync", "status")["erasure_pending"]


def test_an_export_holds_everything_and_its_turns_import_under_the_same_ids(homes, tmp_path):
    first, second, _ = homes
    with open_zone(first.path).memory as memory:
        memory.capture("We decided to use Vitest for all unit tests.\u2028日本語", provider="claude", session_id="s1")
    first.ask("forget", first.remember(SECRET), "--yes")
    lines = [json.loads(line) for line in first.run("export")[1].splitlines()]
    assert {"memory", "evidence", "observation", "erasure"} <= {each["type"] for each in lines}
    assert "Quokkazephyr" not in json.dumps(lines)
    first.ask("export", tmp_path / "turns.jsonl", "--only", "turns")
    second.ask("import", tmp_path / "turns.jsonl")
    ids = [[each["id"] for each in home.ask("memory", "list")["results"]] for home in (first, second)]
    assert ids[0] == ids[1] != []
    assert "outside" in first.refuse("export", first.zone / "zone.key", status=2)
    assert "whole zone" in first.refuse("export", "--project", "shop", status=2)


def test_an_invite_on_the_command_line_is_refused_without_repeating_it(homes):
    invite = homes[0].ask("sync", "init", "--remote", "remote")["invite"]
    message = homes[1].refuse("sync", "join", invite, status=2)
    assert "stdin" in message and invite not in message


def test_starting_and_joining_say_what_will_be_uploaded_and_name_the_timer(homes, folder):
    first, second, _ = homes
    first.remember(CENTS, "--project", "shop")
    second.remember(TUESDAYS, "--project", "blog")
    second.remember(SECRET, "--project", "blog")
    _, invite, started = first.run("sync", "init", "--remote", folder)
    _, _, joined = second.run("sync", "join", stdin=invite)
    assert "shop: 1 turn\n" in started and "blog: 2 turns\n" in joined
    assert "agentic timer install" in started and "agentic timer install" in joined


@pytest.mark.parametrize(("answers", "is_on", "timers"), [("n\n", False, 0), ("y\nn\n", True, 0), ("y\ny\n", True, 1)])
def test_on_a_terminal_the_person_is_asked_first(homes, folder, monkeypatch, answers, is_on, timers):
    installed = []
    monkeypatch.setattr("carpeos_cli.invocation.Invocation.is_interactive", True)
    monkeypatch.setattr("carpeos_cli.commands.sync.join.Timer.install", lambda timer: installed.append(timer))
    homes[0].remember(CENTS)
    homes[0].run("sync", "init", "--remote", folder, stdin=answers)
    assert (homes[0].ask("sync", "status")["enabled"], folder.exists(), len(installed)) == (is_on, is_on, timers)


def test_a_pull_says_what_an_erasure_took_from_this_device(homes, folder):
    first, second, third = homes
    first.remember(CENTS)
    secret, invite = first.remember(SECRET), start(first, folder)
    for home in (first, second):
        home.ask("sync", "join", stdin=invite)
        home.ask("sync", "once")
    first.remember(TUESDAYS)
    first.ask("forget", secret, "--yes")
    assert "erased 1 memory and 1 turn here" in second.run("sync", "pull")[1]
    third.ask("sync", "join", stdin=invite)
    assert [home.ask("sync", "pull")["erased"] for home in (second, third)] == [{"memories": 0, "turns": 0}] * 2
