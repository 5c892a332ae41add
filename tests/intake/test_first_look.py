"""A long first import shows a few of the newest decisions before it stores anything."""

import os

import pytest

from carpeos_adapters.home.importer import first_look
from carpeos_adapters.wiring import open_memory
from tests.intake.samples import jsonl, save

RULES = [
    "Never deploy on Fridays.",
    "Always squash merge commits.",
    "From now on use pnpm, never npm.",
    "Never log card numbers.",
]


@pytest.fixture
def history(tmp_path, monkeypatch):
    """A session for each rule, the last of them the newest, under names that sort the other way."""
    for name, value in {"LONG_IMPORT_BYTES": 0, "SECONDS": float("inf"), "_PROMPTS_AT_A_TIME": 1}.items():
        monkeypatch.setattr(first_look, name, value)
    for day, rule in enumerate(RULES, 1):
        turn = {"text": rule, "session_id": f"s{day}", "said_at": f"2026-03-0{day}T10:00:00Z", "cwd": f"/code/p{day}"}
        os.utime(save(tmp_path / "history" / f"{9 - day}.jsonl", jsonl(turn)), (day, day))
    return tmp_path / "history"


def shown_first(output):
    first = output.partition("Read 4 files")[0]
    return sorted((rule for rule in RULES if rule in first), key=first.index)


def test_the_newest_come_first_and_the_import_is_whole(carpeos, history):
    output = carpeos(history)
    assert shown_first(output) == RULES[:0:-1]
    assert "4 new turns" in output
    assert [each.statement for each in open_memory().list(all_projects=True)] == RULES[::-1]


def test_what_was_erased_is_not_shown(carpeos, history):
    carpeos(history / "5.jsonl")
    with open_memory() as memory:
        memory.erase(memory.plan_erasure(matching="card numbers"))
    assert RULES[-1] not in carpeos(history)


def test_an_excluded_folder_is_not_shown(carpeos, history, user_home):
    save(user_home / ".carpeos" / "settings.json", '{"folders": [{"path": "/code/p4", "exclude": true}]}')
    assert shown_first(carpeos(history)) == RULES[2::-1]
