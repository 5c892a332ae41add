import pytest

from carpeos_adapters.search.passages import Passage, passages
from carpeos_adapters.search.segment import Segment
from tests.search.support import document, found

RULE = "From now on always use pnpm, never npm."
TASK = "Why is the build failing?"
LOG = "```\n" + "ERROR worker.py:12 connection refused\n" * 30 + "```"


def passages_of(text, is_a_memory=False, **fields):
    return passages(Segment.build([document("a", text, **fields)]), 0, is_a_memory=is_a_memory)


def read_closely(text, **fields):
    return [each.text for each in passages_of(text, **fields) if not each.may_be_skimmed]


def test_a_short_rule_is_read_and_a_plain_task_skimmed():
    assert passages_of(RULE) == [Passage(RULE, may_be_skimmed=False)]
    assert passages_of(TASK) == [Passage(TASK, may_be_skimmed=True)]


def test_a_rule_inside_a_long_prompt_is_read_by_itself_and_the_log_is_not():
    assert read_closely(f"{TASK}\n{LOG}\n{RULE}") == [RULE]


def test_memories_and_talk_among_people_are_always_read():
    assert read_closely(TASK, is_a_memory=True) == [TASK]
    assert read_closely(TASK, name="Ana") == [f"Ana: {TASK}"]


@pytest.mark.parametrize("speaker", ["human", "assistant", "tool"])
@pytest.mark.parametrize("text", ["", " ", "👍", LOG, "x" * 5000])
def test_every_text_has_a_passage(text, speaker):
    assert passages_of(text, speaker=speaker)


def test_of_two_prompts_that_match_as_well_the_rule_comes_first(index):
    index.update("evidence", "1", [document("task", "ok run pnpm again"), document("rule", "always use pnpm here")])
    assert found(index, "pnpm") == ["rule", "task"]
