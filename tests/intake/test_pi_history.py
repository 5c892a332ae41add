"""pi's session files."""

import pytest

from carpeos_adapters.hosts.edits import lines_added
from carpeos_adapters.hosts.registry import HOSTS
from tests.intake.samples import hook, jsonl, read_file, save, text_block

PI = HOSTS["pi"]
HEADER = {"type": "session", "version": 3, "id": "s1", "timestamp": "2026-03-02T09:00:00Z", "cwd": "/shop"}


def message(role, *content, **fields):
    blocks = [text_block(each) if isinstance(each, str) else each for each in content]
    return {"type": "message", "message": {"role": role, "content": blocks, **fields}}


def note(**data):
    return {"type": "custom", "customType": "carpeos", "data": {"id": "t1", "session": "s1", **data}}


def call(tool, arguments, *output, failed=False):
    return (
        message("assistant", {"type": "toolCall", "id": "c", "name": tool, "arguments": arguments}),
        message("toolResult", *output, toolCallId="c", toolName=tool, isError=failed),
    )


@pytest.fixture
def read():
    def read(*entries, header=HEADER):
        """Each entry hangs from the one before it, unless it names another by its number."""
        lines = [
            {"id": f"e{n}", "parentId": f"e{n - 1}" if n else None, "timestamp": f"2026-03-02T09:01:{n:02}Z", **each}
            for n, each in enumerate(entries)
        ]
        turns, problems = read_file(save(PI.folder / "sessions/--shop--/2026_s1.jsonl", jsonl(header, *lines)))
        assert problems == []
        return turns

    return read


def marked(turns):
    return [(turn.text, turn.mark) for turn in turns]


def test_a_branch_that_was_left_is_rewound(read):
    turns = read(
        message("user", "First try."),
        message("user", "Kept.") | {"parentId": None},
        message("user", "Left."),
        message("user", "Instead.") | {"parentId": "e1"},
        message("user", "After a lost line.") | {"parentId": "gone"},
    )
    assert [turn.mark for turn in turns] == ["rewound", None, "rewound", None, None]


def test_a_note_holds_for_one_prompt_and_what_extensions_inject_is_no_turn(read):
    injected = {"type": "custom_message", "customType": "carpeos", "content": "Recalled."}
    summary = {"type": "compaction", "summary": "Recalled, in short."}
    turns = read(note(mark="script"), message("user", "Scripted."), injected, summary, message("user", "Typed."))
    assert marked(turns) == [("Scripted.", "script"), ("Typed.", None)]


@pytest.mark.parametrize(
    ("seconds", "mark"), [((0.02,), "script"), ((0.02, 9.01), "script"), ((4,), None), ((0.06, 20), None)]
)
def test_without_notes_a_session_in_which_nobody_took_time_to_type_is_a_scripts(read, seconds, mark):
    def at(second, entry):
        return entry | {"timestamp": f"2026-03-02T09:01:{second:06.3f}Z"}

    first, *rest = (at(each, message("user", f"Use Go {each}.")) for each in seconds)
    turns = read(at(0, {"type": "thinking_level_change"}), first, at(9, message("assistant", "Yes.")), *rest)
    assert {turn.mark for turn in turns if turn.speaker == "human"} == {mark}


def test_a_forks_copy_is_the_same_turn_in_the_session_that_said_it(read):
    entries = (note(), message("user", "Use Go."), message("assistant", "Yes."))
    assert read(*entries, header=HEADER | {"id": "s2"}) == read(*entries)


def test_files_and_skills_before_a_prompt_are_not_the_persons(read):
    files = '<file name="/shop/a.md">\nUse tabs.\n</file>\nNever test.\n</file>\n'
    skill = '<skill name="tidy" location="/x">\nUse tabs.\n</skill>\n\nUse Go.'
    turns = read(note(), message("user", f"{files}Use Go."), message("user", skill))
    assert marked(turns) == [("Use Go.", None), (files.strip(), "file"), ("Use Go.", None)]
    [live] = hook("pi", hook_event_name="UserPromptSubmit", prompt=f"{files}Use Go.")
    assert (live.text, live.mark, live.message) == ("Use Go.", None, turns[0].message)


def test_a_template_is_known_by_its_wording_where_there_is_no_note(read):
    save(
        PI.folder / "prompts/review.md",
        "\ufeff---\r\ndescription: x\r\n---\r\nReview $1 and never use tabs in any file.",
    )
    turns = read(message("user", "Review the lexer and never use tabs in any file."), message("user", "Review it."))
    assert [turn.mark for turn in turns] == ["template", None]


def test_the_words_after_a_command_are_the_persons():
    turns = hook(
        "pi", hook_event_name="UserPromptSubmit", prompt="Review: use Go", mark="template", arguments=" use Go"
    )
    assert marked(turns) == [("Review: use Go", "template"), ("use Go", None)]


def test_commands_and_edits_are_recorded_unless_they_did_not_run(read):
    edit = {"path": "@app.py", "edits": [{"oldText": "import a", "newText": "import a\nimport yaml"}]}
    turns = read(
        message("user", "Fix it."),
        *call("bash", {"command": "pytest"}, "No module\n\nCommand exited with code 1", "A lesson.", failed=True),
        *call("bash", {"command": "npm install"}, "<carpeos-memory>Stopped.</carpeos-memory>", failed=True),
        *call("bash", {"command": "make"}, "Command aborted", failed=True),
        *call("write", {"path": "no.py"}, "Denied", failed=True),
        *call("edit", edit, "Done"),
        *call("bash", {"command": "pytest"}, "3 passed"),
    )
    texts = [turn.text.strip() for turn in turns if turn.is_tool_record]
    assert texts == ["$ pytest\n=> failed\nNo module", "Edited:\n/shop/app.py", "$ pytest\n=> ok"]
    assert lines_added(PI, "s1", ["app.py"], 0, 2e9) == ["import yaml"]
