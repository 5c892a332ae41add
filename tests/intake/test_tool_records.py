"""What is kept of an agent's tool calls, and what is not."""

import json
from datetime import timedelta

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos import Place, Principal, Turn
from carpeos.domain.policies import tool_use
from carpeos.domain.policies.failures import MOST_CHARACTERS, reads_as_failure
from carpeos.domain.tool_record import Command, Edit, Plan, Step, parse
from carpeos.domain.turn import TOOL_RECORD
from carpeos_adapters import in_memory
from tests.intake.samples import NOW, TURN_ID, claude_line, codex_header, codex_item, codex_line, hook, jsonl, save

SHOP = Place(path="/code/shop")
FAILURE = "FAILED tests/test_refunds.py::test_rounding"


def call(minute, tool, given, output="", is_error=False):
    an_id = f"toolu_{minute}"
    result = {"type": "tool_result", "tool_use_id": an_id, "content": output, "is_error": is_error}
    use = {"type": "tool_use", "id": an_id, "name": tool, "input": given}
    return jsonl(claude_line([use], "assistant", minute), claude_line([result], minute=minute))


def bash(minute, command, output="", code=0):
    return call(minute, "Bash", {"command": command}, f"Exit code {code}\n{output}" if code else output, bool(code))


def function(name, an_id, output, **arguments):
    return jsonl(
        codex_line("response_item", type="function_call", name=name, call_id=an_id, arguments=json.dumps(arguments)),
        codex_line("response_item", type="function_call_output", call_id=an_id, output=output),
    )


def exited(code, output=""):
    return f"Wall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n{output}"


def records_in(memory):
    turns = [*memory.list(kind="evidence", all_projects=True)]
    return [parse(each.statement) for each in reversed(turns) if each.source.name == TOOL_RECORD]


@pytest.fixture
def memory():
    return in_memory(place=SHOP)


@pytest.fixture
def kept(memory, turns_in):
    def ingest(*lines, opening=None):
        memory.ingest(turns_in((opening or jsonl(claude_line("Add refunds."))) + "".join(lines)))
        return records_in(memory)

    return ingest


@given(command=st.text(min_size=1).filter(str.strip), output=st.text().map(str.strip))
def test_no_command_or_output_can_change_how_a_record_reads(command, output):
    record = Command(f"{command}\n=> ok", True, output)
    assert parse(record.text) == record


def test_claude_codes_commands_edits_and_tasks_are_kept(kept):
    assert kept(
        call(1, "Edit", {"file_path": "/code/shop/src/refunds.py", "new_string": "the content"}),
        bash(2, "pytest", FAILURE, code=1),
        bash(3, "pytest 2>&1 | tail -5", FAILURE),
        bash(4, "pytest", "a long output"),
        call(5, "TaskCreate", {"subject": "Write the webhook"}, "Task #2 created successfully"),
        call(6, "TaskUpdate", {"taskId": "2", "status": "completed"}),
    ) == [
        Edit(("src/refunds.py",)),
        Command("pytest", True, FAILURE),
        Command("pytest 2>&1 | tail -5", True, FAILURE),
        Command("pytest"),
        Plan((Step("Write the webhook", "open", "2"),), is_whole=False),
        Plan((Step("", "done", "2"),), is_whole=False),
    ]


def test_looks_refusals_and_files_elsewhere_leave_no_record(kept):
    assert not kept(
        call(1, "Read", {"file_path": "/code/shop/a.py"}, "error: in a file"),
        bash(2, "cd src && grep -rn 'a|b' . 2>/dev/null | head", "error: in a file", code=1),
        bash(3, "git status --short; git diff | tail", "+error: in a file"),
        call(4, "Bash", {"command": "rm -r build"}, "The user doesn't want to proceed with this tool use.", True),
        call(5, "Edit", {"file_path": "/code/shop/a.py"}, "<tool_use_error>No match</tool_use_error>", True),
        call(6, "Write", {"file_path": "/code/shop/../client/a.py"}),
        call(7, "mcp__carpeos__memory_search", {"query": "tabs"}, "error: recalled"),
    )


def test_codexs_calls_are_kept_once_in_each_of_their_forms(kept):
    ran = {"type": "CommandExecution", "command": ["/bin/bash", "-lc", "make"], "aggregated_output": "no rule"}
    patch = "*** Begin Patch\n*** Update File: src/a.py\n+the content\n*** End Patch"
    records = kept(
        jsonl(codex_line("event_msg", type="item_completed", item=ran | {"id": "c1", "exit_code": 2})),
        function("exec_command", "c1", exited(2, "no rule"), cmd="make"),
        function("shell", "c2", json.dumps({"output": "", "metadata": {"exit_code": 0}}), command=["npm", "ci"]),
        function("exec_command", "c3", "Process running with session ID 7\nOutput:\n", cmd="pytest"),
        function("write_stdin", "c4", exited(1, FAILURE), session_id=7),
        jsonl(codex_line("response_item", type="custom_tool_call", name="apply_patch", call_id="c5", input=patch)),
        jsonl(codex_line("response_item", type="custom_tool_call_output", call_id="c5", output="Success.")),
        function("update_plan", "c6", "Plan updated", plan=[{"step": "Fix rounding", "status": "in_progress"}]),
        opening=jsonl(codex_header(), codex_item("UserMessage", "Add refunds.")),
    )
    assert sorted(records, key=str) == [
        Command("make", True, "no rule"),
        Command("npm ci"),
        Command("pytest", True, FAILURE),
        Edit(("src/a.py",)),
        Plan((Step("Fix rounding", "begun"),)),
    ]


def test_a_record_is_masked_before_it_is_cut_and_holds_no_file(kept):
    key = "\n".join(["-----BEGIN RSA PRIVATE KEY-----", *(f"MIIEow{n}IBAAKCAQEA" * 3 for n in range(40))])
    noise = "\n".join(f"compiling module {number}" for number in range(9000))
    long, written = kept(
        bash(1, f"deploy {'x' * 476} --password Madeup77heron", f"\x1b[31merror: refused\x1b[0m\n{noise}\n{key}", 1),
        bash(2, "cat > notes.txt <<'EOF'\nthe content\nEOF\nmake"),
    )
    assert "Made" not in long.text
    assert "MIIE" not in long.text
    assert long.output.startswith("error: refused\n")
    assert len(long.output) <= MOST_CHARACTERS
    assert written.command == "cat > notes.txt <<'EOF'\n…\nEOF\nmake"


@pytest.mark.parametrize(
    ("output", "fails"),
    [
        ("--- FAIL: TestRefund (0.01s)", True),
        ("src/a.ts(3,5): error TS2322: wrong type", True),
        ("ModuleNotFoundError: No module named 'yaml'", True),
        ("== 2 failed, 9 passed in 1s ==", True),
        ("12 passed, 0 failed", False),
        ("test_error_page PASSED", False),
        ("a.c:3:1: warning: unused variable", False),
    ],
)
def test_a_failure_is_told_from_its_output(output, fails):
    assert reads_as_failure("make 2>&1 | tail", output) is fails


def test_records_move_no_turn(turns_in):
    first, last = jsonl(claude_line("Add refunds.")), jsonl(claude_line("Done.", "assistant", 1))
    spoken = [turn for turn in turns_in(first + bash(2, "make") + last) if not turn.is_tool_record]
    assert spoken == turns_in(first + last)


def test_a_release_that_keeps_other_lines_neither_repeats_nor_revives_a_record(kept, memory, monkeypatch):
    lines = bash(1, "make", "no rule", 2), jsonl(claude_line("Go on.", minute=2)), bash(3, "pytest", FAILURE, 1)
    kept(*lines)
    [failure] = [each for each in memory.list(kind="evidence") if FAILURE in each.statement]
    memory.erase(memory.plan_erasure(failure.id))
    monkeypatch.setattr(tool_use, "telling_lines", lambda _: "other lines")
    assert kept(*lines) == [Command("make", True, "no rule")]


def test_the_work_on_an_erased_prompt_stays_out(kept, memory):
    kept()
    memory.erase(memory.plan_erasure(matching="Add refunds"))
    assert not kept(bash(1, "make"))


def test_the_end_of_a_turn_brings_its_work_and_what_was_said_meanwhile(tmp_path):
    says = [jsonl(claude_line(text, "assistant", minute)) for minute, text in ((1, "Trying make."), (3, "Done."))]
    path = save(tmp_path / "s1.jsonl", jsonl(claude_line("Go.", promptId=TURN_ID)) + bash(2, "make").join(says))
    turns = hook(hook_event_name="Stop", session_id="s1", transcript_path=str(path), last_assistant_message="Done.")
    assert [turn.text for turn in turns] == ["Trying make.", "$ make\n=> ok", "Done."]


def test_stored_work_is_not_masked_again(kept, monkeypatch):
    kept(bash(1, "make"))
    monkeypatch.delattr(tool_use, "admit")
    assert kept(bash(1, "make")) == [Command("make")]


def test_a_failed_command_and_a_path_find_their_session(kept, memory):
    kept(call(1, "Edit", {"file_path": "/code/shop/src/ledger.py"}), bash(2, "pytest", FAILURE, code=1))
    for query in ("src/ledger.py", "test_rounding"):
        found = memory.search(query, include_evidence=True)[0]
        assert (found.source.session_id, found.source.speaker) == ("s1", "tool")


def test_only_a_transcript_makes_a_record(memory):
    imitation = Turn(text="$ make\n=> ok", speaker="tool", name=TOOL_RECORD, said_at=NOW - timedelta(days=1))
    memory.capture_once(imitation)
    memory.ingest([attrs.evolve(imitation, speaker="human", mark="paste", session_id="other")])
    assert not records_in(memory)
    agents = in_memory(place=SHOP, principal=Principal("agent", "mcp"))
    agents.ingest([imitation])
    assert not records_in(agents)
