"""Whatever a model answers, from its text to the brief."""

import json

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos import Place
from carpeos.domain.excerpt import ReaderReply
from carpeos_adapters import in_memory
from carpeos_adapters.models.llm.prompt import reply_in
from tests.core.talk import said
from tests.fuzz.texts import expect_one_block, made_of

SHOP = Place(path="/code/shop", branch="spike")
PROMPTS = ["Always use npm in this repo.", "in apps/web page the gallery with swiper"]
NOTE = {"id": "n1", "turn": 2, "quote": PROMPTS[1], "statement": "The gallery is paged with Swiper."}
NOTE |= {"kind": "decision", "sure": True, "draws_on": [1], "replaces": ["m1"], "repeats": [], "branch": None}
NOTE |= {"path": "apps/web", "until": None, "commands": ["npm i glide"], "files": ["apps/web/glide/**"]}
STATE = {"turn": 2, "finished": False, "state": "The gallery is half done."}
ODD = ["m1", "n1", "reversal", "9999-12-31", "0001-01-01", "2026-02-30", "\ud800", "*", "[", "..", "/", "$(", "…"]
TEXTS = made_of(*ODD, "swiper", "The gallery ", most=4)
SCALARS = st.sampled_from([None, True, -1, 0, 1, 2, 10**6, 10**30, 1.5, float("inf"), float("nan"), *ODD]) | TEXTS
VALUES = SCALARS | st.lists(SCALARS, max_size=2) | st.dictionaries(st.sampled_from(["turn", "x"]), SCALARS, max_size=1)


def spoiled(fields):
    return st.dictionaries(st.sampled_from(list(fields)), VALUES, max_size=2).map(lambda changes: fields | changes)


@attrs.frozen
class Says:
    text: str
    name = "fake"

    def __call__(self, _provider):
        return self

    def read(self, _excerpts, _memories):
        return reply_in(self.text)


@given(st.lists(spoiled(NOTE), min_size=1, max_size=2), spoiled(STATE), st.just(2) | VALUES)
def test_no_reply_invents_a_quote_or_leaves_the_block(notes, state, last_turn):
    memory = in_memory(place=SHOP)
    memory.ingest(said(text, day, session_id="s", place=SHOP) for day, text in enumerate(PROMPTS))
    memory.ingest([said("I began with the gallery.", 2, session_id="s", place=SHOP, speaker="assistant")])
    memory.read_sessions(Says(json.dumps({"notes": notes, "last_turn": last_turn, "states": [state]})))
    for record in memory.list(status="all"):
        assert any(record.source.quote in prompt for prompt in PROMPTS) and record.to_json()
    assert memory.verify().problems == () and memory.triggers() is not None
    expect_one_block(memory.brief())
    assert all(line.isprintable() for line in memory.handoff().lines)


@given(st.data())
def test_a_reply_that_is_cut_short_has_read_nothing_and_a_fence_changes_nothing(data):
    whole = json.dumps({"notes": [NOTE], "last_turn": 2})
    remark = data.draw(made_of("```json", "```", "Here it is:", "{", "}", "<think>a</think>", most=4))
    assert reply_in(f"{remark}{whole}\n```") == reply_in(whole) != ReaderReply()
    assert reply_in(remark + whole[: data.draw(st.integers(0, len(whole) - 1))]) == ReaderReply()


@pytest.mark.parametrize("piece", ["[", '{"notes":', "9", "</think>"])
def test_a_reply_that_never_ends_has_read_nothing(piece):
    assert reply_in('{"notes":' + piece * 100_000) == ReaderReply()
