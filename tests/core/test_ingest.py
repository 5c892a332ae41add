from datetime import datetime

import pytest

from carpeos import IdempotencyConflict, InvalidInput, Principal, Turn
from carpeos.domain.evidence import MAX_TURN_CHARACTERS
from carpeos_adapters import in_memory
from tests.core.talk import day, said

RULE = "Never commit generated files."


def test_the_same_turn_from_a_hook_and_a_transcript_is_one_memory(memory):
    memory.ingest([said(RULE, turn_id="p1")])
    (first,) = memory.list()
    intake = memory.ingest([said(f"{RULE}\r\n", turn_id="p1", origin_id="line-1", said_at=day(1.001))])
    assert (intake.turns, intake.duplicates) == (0, 1)
    assert memory.list() == [first]


def test_a_forked_session_adds_no_turn(memory):
    memory.ingest([said(RULE, origin_id="line-1")])
    assert memory.ingest([said(RULE, origin_id="line-1", session_id="fork")]).turns == 0
    assert memory.list()[0].confirmed_at == ()


def test_turns_without_times_keep_their_order_and_import_once(memory):
    turns = [Turn(text=f"Look at ticket {number}.", session_id="s") for number in range(5)]
    assert memory.ingest(turns).turns == 5
    events = memory.statistics().events
    assert memory.ingest(turns).turns == 0
    assert memory.statistics().events == events
    middle = memory.search("ticket 2", include_evidence=True)[0]
    assert [each.statement for each in memory.conversation(middle.id)] == [turn.text for turn in turns]


def test_a_turn_past_the_limit_is_cut_and_counted(memory):
    assert memory.ingest([said("word " * MAX_TURN_CHARACTERS)]).cut == 1
    assert memory.statistics().cut_turns == 1


def test_a_secret_across_the_cut_is_still_masked(memory):
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + "MIIEowIBAAKCAQEA" * 40 + "\n-----END RSA PRIVATE KEY-----"
    turn = memory.capture("x " * (MAX_TURN_CHARACTERS // 2 - 100) + key)
    assert "MIIEow" not in turn.statement


@pytest.mark.parametrize(
    ("broken", "kept"), [("caf\udce9", "caf�"), ("half \ud83c pair", "half � pair"), ("\ud83c\udf89 ok", "🎉 ok")]
)
def test_broken_unicode_loses_no_other_text(memory, broken, kept):
    assert memory.get(memory.capture(broken).id).statement == kept


def test_what_comes_through_mcp_is_never_the_persons():
    memory = in_memory(principal=Principal("agent"))
    assert memory.capture(RULE, speaker="human").source.speaker == "assistant"
    memory.ingest([said(RULE)])
    assert memory.list(status="all") == []


def test_an_idempotency_key_replays_or_conflicts(memory):
    first = memory.capture_once(Turn(text="A note.", turn_id="a"), "key")
    again = memory.capture_once(Turn(text="A note.", turn_id="a"), "key")
    assert (first.replay, again.replay, again.event_id) == (False, True, first.event_id)
    with pytest.raises(IdempotencyConflict):
        memory.capture_once(Turn(text="Another note.", turn_id="b"), "key")


@pytest.mark.parametrize(
    "call",
    [{"text": " "}, {"text": "x", "speaker": "robot"}, {"text": "x", "said_at": datetime.fromisoformat("2026-03-01")}],
)
def test_a_bad_turn_is_refused(memory, call):
    with pytest.raises(InvalidInput):
        memory.capture(**call)


def test_a_forks_copy_of_an_erased_turn_stays_out(memory):
    prompt_id = "cb51128c-3f25-4932-927f-4dc20c808d95"
    memory.ingest([said(RULE, turn_id=prompt_id)])
    memory.erase(memory.plan_erasure(memory.list()[0].id))
    assert memory.ingest([said(RULE, turn_id=prompt_id, origin_id="line-1", session_id="fork")]).erased == 1
