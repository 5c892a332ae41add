"""Tool records and error messages, from a command's output to what the next session is told."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos.app.context.brief import Item
from carpeos.app.context.lesson_reminder import best_for, lesson_reminder
from carpeos.domain.policies.error_messages import Message, likeness, messages_in
from carpeos.domain.policies.failures import MOST_CHARACTERS, reads_as_failure, telling_lines
from carpeos.domain.policies.tool_use import condensed
from carpeos.domain.tool_record import Command, Edit, Plan, Step, parse
from carpeos_adapters import in_memory
from tests.core.test_handoff import ASKED, SHOP, Says, session
from tests.fuzz.texts import expect_one_block, made_of

ERROR = "sqlite3.OperationalError: database is locked"
OUTPUTS = made_of(
    *("error: ", "FAIL ", "E   ", "a.py:1:2: ", "[web] ", "npm ERR! ", "\x1b[31m", "\x1b]", "E0502", " (errcheck)"),
    *("not found", "expected ", "the pool has run dry", "\n=> ok\n", "\nThe assistant said: "),
    *"'\"`:/.1",
)
COMMANDS = made_of(
    "pytest", "cd a && ", " | tail", "<<EOF", "EOF", "\n=> failed", "sudo ", "A=1 ", *"'\"`;$()\\", most=6
)
FOLDERS = st.lists(st.sampled_from(["../", "shop/", "..\\", "/", "./"]), max_size=4).map("".join)
PATHS = st.builds("/code/shop/{}a{}.py".format, FOLDERS, made_of("b", most=3))
STEPS = st.builds(
    Step, made_of("Write it", "[x] ", "#1 ", most=4), st.sampled_from(["open", "done"]), made_of("1", most=2)
)
RECORDS = st.one_of(
    st.builds(Command, COMMANDS, st.booleans(), OUTPUTS),
    st.builds(Edit, st.tuples(PATHS, PATHS)),
    st.builds(Plan, st.tuples(STEPS, STEPS), st.booleans()),
)


@given(RECORDS)
def test_a_stored_record_is_of_the_kind_that_was_given_and_names_no_file_outside_the_project(record):
    if text := condensed(record.text, SHOP):
        assert type(stored := parse(text)) is type(record)
        assert not any(path.startswith(("/", "../")) for path in getattr(stored, "paths", ()))


@given(st.lists(RECORDS, max_size=3), COMMANDS, OUTPUTS)
def test_no_tool_use_leaves_the_block_of_a_handoff_or_a_lesson(records, command, output):
    memory = in_memory(place=SHOP)
    failure, fix = Command(f"make {command}", True, f"{ERROR} {output}"), Edit(("/code/shop/a.py",))
    session(
        memory, ASKED, failure, *records, fix, Command(failure.command), Says(f"The cause is {output}. Next: docs.")
    )
    expect_one_block(memory.brief())
    for lesson in memory.list(kind="lesson"):
        expect_one_block(
            told := lesson_reminder(Item(lesson.id, "lesson", 0, lesson.statement, "", None), [output]).text
        )
        assert all(line.startswith("> ") for line in told.split("\n")[2:-2])


@given(OUTPUTS, OUTPUTS)
def test_an_error_is_like_itself_and_likeness_has_no_direction(output, other):
    these, those = messages_in(output), messages_in(other)
    assert all(each.likeness(Message(each.line)) > 0 for each in these)
    assert all(one.likeness(another) == another.likeness(one) for one in these for another in those)
    assert 0 <= likeness(these, those) <= 2


@pytest.mark.parametrize(
    "piece", ["a", "a::", "[a] ", "\x1b[", "'", "a: " * 99 + "\n", "12:11" * 59 + "\n"], ids=range(7)
)
def test_an_error_is_found_after_a_very_long_output(piece):
    output = f"{piece * (100_000 // len(piece))}\n{ERROR}"
    assert reads_as_failure("pytest", output) and best_for(output, [["No module named 'yaml'"], [ERROR]]) == 1
    assert len(telling_lines(output)) <= MOST_CHARACTERS
