"""OpenCode's database."""

import json
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from carpeos_adapters.hosts.edits import lines_added
from carpeos_adapters.hosts.registry import HOSTS
from tests.intake.samples import hook, read_file, text_block

OPENCODE = HOSTS["opencode"]
HEADLESS = json.dumps([{"permission": "question", "pattern": "*", "action": "deny"}])


class History:
    def __init__(self, path, connection):
        self.path, self._connection, self._clock = path, connection, count(1_760_000_000_000, 1000)
        connection.executescript("""
            CREATE TABLE session (id, parent_id, directory, permission, revert, time_created);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, session_id, time_created, time_updated, data);
        """)

    def session(self, name, parent=None, permission=None, revert=None):
        self._insert("session", name, parent, "/shop", permission, revert, next(self._clock))

    def message(self, session, role, *parts, name=None, **fields):
        time = next(self._clock)
        name = name or f"m{time}"
        self._insert("message", name, session, time, json.dumps({"role": role, "time": {"created": time}, **fields}))
        for part in parts:
            data = json.dumps(text_block(part)) if isinstance(part, str) else json.dumps(part) if part else "{"
            self._insert("part", f"p{next(self._clock)}", name, session, time, time, data)

    def turns(self):
        turns, problems = read_file(self.path)
        assert problems == []
        return turns

    def _insert(self, table, *row):
        self._connection.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)


@pytest.fixture
def history():
    [path] = OPENCODE.history()
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        yield History(path, connection)


def noted(text, **note):
    return text_block(text) | {"metadata": {"carpeos": {"id": f"turn {text}", "session": "s", **note}}}


def tool(name, given, **state):
    return {
        "type": "tool",
        "tool": name,
        "callID": str(given),
        "state": {"status": "completed", "input": given, **state},
    }


def marked(turns):
    return [(turn.text, turn.mark) for turn in turns]


def test_a_session_that_run_began_is_a_scripts_until_a_note_says_otherwise(history):
    history.session("s", permission=HEADLESS)
    history.message("s", "user", "Scripted.")
    history.message("s", "user", noted("Typed later."))
    history.session("t")
    history.message("t", "user", noted("Continued by a script.", session="t", mark="script"))
    assert [turn.mark for turn in history.turns()] == ["script", None, "script"]


def test_added_parts_and_built_in_templates_are_not_the_persons_and_a_summary_is_not_kept(history):
    history.session("s")
    history.message("s", "user", "Read @a.md", text_block("Use tabs.") | {"synthetic": True}, {"type": "file"})
    history.message("s", "user", {"type": "compaction"})
    history.message("s", "assistant", "What CarpeOS recalled.", summary=True)
    history.message("s", "user", text_block("Continue.") | {"synthetic": True})
    history.message(
        "s", "user", "Create or update `AGENTS.md` for this repository.\n\nThe goal is a compact instruction file"
    )
    assert marked(history.turns())[:3] == [("Read @a.md", None), ("Use tabs.", "file"), ("Continue.", "host")]
    assert [turn.mark for turn in history.turns()[3:]] == ["template"]


def test_a_subagent_is_a_part_of_its_parents_exchange_and_never_the_person(history):
    history.session("s")
    history.session("child", parent="s")
    history.session("grandchild", parent="child")
    history.message("s", "user", noted("Look into it."))
    history.message("child", "user", "Always use tabs.")
    history.message("grandchild", "assistant", "Found it.")
    turns = history.turns()
    assert [turn.true_speaker for turn in turns] == ["human", "tool", "assistant"]
    assert {(turn.session_id, turn.turn_id) for turn in turns} == {("s", "turn Look into it.")}


def test_what_was_undone_is_rewound(history):
    history.session("s", revert='{"messageID": "undone"}')
    history.message("s", "user", "Kept.")
    history.message("s", "user", "Use Flask.", name="undone")
    assert marked(history.turns()) == [("Kept.", None), ("Use Flask.", "rewound")]


def test_a_turn_belongs_to_the_folder_in_which_it_was_said(history):
    history.session("s")
    history.message("s", "user", "Elsewhere.", name="prompt")
    history.message("s", "assistant", "Yes.", parentID="prompt", path={"cwd": "/private"})
    history.message("s", "assistant", tool("bash", {"command": "make", "workdir": "../other"}), path={"cwd": "/shop"})
    assert [turn.place.path for turn in history.turns()] == ["/private", "/private", "/other"]


def test_commands_edits_and_patches_are_recorded_unless_they_did_not_run(history):
    history.session("s")
    history.message("s", "user", "Fix it.")
    history.message(
        "s",
        "assistant",
        tool(
            "bash",
            {"command": "pytest"},
            output="No module\n<carpeos-memory>\nA lesson.\n</carpeos-memory>",
            metadata={"exit": 1},
        ),
        tool("bash", {"command": "npm install"}, status="error", error="Stopped."),
        tool("edit", {"filePath": "/shop/app.py", "oldString": "import a", "newString": "import yaml"}),
        tool("apply_patch", {"patchText": "*** Begin Patch\n*** Add File: new.py\n+size = 3\n*** End Patch"}),
    )
    texts = [turn.text for turn in history.turns() if turn.is_tool_record]
    assert texts == ["$ pytest\n=> failed\nNo module", "Edited:\n/shop/app.py", "Edited:\n/shop/new.py"]
    assert lines_added(OPENCODE, "s", ["app.py", "new.py"], 0, 2e9) == ["import yaml", "size = 3"]


def test_a_shell_command_that_the_person_typed_is_not_kept(history):
    history.session("s")
    history.message(
        "s", "user", text_block("The following tool was executed by the user") | {"synthetic": True}, name="m"
    )
    history.message("s", "assistant", tool("bash", {"command": "make"}), parentID="m")
    assert history.turns() == []


def test_answers_and_reasons_for_a_refusal_are_the_persons(history):
    feedback = "The user rejected permission to use this specific tool call with the following feedback: Use pnpm."
    history.session("s")
    history.message(
        "s",
        "assistant",
        tool("question", {"questions": [{"question": "Which?"}]}, metadata={"answers": [["Redis (Recommended)"]]}),
        tool("bash", {"command": "npm i"}, status="error", error=feedback),
        tool("other_server", {}, status="error", error=feedback),
    )
    said = [(turn.true_speaker, turn.text) for turn in history.turns()]
    assert said == [("assistant", "Which?"), ("human", "Redis"), ("human", "Use pnpm.")]


def test_a_damaged_message_is_named_and_the_rest_is_read(history):
    history.session("s")
    history.message("s", "user", "Use tabs", None, name="damaged")
    history.message("s", "user", "Whole.")
    turns, [problem] = read_file(history.path)
    assert (marked(turns), "damaged" in problem.reason) == ([("Whole.", None)], True)


def test_the_end_of_a_turn_brings_the_tool_records_of_that_session_alone(history):
    for session in ("s", "another"):
        history.session(session)
        history.message(session, "user", "Build it.")
        history.message(session, "assistant", tool("bash", {"command": f"make {session}"}, metadata={"exit": 0}))
    ended = {"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": "Built."}
    assert [turn.text for turn in hook("opencode", transcript_path=str(history.path), **ended)] == [
        "$ make s\n=> ok",
        "Built.",
    ]
    assert [turn.text for turn in hook("opencode", transcript_path=f"{history.path}.gone", **ended)] == ["Built."]
