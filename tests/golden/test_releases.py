"""What was stored with a release opens, whole, in every later one. Mend the code, never the files."""

import json
import tarfile
from importlib.metadata import version
from pathlib import Path

import attrs
import pytest

from carpeos import codec
from carpeos_adapters.home.layout import DEFAULT_ZONE
from carpeos_adapters.home.sync.invite import Invite
from tests.golden.make import contents, make, opened
from tests.spec.reader.records import read_zone
from tests.spec.reader.status import memories

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def expected(request, machine, monkeypatch):
    # A later release's policies may judge the old turns anew, and that is no loss.
    monkeypatch.setenv("CARPEOS_AGENTIC", "off")
    machine.env["CARPEOS_AGENTIC"] = "off"
    with tarfile.open(request.param / "stored.tar.xz") as archive:
        archive.extractall(machine.root, filter="data")
    return json.loads((request.param / "expected.json").read_text(encoding="utf-8"))


def expect_whole(home, name, wanted):
    """A later release may add events, and fields to records."""
    zone = opened(home, name)
    found = contents(zone)
    assert [event for event in wanted["events"] if event not in found["events"]] == []
    assert [record["id"] for record in found["records"]] == [record["id"] for record in wanted["records"]]
    for record, old in zip(found["records"], wanted["records"], strict=True):
        assert record == record | old | {"source": record["source"] | old["source"]}
    for record in wanted["records"]:
        if record["status"] == "active":
            assert record["id"] in [hit.id for hit in zone.memory.search(record["statement"], all_projects=True)]
    verified = zone.memory.verify()
    assert (verified.problems, verified.unknown_events) == ((), 0)
    return found


def test_the_home_opens_whole_with_its_pending_capture_and_its_remote(machine, expected):
    home = machine.root / "home"
    found = {name: expect_whole(home, name, wanted) for name, wanted in expected["zones"].items()}
    assert expected["pending"] in [(event["words"] or {}).get("text") for event in found[DEFAULT_ZONE]["events"]]
    assert machine.ask("sync", "invite", "--home", home)["invite"] == expected["invite"]


def test_the_remote_opens_whole_with_the_invite_alone(machine, expected):
    invite = Invite.decode(expected["invite"])
    moved = attrs.evolve(invite, link=attrs.evolve(invite.link, remote=str(machine.root / "remote")))
    machine.ask("sync", "join", stdin=moved.encode().encode())
    machine.ask("sync", "pull")
    expect_whole(machine.home, DEFAULT_ZONE, expected["zones"][DEFAULT_ZONE])


def test_the_backup_opens_whole(machine, expected):
    machine.ask("backup", "restore", machine.root / "backup.carpeos", CARPEOS_PASSPHRASE=expected["passphrase"])
    for name, wanted in expected["zones"].items():
        expect_whole(machine.home, name, wanted)
    settings = (json.loads((home / "settings.json").read_text()) for home in (machine.home, machine.root / "home"))
    assert next(settings) == next(settings)


def test_the_independent_reader_opens_the_home(machine, expected):
    wanted_at = max(each["recorded_at"] for each in expected["zones"][DEFAULT_ZONE]["events"])
    for name, wanted in expected["zones"].items():
        events = read_zone(machine.root / "home" / "zones" / name)
        assert sorted(events, key=lambda each: each["id"]) == wanted["events"]
        found = {an_id: each[:2] for an_id, each in memories(events, wanted_at).items()}
        assert found == {each["id"]: (each["status"], each["statement"]) for each in wanted["records"]}


def test_this_release_has_its_files_and_they_cover_every_type_of_event_that_it_writes():
    folder = Path(__file__).with_name(version("carpeos"))
    zones = json.loads((folder / "expected.json").read_text(encoding="utf-8"))["zones"]
    assert {event["type"] for event in zones[DEFAULT_ZONE]["events"]} == codec.EVENT_TYPES.keys() - {"relation"}


def test_a_releases_files_are_never_made_again():
    with pytest.raises(SystemExit, match="never replaced"):
        make(RELEASES[0])
