"""What the library tells agents, and chats as programs have them."""

import pytest

from carpeos import InvalidInput
from tests.support import statements

RULE = "Never deploy on Fridays."


def test_a_chat_can_be_given_again_as_it_grows(memory):
    chat = [
        {"role": "system", "content": "Always answer in French."},
        {"role": "user", "content": [{"type": "text", "text": RULE}, {"type": "image_url", "image_url": {}}]},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "user", "content": [{"type": "tool_result", "content": "Never use tabs."}]},
    ]
    assert memory.capture_messages(chat, session_id="s1").turns == 2
    chat.append({"role": "assistant", "content": "Always use Yarn."})
    assert memory.capture_messages(chat, session_id="s1").turns == 1
    assert [(each.statement, each.confirmed_at) for each in memory.list()] == [(RULE, ())]


@pytest.mark.parametrize("message", [{"content": "Hi."}, {"role": "user", "content": 7}, "Hi."])
def test_a_bad_message_is_named_and_nothing_is_stored(memory, message):
    with pytest.raises(InvalidInput, match="essage 2"):
        memory.capture_messages([{"role": "user", "content": RULE}, message])
    assert memory.statistics().turns == 0


def test_an_accepted_memory_is_one_line_in_its_latest_wording(memory):
    rule = memory.remember(RULE)
    memory.decide_claim(rule.id)
    memory.reword(rule.id, "Never deploy after noon on Fridays.")
    assert statements(memory.in_force()) == ["Never deploy after noon on Fridays."]
    assert memory.brief().count("Fridays") == 1
    assert RULE not in statements(memory.context_pack("deploy").records)


def test_the_brief_keeps_to_its_length(memory):
    for number in range(40):
        memory.remember(f"Never touch module {number}.")
    assert "more left out" in memory.brief(max_characters=600)
    assert len(memory.brief(max_characters=600)) <= 600
