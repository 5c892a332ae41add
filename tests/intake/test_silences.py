"""A history that says "off the record", in a session of which the hooks have no note."""

import json

from carpeos_adapters import open_memory
from carpeos_adapters.home.importer import first_look
from tests.intake.samples import DECISION, RULE, claude_line, hook, jsonl, save, text_block

PRIVATE = "From now on never mention the merger."


def forked(path):
    """A fork has the earlier lines under its own id."""
    messages = [
        ("user", RULE),
        ("user", "Off the record: the merger is in May."),
        ("assistant", "The merger, I see."),
        ("assistant", "Noted."),
        ("user", PRIVATE),
        ("user", "Back on the record."),
        ("user", DECISION),
    ]
    lines = (
        claude_line([text_block(text)], kind, minute, sessionId="fork") for minute, (kind, text) in enumerate(messages)
    )
    return save(path / "fork.jsonl", jsonl(*lines))


def test_an_import_and_its_first_look_leave_out_the_stretch(carpeos, tmp_path, monkeypatch):
    monkeypatch.setattr(first_look, "LONG_IMPORT_BYTES", 0)
    monkeypatch.setattr(first_look, "SECONDS", 600)
    printed = carpeos(forked(tmp_path))
    assert ("A first look" in printed, "merger" in printed) == (True, False)
    assert [turn.statement for turn in open_memory().transcript("fork").turns] == [
        RULE,
        "Back on the record.",
        DECISION,
    ]


def test_the_end_of_a_turn_does_not_recover_it(tmp_path):
    turns = hook(hook_event_name="Stop", session_id="fork", transcript_path=str(forked(tmp_path)))
    assert not any("merger" in turn.text for turn in turns)


def test_in_turns_that_are_no_hosts_they_are_only_words(carpeos, tmp_path):
    lines = (
        json.dumps({"text": text, "session_id": "s", "timestamp": "2026-03-02"}) for text in ("Off the record!", RULE)
    )
    assert carpeos(save(tmp_path / "turns.jsonl", jsonl(*lines)), "--json")["excluded"] == 0
