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


def test_the_hook_imports_nothing_heavy(machine):
    machine.types(RULE)
    script = "import sys; from carpeos_cli.entry import main; main(); print(*sys.modules)"
    payload = machine.payload("UserPromptSubmit", prompt=RULE)
    done = subprocess.run(
        [sys.executable, "-c", script, "capture-hook"], input=payload, env=machine.env, capture_output=True, check=True
    )
    assert {"attrs", "click", "duckdb", "numpy", "nacl.bindings", "pathlib", "subprocess", "typing"}.isdisjoint(
        done.stdout.decode().split()
    )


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
