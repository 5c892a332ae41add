"""Pauses, exclusions and zones hold on every way in and out, and settings that cannot be trusted close them all."""

import json
import os
import time
from datetime import UTC, datetime

import pytest

from carpeos import InvalidInput, NotFound, Place, Principal, Turn, Unauthorized
from carpeos_adapters import open_memory
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings
from tests.hosts.support import told
from tests.support import statements

RULE, PRIVATE = "Never deploy on Fridays.", "From now on never mention my diagnosis to anyone."


def settings_of(machine):
    return Settings(str(machine.home))


def import_session(machine, session, *prompts):
    """Each prompt is a text, and when the host noted it."""
    lines = [{"session_id": session, "text": text, "time": at.isoformat()} for text, at in prompts]
    (machine.root / "history.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return machine.ask("import", machine.root / "history.jsonl")


def test_the_library_stores_nothing_from_an_excluded_folder_or_another_zones(machine):
    diary, client = machine.cwd / "diary", machine.cwd / "client"
    diary.mkdir()
    settings_of(machine).rule(str(diary), exclude=True)
    settings_of(machine).rule(str(client), zone="tz_work")
    turns = [Turn(text=PRIVATE, place=Place(path=str(folder))) for folder in (diary, client)]
    intake = machine.open().ingest([*turns, Turn(text=RULE)])
    assert (intake.excluded, intake.turns) == (2, 1)
    inside = open_memory(machine.home, cwd=diary)
    with pytest.raises(Unauthorized):
        inside.capture(PRIVATE)
    assert inside.brief() == ""
    assert statements(inside.list()) == [RULE]


def test_what_an_excluded_project_held_already_is_told_to_no_agent(machine):
    diary = machine.repository("diary")
    private = machine.open(project=diary).remember(PRIVATE, scope="personal")
    machine.ask("remember", RULE)
    assert "diagnosis" in told(machine)
    settings_of(machine).save({"folders": [{"path": str(diary), "exclude": True}], "recall_seconds": 60})
    agent = machine.open(principal=Principal("agent"))
    assert statements(agent.list(all_projects=True)) == [RULE]
    assert agent.search("diagnosis", all_projects=True, include_evidence=True) == []
    with pytest.raises(NotFound):
        agent.get(private.id)
    assert RULE in told(machine)
    assert "diagnosis" not in told(machine)
    assert machine.open().get(private.id).statement == PRIVATE


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("", "empty"),
        ("\ufeff\n", "empty"),
        ('{"folder": []}', "Did you mean 'folders'"),
        ('{"Paused": true}', "Did you mean 'paused'"),
        ('{"excludes": ["/diary"]}', "'excludes'"),
        ('{"folders": [{"path": "/diary", "zone": "tz_work", "exlude": true}]}', "Did you mean 'exclude'"),
        ('{"folders": [{"path": "/diary", "exclude": true}], "folders": []}', "twice"),
    ],
)
def test_settings_that_cannot_be_trusted_are_named_and_captures_wait(machine, content, named):
    machine.home.mkdir()
    (machine.home / "settings.json").write_text(content)
    machine.types(RULE)
    with pytest.raises(InvalidInput, match=named):
        machine.open()
    (machine.home / "settings.json").write_text('{"//": "A comment is no setting."}')
    assert statements(machine.open().list()) == [RULE]


def test_a_session_with_capture_off_stays_out_of_an_import_until_it_is_resumed(machine):
    machine.env["CARPEOS_CAPTURE"] = "off"
    machine.types(PRIVATE)
    unseen = datetime.now(UTC)
    del machine.env["CARPEOS_CAPTURE"]
    machine.types("Hello again.")
    assert import_session(machine, "s1", (PRIVATE, unseen), (RULE, datetime.now(UTC)))["excluded"] == 1
    assert statements(machine.open().list()) == [RULE]


@pytest.mark.parametrize("words", ["Off the record: {}.", "ok this is off-the-record, {}", "{} (off the record)"])
def test_off_the_record_silences_one_session_until_it_is_taken_back(machine, words):
    machine.types(words.format("I am leaving in May"))
    machine.types("On the record page, add a button.")
    machine.types(PRIVATE)
    machine.types("Always sign commits.", session="another")
    machine.types("Back on the record.")
    machine.types(RULE)
    assert statements(machine.open().list()) == [RULE, "Always sign commits."]
    assert machine.open().search("leaving in May", include_evidence=True) == []


@pytest.mark.parametrize("resumed_by_hand", [False, True])
def test_a_pause_switched_by_hand_is_dated_by_the_file(machine, resumed_by_hand):
    machine.home.mkdir()
    path = machine.home / "settings.json"
    path.write_text('{"paused": true}')
    os.utime(path, (time.time() - 600,) * 2)
    settings_of(machine).save({"brief_characters": 900})
    if resumed_by_hand:
        path.write_text(json.dumps(json.loads(path.read_text()) | {"paused": False}))
        settings_of(machine).save({"brief_characters": 800})
    else:
        settings_of(machine).set_paused(False)
    routes = Routes(settings_of(machine))
    assert [routes.is_paused(time.time() + ago) for ago in (-900, -300, 5)] == [False, True, False]


def test_a_pause_begun_by_a_fast_clock_covers_the_time_that_it_lasted(machine, monkeypatch):
    now, uptime = time.time(), time.monotonic()
    with monkeypatch.context() as earlier:
        earlier.setattr(time, "time", lambda: now + 3600 - 300)
        earlier.setattr(time, "monotonic", lambda: uptime - 300)
        settings_of(machine).set_paused(True)
    settings_of(machine).set_paused(False)
    routes = Routes(settings_of(machine))
    assert [routes.is_paused(now + ahead) for ahead in (-400, -100, 600, 3500)] == [False, True, False, True]


def test_a_rule_follows_the_folder_and_not_its_spelling(machine, monkeypatch):
    clients = machine.root / "Clients"
    (clients / "acme").mkdir(parents=True)
    # A link that is not resolved is a second spelling, as on a disk that ignores case.
    (machine.root / "clients").symlink_to(clients)
    monkeypatch.setattr(os.path, "realpath", os.path.abspath)
    settings_of(machine).rule(str(machine.root / "clients"), exclude=True)
    assert Routes(settings_of(machine)).excludes(str(clients / "acme"))
    assert not Routes(settings_of(machine)).excludes(str(machine.cwd))
