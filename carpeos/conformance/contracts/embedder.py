"""The contract of `Embedder`."""

import math
from collections.abc import Callable
from pathlib import Path

from hypothesis import strategies as st

from carpeos.conformance.properties import expect, expect_equal, requirement
from carpeos.ports import Embedder

Make = Callable[[], Embedder]

# Room for quantised models.
_TOLERANCE = 0.05
_TEXTS = ["決済には PostgreSQL を使う。", "long " * 3000, "Use pnpm."]
_texts = st.lists(st.sampled_from(_TEXTS) | st.text(min_size=1, max_size=30), min_size=1, max_size=4)


@requirement("EMBED-1", (_TEXTS, True), texts=_texts, as_query=st.booleans())
def each_text_gets_a_vector_of_unit_length(make: Make, _: Path, texts: list[str], as_query: bool) -> None:
    embedder = make()
    vectors, width = embedder.embed(texts, as_query=as_query), len(embedder.embed(["word"])[0])
    expect_equal([len(vector) for vector in vectors], [width] * len(texts), "The widths of the vectors")
    expect(all(abs(math.hypot(*vector) - 1) < _TOLERANCE for vector in vectors), "every vector has length 1")


@requirement("EMBED-2", (_TEXTS,), texts=_texts)
def a_vector_depends_on_its_text_and_the_name_alone(make: Make, _: Path, texts: list[str]) -> None:
    one, other = make(), make()
    expect_equal(other.name, one.name, "The name of a second instance")
    for text, vector in zip(texts, one.embed(texts), strict=True):
        expect(math.dist(vector, other.embed([text])[0]) < _TOLERANCE, "a text has one vector, alone or in a batch")
