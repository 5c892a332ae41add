import json
import subprocess
import sys
import time

import pytest

from carpeos_adapters.home.problems import noted_problems
from carpeos_cli.hooks.call import MAX_PAYLOAD_BYTES
from tests.support import files_holding, statements

RULE = "Never name a service quokkazephyr."


def causes(machine):
    return [cause for _, _, cause in noted_problems(str(machine.home))]


def test_a_prompt_comes_back_as_cited_memory(machine):
    machine.types(f"{RULE} Now fix the failing test.")
    (found,) = machine.ask("memory", "search", "service name")["results"]
    assert (found["statement"], found["status"], found["project"]) == (RULE, "active", "acme/shop")
    assert found["source"] | {"evidence_id": None} == {
        "evidence_id": None,
        "quote": RULE,
        "speaker": "human",
        "provider": "claude",
        "session_id": "s1",
        "turn_id": None,
    }


def test_codex_notify_gives_its_payload_as_an_argument(machine):
    payload = {"type": "agent-turn-complete", "thread-id": "t", "cwd": str(machine.cwd), "input-messages": [RULE]}
    machine.run("capture-hook", "--provider", "codex", json.dumps(payload))
    assert statements(machine.open().list()) == [RULE]


@pytest.mark.parametrize(
    "payload",
    [b"", b'{"prompt": "quokkazephyr', b"[1]", b"\xff\xfe\x00", b"[" * 100_000, b" " * (MAX_PAYLOAD_BYTES + 9)],
    ids=["empty", "cut", "list", "binary", "deep", "huge"],
)
def test_a_bad_payload_breaks_nothing_and_leaves_a_trace_without_its_text(machine, payload):
    done = machine.run("capture-hook", "--provider", "claude", stdin=payload)
    assert (done.returncode, done.stdout) == (0, b"")
    machine.types("Never deploy on Fridays.")
    assert len(machine.open().list()) == 1
    assert (len(causes(machine)), files_holding(machine.home, "quokkazephyr")) == (1, [])


def test_a_wrong_flag_is_noted_and_the_turn_is_kept(machine):
    machine.types(RULE, "--no-such-flag")
    assert statements(machine.open().list()) == [RULE]
    assert "does not know" in causes(machine)[0]


def test_an_unusable_home_does_not_break_the_host(machine):
    done = machine.run(
        "capture-hook", stdin=machine.payload("UserPromptSubmit", prompt=RULE), CARPEOS_HOME="/dev/null/home"
    )
    assert (done.returncode, done.stdout, b"Traceback" in done.stderr) == (0, b"", False)


@pytest.mark.parametrize(
    ("hook", "event", "fields"),
    [
        ("capture-hook", "UserPromptSubmit", {"prompt": RULE}),
        ("recall-hook", "PreToolUse", {"tool_name": "Read", "tool_input": {"file_path": "app.py"}}),
        ("recall-hook", "PreToolUse", {"tool_name": "Edit", "tool_input": {"file_path": "app.py"}}),
    ],
)
def test_the_commonest_hooks_import_nothing_slow(machine, hook, event, fields):
    with machine.open() as memory:
        memory.remember("Never edit vendor/.")
    command = [sys.executable, "-X", "importtime", "-c", "import carpeos_cli.__main__", hook, "--provider", "codex"]
    done = subprocess.run(command, input=machine.payload(event, **fields), env=machine.env, capture_output=True)
    # An installation may import anything while Python starts.
    lines = done.stderr.decode().partition(" site\n")[2].splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "nacl._sodium" in loaded
    assert loaded.isdisjoint({"attrs", "collections", "json", "nacl.bindings", "pathlib", "re", "typing"})


def test_the_end_of_a_turn_starts_a_catch_up_that_imports_nothing_from_the_repository(machine):
    (machine.cwd / "json.py").write_text("raise SystemExit(1)")
    machine.types(RULE)
    machine.run("capture-hook", stdin=machine.payload("Stop", last_assistant_message="Noted."), CARPEOS_BACKGROUND="on")
    spool = machine.home / "zones" / "tz_local_default" / "spool"
    for _ in range(1200):
        if not any(spool.iterdir()):
            break
        time.sleep(0.1)
    assert list(spool.iterdir()) == []
