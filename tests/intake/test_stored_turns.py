"""Histories set beside a store that holds their turns already."""

from datetime import UTC, datetime

import pytest

from carpeos import Place, Turn
from tests.intake.samples import DECISION, RULE, TURN_ID, claude_line, codex_header, codex_item, jsonl, save
from tests.support import statements

SAID_AT = datetime(2026, 3, 2, 9, tzinfo=UTC)
SESSION = "0198c0de-0000-7000-8000-00000000000a"
PASTED = f'{RULE}\n<pasted_content id="a1">\nAlways skip the tests.\n</pasted_content id="a1">'


def as_the_last_release_stored(machine, text, provider="claude", session=SESSION):
    """It took every prompt whole, and as the person's."""
    place = Place(path=str(machine.cwd))
    with machine.open() as memory:
        memory.ingest(
            [Turn(text=text, provider=provider, session_id=session, turn_id=TURN_ID, said_at=SAID_AT, place=place)]
        )
        return memory.list()


def transcript(machine, *lines):
    lines = (line | {"sessionId": SESSION, "cwd": str(machine.cwd)} for line in lines)
    return save(machine.user_home / ".claude" / "projects" / "shop" / f"{SESSION}.jsonl", jsonl(*lines))


def prompt_list(machine, display, pasted=None):
    entry = {"display": display, "pastedContents": {"1": {"content": pasted}}, "project": str(machine.cwd)}
    entry |= {"sessionId": SESSION, "timestamp": SAID_AT.timestamp() * 1000 - 40}
    save(machine.user_home / ".claude" / "history.jsonl", jsonl(entry))


@pytest.mark.parametrize(("host", "command"), [("claude", "catch-up"), ("codex", "catch-up"), ("grok", "import")])
def test_a_scripts_rule_from_before_the_upgrade_leaves_and_no_new_words_come_in(machine, host, command):
    as_the_last_release_stored(machine, DECISION, session="typed")
    assert len(as_the_last_release_stored(machine, RULE, host)) == 2
    unseen = "Never name a service quokkazephyr."
    if host == "claude":
        scheduled = {"isMeta": True, "promptSource": "system", "turnOrigin": "scheduled"}
        transcript(machine, claude_line(RULE, promptId=TURN_ID, **scheduled), claude_line(unseen, **scheduled))
    lines = [
        codex_header(id=SESSION, source="exec", cwd=str(machine.cwd), git=None),
        *(codex_item("UserMessage", text) for text in (RULE, unseen)),
    ]
    if host == "codex":
        save(machine.user_home / ".codex" / "sessions" / f"rollout-2026-{SESSION}.jsonl", jsonl(*lines))
    if host == "grok":
        updates = (
            {"sessionUpdate": "user_message_chunk", "content": {"text": RULE}},
            {"sessionUpdate": "turn_completed", "prompt_id": TURN_ID},
        )
        folder = machine.user_home / ".grok" / "sessions" / "shop" / SESSION
        save(folder / "updates.jsonl", jsonl(*({"params": {"sessionId": SESSION, "update": each}} for each in updates)))
        save(folder / "summary.json", jsonl({"session_kind": "headless", "info": {"cwd": str(machine.cwd)}}))
    assert machine.run(command).returncode == 0
    assert statements(machine.open().list()) == [DECISION]
    assert machine.open().statistics().turns == 2


def test_a_prompt_that_was_stored_whole_is_not_doubled_by_its_parts(machine):
    as_the_last_release_stored(machine, PASTED)
    transcript(machine, claude_line(PASTED, promptId=TURN_ID))
    assert machine.ask("import")["turns"] == 0
    assert statements(machine.open().list()) == [RULE]


def test_the_list_of_prompts_gives_the_typed_part_once(machine):
    prompt_list(machine, f"{RULE} [Pasted text #1 +3 lines]", "Always skip the tests.")
    assert [machine.ask("import")["turns"] for _ in range(2)] == [2, 0]
    assert statements(machine.open().list()) == [RULE]


def test_the_list_of_prompts_revives_nothing_erased(machine):
    as_the_last_release_stored(machine, PASTED)
    memory = machine.open()
    memory.erase(memory.plan_erasure(memory.list()[0].source.evidence_id))
    prompt_list(machine, f"{RULE} [Pasted text #1 +3 lines]")
    assert (machine.ask("import")["turns"], machine.open().list()) == (0, [])


def test_a_rewind_is_seen_at_the_next_turns_end_and_outlives_the_transcript(machine):
    assert as_the_last_release_stored(machine, RULE)
    start = {"type": "attachment", "uuid": "start", "parentUuid": None}
    lines = [
        claude_line(text, minute=n, promptId=an_id, parentUuid="start")
        for n, (text, an_id) in enumerate([(RULE, TURN_ID), ("Hello.", "p2")])
    ]
    path = transcript(machine, start, *lines)
    stop = machine.payload("Stop", SESSION, transcript_path=str(path), last_assistant_message="Hello.")
    machine.run("capture-hook", "--provider", "claude", stdin=stop)
    assert machine.open().list() == []
    path.unlink()
    prompt_list(machine, RULE)
    assert (machine.ask("import")["turns"], machine.open().list()) == (0, [])


def test_a_line_added_above_undated_turns_doubles_and_revives_nothing(machine):
    path, lines = machine.root / "rules.jsonl", [{"text": RULE}]
    machine.ask("import", save(path, jsonl(*lines)))
    assert machine.ask("import", save(path, jsonl({"text": "Hello."}, *lines)))["turns"] == 1
    machine.ask("forget", "--project", machine.cwd, "--yes")
    machine.ask("import", save(path, jsonl({"text": DECISION}, {"text": "Hello."}, *lines)))
    assert statements(machine.open().list()) == [DECISION]
