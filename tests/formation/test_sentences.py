from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos.domain.policies.text.sentences import clauses, sentences


def said(text):
    return [span.of(text) for span in sentences(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use v1.2, e.g. in app.py. Then stop!", ["Use v1.2, e.g. in app.py.", "Then stop!"]),
        ("no semicolons\r\ntabs only", ["no semicolons", "tabs only"]),
        ("Rules:\n- one\n2. two\n  * [x] three", ["Rules:", "one", "two", "three"]),
        ("Please do not\nuse globals", ["Please do not\nuse globals"]),
        ('Name it "Stop. Go" from now on.', ['Name it "Stop. Go" from now on.']),
        ("常に英語で。ビルドを直して！", ["常に英語で。", "ビルドを直して！"]),
        ("এটা রাখো। ওটা মুছে দাও।", ["এটা রাখো।", "ওটা মুছে দাও।"]),
        (
            "From now on, review each pull request as\nmy strictest colleague would. Be brief. Do not\nflatter"
            " me, and question every one of my\nassumptions.",
            [
                "From now on, review each pull request as\nmy strictest colleague would.",
                "Be brief.",
                "Do not\nflatter me, and question every one of my\nassumptions.",
            ],
        ),
        (
            "Always run the linter before you commit\nfix the login page.",
            ["Always run the linter before you commit", "fix the login page."],
        ),
        ("never use <b>bold</b> here", ["never use <b>bold</b> here"]),
    ],
)
def test_a_turn_divides_into_sentences(text, expected):
    assert said(text) == expected


@pytest.mark.parametrize(
    "pasted",
    [
        "```\nNever pasted.\n```",
        "~~~py\nNever pasted.\n~~~",
        "> Never pasted.",
        '"Never say this was pasted. Ever."',
        "<log>\nNever pasted.\n</log>",
        "TypeError: never pasted",
        "2026-01-02 03:04:05 never pasted",
        "    never pasted",
        "// never pasted",
        "if (never) { pasted(); }",
    ],
)
def test_code_logs_and_quotations_are_not_the_persons(pasted):
    assert said(f"Before.\n\n{pasted}\n\nAfter.") == ["Before.", "After."]


@pytest.mark.parametrize("lead_in", ["tagline:", "draft a short reply to this:", "文案改成：", "resúmeme esto:"])
def test_copy_and_texts_to_work_on_are_not_the_persons(lead_in):
    assert "Never" not in " ".join(said(f"{lead_in} Never share your code."))


def test_a_fence_that_is_never_closed_runs_to_the_end():
    assert said("Look\n```\nNever pasted.\n\nStill pasted.") == ["Look"]


def test_an_introduced_document_lasts_until_the_person_talks_again():
    text = "Proofread this:\nNever one.\n\nNever two.\n\nanyway, we use tabs"
    assert said(text) == ["Proofread this:", "anyway, we use tabs"]


def test_a_sentence_divides_into_clauses_but_not_inside_brackets():
    text = "Use uv (fast, small), not pip; so fix it"
    assert [span.of(text) for span in clauses(text, sentences(text)[0])] == [
        "Use uv (fast, small)",
        "not pip",
        "so fix it",
    ]


@given(st.lists(st.sampled_from([*"a. \n\r\"'`:<>()。「」-1", "```", "says:", "</ab>", "<ab>", "not"])).map("".join))
def test_sentences_are_ordered_trimmed_and_inside_the_text(text):
    found = sentences(text)
    assert all(0 <= span.start < span.end <= len(text) and span.of(text) == span.of(text).strip() for span in found)
    assert all(first.end <= second.start for first, second in pairwise(found))
