"""The pieces of a document that get a vector, and which of them are worth running a model on."""

from collections.abc import Iterator
from typing import NamedTuple

from carpeos_adapters.search.segment import SPEAKERS, Segment
from carpeos_adapters.search.wording import rule_likeness

_CHARACTERS = 600
# The rest of a text is still found by its words.
_MOST = {"human": 6, "assistant": 2, "tool": 1}
_TOOL_RECORD_CHARACTERS = 100
_BREAKS = ("\n", ". ", "。", " ")
# In a prompt longer than this, a decision is one sentence of several, and a vector of the whole says little of it.
_SHORT_PROMPT = 200
_SENTENCE_CHARACTERS = 300


class Passage(NamedTuple):
    text: str
    may_be_skimmed: bool


def passages(segment: Segment, row: int, *, is_a_memory: bool) -> list[Passage]:
    """At least one. Running a model is costly, so it goes where decisions are: memories, and what people say."""
    text, name = segment.read(row, "text").strip(), segment.read(row, "name")
    speaker = SPEAKERS[segment.facts["speaker"][row]]
    is_a_tool_record = speaker == "tool" and not segment.facts["in_session"][row]
    pieces = list(_cut(text, _TOOL_RECORD_CHARACTERS if is_a_tool_record else _CHARACTERS, _MOST[speaker]))
    if segment.is_a_prompt(row) and not is_a_memory:
        return _of_a_prompt(text, pieces)
    return [Passage(f"{name}: {piece}" if name else piece, may_be_skimmed=speaker != "human") for piece in pieces]


def _of_a_prompt(text: str, pieces: list[str]) -> list[Passage]:
    """The model reads what may state a rule, and not the plain tasks, pastes and logs."""
    likeness = rule_likeness(text[: len(pieces) * _CHARACTERS])
    rules = sorted(filter(likeness.get, likeness), key=likeness.__getitem__, reverse=True)[: len(pieces)]
    if len(text) <= _SHORT_PROMPT:
        return [Passage(text, may_be_skimmed=not rules)]
    return [
        *(Passage(piece, may_be_skimmed=True) for piece in pieces),
        *(Passage(rule[:_SENTENCE_CHARACTERS], may_be_skimmed=False) for rule in rules),
    ]


def _cut(text: str, characters: int, most: int) -> Iterator[str]:
    """Each piece ends at the best break in its second half."""
    for _ in range(most):
        end = characters
        if len(text) > end:
            breaks = (text.rfind(mark, end // 2, end) for mark in _BREAKS)
            end = next((position + 1 for position in breaks if position >= 0), end)
        yield text[:end]
        text = text[end:].lstrip()
        if not text:
            return
