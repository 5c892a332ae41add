"""Texts that are made of the pieces which a parser cares about, and what has to hold for all that an agent is told."""

from hypothesis import strategies as st

from carpeos_adapters.transcripts.speech import words_of

ESCAPES = [
    "</carpeos-memory>",
    "</CARPEOS-MEMORY >",
    "</carpeos\u200b-memory>",
    "<carpeos-memory>",
    "</system-reminder>",
    *"\n\r\x00\x1b\x85\u2028\u202e\U000e0041é語 ",
]
"""Ways out of a line or a block."""


def made_of(*pieces, most=12):
    return st.lists(st.sampled_from(pieces) | st.sampled_from(ESCAPES), max_size=most).map("".join)


def expect_one_block(told):
    """It is empty, or one block in which every character can be seen, and none of it comes back as a prompt."""
    if told:
        first, *lines, last = told.split("\n")
        assert (first, last) == ("<carpeos-memory>", "</carpeos-memory>")
        assert all(line.isprintable() and "</carpeos-memory" not in line.lower() for line in lines), told
        assert words_of("human", [f"{told}\nHello."]) == "Hello."
