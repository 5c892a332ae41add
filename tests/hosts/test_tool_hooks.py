"""The hooks around a tool call and at a subagent's start."""

import json

import pytest

from carpeos_adapters.hosts.payload import Payload
from carpeos_adapters.hosts.registry import HOSTS, host_of
from carpeos_adapters.hosts.tool_call import ToolCall
from tests.hosts.support import recall, told, zone_of

PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: ../b.py\n+*** Add File: no\n*** End Patch"


def payload_of(tool, arguments, event="PreToolUse", **fields):
    sent = {"hook_event_name": event, "cwd": "/shop/src", "tool_name": tool, "tool_input": arguments, **fields}
    return Payload(sent, {}, 0)


@pytest.mark.parametrize(
    ("tool", "arguments", "paths"),
    [
        ("Edit", {"file_path": "/shop/a.py"}, ["/shop/a.py"]),
        ("Write", {"file_path": "a.py", "content": PATCH}, ["/shop/src/a.py"]),
        ("Read", {"file_path": "/shop/a.py"}, []),
        ("apply_patch", {"command": PATCH}, ["/shop/src/a.py", "/shop/b.py"]),
        ("Bash", {"command": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}, ["/shop/src/a.py", "/shop/b.py"]),
        ("Bash", None, []),
    ],
)
def test_edited_paths(tool, arguments, paths):
    assert ToolCall(HOSTS["claude"], payload_of(tool, arguments)).paths == paths


@pytest.mark.parametrize(
    ("event", "fields", "failed"),
    [
        ("PostToolUse", {"tool_response": {"stdout": "", "stderr": "boom"}}, False),
        ("PostToolUse", {"tool_response": "boom"}, False),
        ("PostToolUseFailure", {"error": "Exit code 1\nboom"}, True),
        ("PostToolUseFailure", {"error": "boom", "is_interrupt": True}, False),
        ("AfterTool", {"tool_response": {"llmContent": "Output: boom\nExit Code: 2"}}, True),
    ],
)
def test_outcomes(event, fields, failed):
    payload = payload_of("Bash", {"command": "make"}, event, **fields)
    host = host_of(payload, "claude")
    assert ("boom" in host.output_of(payload), host.has_failed(payload)) == (True, failed)


def test_a_subagent_gets_the_rules_unless_the_session_is_off_the_record(patient):
    zone_of(patient).memory.remember("Never deploy on Fridays.")
    rules = told(patient, "SubagentStart", session="s", agent_id="a")
    assert "Fridays" in rules
    assert "memory_propose_claim" not in rules
    patient.run("capture-hook", stdin=patient.payload("UserPromptSubmit", "s", prompt="Off the record: hello"))
    assert told(patient, "SubagentStart", session="s", agent_id="b") == ""


def test_off_the_record_our_tools_are_refused_where_the_server_cannot_know_the_session(machine):
    machine.types("Off the record: hello", session="s")
    call = {"provider": "gemini", "tool_name": "mcp_carpeos_memory_capture", "tool_input": {"text": "hello"}}
    assert recall(machine, "BeforeTool", session="s", **call)["decision"] == "deny"
    assert recall(machine, "BeforeTool", session="other", **call) is None


@pytest.mark.parametrize(
    ("server", "is_ours"),
    [
        ({"mcp_server_name": "carpeos"}, True),
        ({"command": "/home/user/.local/bin/carpeos mcp"}, True),
        ({"mcp_server_name": "notes", "command": "npx notes"}, False),
        ({"url": "https://notes.example"}, False),
    ],
)
def test_off_the_record_cursor_is_refused_our_tools_alone(machine, server, is_ours):
    machine.types("Off the record: hello", session="s")
    call = {"provider": "cursor", "tool_name": "memory_search", "tool_input": '{"query": "ledger"}', **server}
    answer = recall(machine, "beforeMCPExecution", session="s", **call)
    assert (answer or {}).get("permission") == ("deny" if is_ours else None)
    assert recall(machine, "beforeMCPExecution", session="other", **call) is None


def test_doctor_asks_for_setup_again_after_an_upgrade_and_older_hooks_keep_their_place(machine):
    machine.ask("setup", "hooks", "install", "--apply", "--hosts", "claude")
    path = machine.user_home / ".claude/settings.json"
    whole = json.loads(path.read_text())
    assert whole["hooks"]["PostToolUse"][0]["matcher"] == "Bash"
    older = {event: whole["hooks"][event] for event in ("SessionStart", "UserPromptSubmit", "Stop")}
    path.write_text(json.dumps({"hooks": older}))
    assert b"Run setup again" in machine.run("doctor").stdout
    machine.ask("setup", "hooks", "install", "--apply", "--hosts", "claude")
    assert json.loads(path.read_text()) == whole
