"""The hand-off through the hooks, from a turn that never ended."""

from datetime import UTC, datetime

import pytest

from tests.hosts.support import told
from tests.intake.samples import claude_line, jsonl, save
from tests.support import files_holding

PROMPT, FAILURE = "Add partial refunds.", "FAILED test_rounding"


@pytest.fixture
def killed(patient):
    """The prompt's capture is read before the work is done, and no hook runs afterwards."""
    transcript = patient.user_home / "s1.jsonl"
    payload = patient.payload("UserPromptSubmit", prompt=PROMPT, transcript_path=str(transcript))
    patient.run("capture-hook", "--provider", "claude", stdin=payload)
    patient.run("catch-up")
    use = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "pytest"}}
    result = {"type": "tool_result", "tool_use_id": "t1", "content": f"Exit code 1\n{FAILURE}", "is_error": True}
    now = {"cwd": str(patient.cwd), "timestamp": datetime.now(UTC).isoformat()}
    lines = (
        claude_line(PROMPT, **now),
        claude_line([use], "assistant", 1, **now),
        claude_line([result], minute=2, **now),
    )
    save(transcript, jsonl(*lines))
    return patient


def test_the_next_session_of_any_host_is_told_and_the_store_is_opened_once(killed):
    assert FAILURE in told(killed, provider="codex")
    ready = {path: path.read_bytes() for path in killed.home.rglob("cache/brief-*")}
    assert FAILURE in told(killed, session="third")
    assert {path: path.read_bytes() for path in ready} == ready != {}
    assert not files_holding(killed.home, "test_rounding")


def test_compaction_in_the_middle_of_a_turn_gives_its_work_back(killed):
    assert FAILURE in told(killed, session="s1", source="compact").partition("This session so far")[2]


def test_last_and_brief_show_it(killed):
    last = killed.ask("last")
    assert (last["session"]["session_id"], last["session"]["state"]) == ("s1", "unfinished")
    assert FAILURE in last["text"]
    assert FAILURE in killed.ask("brief")["text"]
    assert killed.ask("last", "--branch", "other")["session"] is None


def test_a_folder_that_was_excluded_since_hands_nothing_on(killed):
    assert killed.ask("last")["text"]
    killed.ask("config", "exclude", killed.cwd)
    assert killed.ask("last", "--all-projects", cwd=killed.user_home)["text"] == ""
