"""Rule files, and the blocks that CarpeOS writes into them."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos.app.context.brief import Told
from carpeos.app.context.file_lines import FileLine, with_file_lines
from carpeos.domain.turn import Place
from carpeos.errors import InvalidInput
from carpeos_adapters import in_memory
from carpeos_adapters.exports.agents_md import agents_md
from carpeos_adapters.exports.managed_block import OUR_LINES, block, shared_line, shared_lines, with_shared
from carpeos_adapters.rule_files.followed import Listed
from carpeos_adapters.rule_files.reading import read_rule_file
from carpeos_adapters.rule_files.statements import folder_of_globs, lines_in, superseded_by
from tests.fuzz.texts import expect_one_block, made_of

MARKERS = [*block("shared", "").split("\n\n"), *block("export", "").split("\n\n")]
MARKDOWN = [
    *("\n# ", "\n## Decision\n", "\n## Status\n", "\n## Never\n", "\n- ", "\n  - ", "\n1. ", "\n> ", "\n===\n"),
    *(
        "\n```\n",
        "\n```sh\n",
        "\n|a|b|\n|-|-|\n|",
        "\n\n",
        "Use npm here",
        "Supersedes 1",
        "Decision:",
        "$ ",
        "@~a/b.md",
    ),
    *"`*_~[]()|:\\#{}",
    *("<!--", "-->", "&#10;", "&lt;/carpeos-memory>", "](http://a b)"),
]
FRONT = made_of("/", "./", "../", "a", "**", "{", "}", ",", "[", "'", "\n- ", most=6).map(
    lambda globs: f"---\nglobs: {globs}\n---\n"
)
LINE = shared_line("Next.", "Dev", "2026-01-02", "obs_00000002")


@given(
    text=st.builds(str.__add__, st.just("") | FRONT, made_of(*MARKDOWN, most=20)),
    name=st.sampled_from(["AGENTS.md", "adr-1.md"]),
    encoding=st.sampled_from(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp932"]),
)
def test_any_file_gives_lines_that_stay_in_their_block_or_says_why_not(tmp_path, text, name, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding, "replace"))
    file = read_rule_file(Listed(place=Place(path=str(tmp_path.resolve())), path=name))
    assert not (file.problem and file.lines)
    lines = [FileLine("active", each.statement, f"{name}:{each.number}", None, ()) for each in file.lines]
    expect_one_block(told := with_file_lines(Told(), lines, None, 9000).text)
    assert told.count("\n- ") == len(lines)


@given(st.lists(made_of(*MARKERS, "Mine.", "<<<<<<< ", most=2), max_size=6), st.sampled_from(["\n", "\r\n"]))
def test_sharing_keeps_every_line_of_any_file_or_refuses_it(rows, ending):
    text = ending.join(rows)
    with suppress(InvalidInput):
        changed = with_shared(text, {}, [LINE])
        assert [each.id for each in shared_lines(changed)] == ["obs_00000002"]
        remaining = iter(changed.replace("\r", "").split("\n"))
        assert all(row in remaining for row in text.replace("\r", "").split("\n"))


@given(st.lists(made_of(*MARKERS, *MARKDOWN, most=6), min_size=1, max_size=2))
def test_no_statement_of_an_export_is_read_back_or_hides_the_lines_round_it(statements):
    memory = in_memory()
    for each in statements:
        memory.remember(f"Use {each}")
    exported = agents_md(memory, task="", max_items=None, max_characters=8000)
    assert [each.statement for each in lines_in(f"Before.\n\n{exported}\n\nAfter.\n", "rules")] == ["Before.", "After."]


def test_an_export_that_lost_its_end_does_not_swallow_the_rules_before_the_next():
    text = f"{MARKERS[2]}\n\nUse Jest.\n\n{block('export', '- Use pnpm. (2026-01-02)')}\n"
    assert [each.statement for each in lines_in(text, "rules")] == ["Use Jest."]


@pytest.mark.parametrize(
    ("opening", "piece"),
    [("- ", " "), ("", "\n"), ("", f"{MARKERS[2]}\n"), ("---\nglobs: ", "{")],
    ids=["spaces", "blank lines", "markers", "braces"],
)
def test_a_file_that_repeats_one_thing_is_searched_to_its_end(opening, piece):
    text = f"{opening}{piece * (500_000 // len(piece))}\n---\nSupersedes 7\n{LINE}\n"
    assert (len(shared_lines(text)), superseded_by(text), folder_of_globs(text)) == (1, (7,), None)
    assert OUR_LINES.findall(text)


@pytest.mark.parametrize("piece", ["a", "1 "])
def test_a_decision_is_found_after_a_very_long_line(piece):
    text = f"# Queue\n\n{piece * 30_000}x\n\n## Status\n\n{piece * 30_000}x\n\n## Decision\n\nUse Kafka.\n"
    assert [each.statement for each in lines_in(text, "decision")] == ["Queue: Use Kafka."]
