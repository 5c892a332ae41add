"""A brief that is kept ready is given up whenever it would now read otherwise, though its project has rested."""

import time
from datetime import UTC, datetime, timedelta

from carpeos import Turn
from carpeos.domain.tool_record import Edit
from carpeos.domain.turn import TOOL_RECORD
from carpeos_adapters.home.briefs.prepare import prepare_all, prepare_here
from carpeos_adapters.home.briefs.ready import address_of, load_carried, load_ready
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.storage.head_note import noted_head
from carpeos_adapters.transcripts.session import rewound
from carpeos_adapters.wiring import whole_zone
from tests.hosts.support import zone_of

BAN = "Never push to main."


def prepared(zone, folder):
    """What a hook in that folder would go by after a catch-up in the background. None if it must look for itself."""
    prepare_all(whole_zone(zone.storage), zone.storage)
    return trusted(zone, folder)


def trusted(zone, folder):
    address = address_of(str(folder))
    ready, (carried_to, made_at) = load_ready(zone.cache, zone.keyring, address), load_carried(zone.cache)
    head = noted_head(zone.folder.database)
    return ready if ready.holds_at([head, made_at.get(address) if head == carried_to else None], []) else None


def test_a_permission_on_a_branch_ends_the_ban_with_the_merge(machine):
    zone_of(machine).memory.capture(BAN)
    machine.git(machine.cwd, "checkout", "-b", "spike")
    machine.git(machine.cwd, "commit", "--allow-empty", "-m", "Try it")
    zone = zone_of(machine)
    zone.memory.capture("You can push to main now.")
    machine.git(machine.cwd, "checkout", "main")
    ready = prepared(zone, machine.cwd)
    assert [each.statement for each in ready] == [BAN]
    machine.git(machine.cwd, "merge", "spike")
    assert trusted(zone, machine.cwd) is None
    assert not list(prepared(zone, machine.cwd))


def test_the_end_of_a_rule_that_is_not_told_brings_back_the_one_that_it_replaced(machine, monkeypatch):
    zone, end = zone_of(machine), datetime.now(UTC) + timedelta(days=3)
    zone.memory.remember("Always use npm in this repo.")
    zone.memory.remember("Use pnpm instead of npm.", until=end)
    zone.memory.remember("Never use pnpm.")
    assert [each.statement for each in prepared(zone, machine.cwd)] == ["Never use pnpm."]
    monkeypatch.setattr(time, "time", lambda: end.timestamp() + 1)
    assert trusted(zone, machine.cwd) is None


def test_a_new_remote_keeps_the_brief_before_anything_is_said_there(machine):
    folder = machine.repository("blog")
    zone_of(machine, folder).memory.remember(BAN)
    machine.git(folder, "remote", "add", "origin", "https://example.com/acme/blog.git")
    zone = zone_of(machine, folder)
    assert len(prepare_here(zone.memory, zone.storage, address_of(str(folder)))) == 1
    zone_of(machine).memory.remember("Never deploy on Fridays.")
    ready = prepared(zone, folder)
    assert ready is None or len(ready) == 1


def test_a_prompt_that_is_rewound_leaves_the_hand_off(machine):
    zone, start = zone_of(machine), datetime.now(UTC) - timedelta(hours=1)
    spoken = [
        ("human", "Move the cart to the new checkout page."),
        ("assistant", "The cart is moved. The totals still need to be wired up."),
        ("human", "Now rewrite the invoice printer in Rust."),
        ("assistant", "I have begun it, but it is not finished yet. Next step: the page layout is still to do."),
    ]
    turns = [
        Turn(text=text, speaker=speaker, session_id="s1", turn_id=f"t{n}", said_at=start + timedelta(minutes=n))
        for n, (speaker, text) in enumerate(spoken)
    ]
    zone.memory.ingest(turns)
    assert b"Rust" in prepared(zone, machine.cwd).content
    zone.memory.ingest([rewound(turns[2])])
    assert b"Rust" not in prepared(zone, machine.cwd).content


def test_a_hand_off_leaves_out_edits_in_a_folder_excluded_since_and_asks_once_for_all(machine, monkeypatch):
    memory, start, reads, read = machine.open(), datetime.now(UTC) - timedelta(hours=1), [], Settings._read
    paths = [*(f"src/page{number}.py" for number in range(30)), "diary/march.py"]
    turns = [Turn(text="Move the cart to the new checkout page.", session_id="s1", said_at=start)]
    for number, path in enumerate(paths, 1):
        said_at = start + timedelta(minutes=number)
        edit = {"text": Edit((str(machine.cwd / path),)).text, "speaker": "tool", "name": TOOL_RECORD}
        turns.append(Turn(**edit, session_id="s1", said_at=said_at, origin_id=str(number)))
    memory.ingest(turns)
    assert "march.py" in memory.handoff().in_full()
    Settings(str(machine.home)).rule(str(machine.cwd / "diary"), exclude=True)
    monkeypatch.setattr(Settings, "_read", lambda settings: reads.append(settings) or read(settings))
    told = memory.handoff().in_full()
    assert "page29.py" in told and "march.py" not in told
    assert len(reads) < 10
