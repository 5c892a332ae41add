"""Who may have sessions read, and the reader running by itself."""

import json
import os
import pty
import subprocess
import sys
import time
import tomllib

import pytest

from tests.support import PROGRAM, statements

MODEL = """
import json, sys
from pathlib import Path
request = sys.stdin.read()
with open(Path(__file__).with_suffix(".log"), "a") as log:
    log.write(request)
turns = [json.loads(line) for line in request.splitlines() if line.startswith('{"turn"')]
note = {"quote": "swiper", "statement": "The gallery is paged with Swiper.", "kind": "decision", "sure": True}
notes = [note | {"turn": each["turn"]} for each in turns if "swiper" in each["person"]]
print(json.dumps({"notes": notes, "last_turn": 99}))
"""
PROMPT, KEPT = "page the gallery with swiper", ["The gallery is paged with Swiper."]


@pytest.fixture
def sent(machine):
    """Names a model, without a yes to it. Gives all that it has been sent."""
    script, log = machine.root / "model.py", machine.root / "model.log"
    script.write_text(MODEL)
    log.touch()
    machine.ask("config", "set", "extractor_model", f"command:{sys.executable} {script}")
    return log.read_text


def imports(machine, text=PROMPT, **fields):
    path = machine.root / "turns.jsonl"
    path.write_text(json.dumps({"speaker": "human", "text": text, "time": "2026-01-05T10:00:00Z", **fields}) + "\n")
    return machine.ask("import", path)


def settings_of(machine):
    return json.loads((machine.home / "settings.json").read_text())


def on_a_terminal(machine, answers, *arguments):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answers.encode())
    done = subprocess.run(
        [PROGRAM, *arguments], stdin=terminal, env=machine.env, cwd=machine.cwd, capture_output=True, timeout=120
    )
    os.close(keyboard), os.close(terminal)
    assert done.returncode == 0, done.stderr
    return done.stderr.decode()


def test_a_session_is_read_once_it_is_idle_or_has_ended(machine, sent):
    machine.ask("config", "set", "allow_network", "on")
    imports(machine, "rename the old module")
    machine.types(PROMPT, session="live")
    machine.ask("catch-up")
    assert "old module" in sent() and PROMPT not in sent()
    assert machine.ask("status")["reader"]["unread"] == 1
    machine.ask("catch-up", "--ended", "live")
    assert statements(machine.open().list()) == KEPT


def test_the_last_releases_switch_and_timer_are_no_yes(machine, sent):
    (machine.home / "settings.json").write_text(json.dumps(settings_of(machine) | {"allow_network": True}))
    timer = f"{PROGRAM} agentic flush --all-zones --home {machine.home} --allow-network >/dev/null"
    (machine.home / "timer.sh").write_text(timer)
    imports(machine)
    subprocess.run(["/bin/sh", machine.home / "timer.sh"], env=machine.env, cwd=machine.cwd, check=True)
    machine.ask("catch-up")
    assert b"config set allow_network on" in machine.run("agentic", "flush").stderr
    assert sent() == ""
    assert machine.ask("agentic", "flush", "--all-zones", "--allow-network")["promoted"] == 1


def test_nothing_from_a_folder_that_was_excluded_later_is_sent(machine, sent):
    (private := machine.cwd / "private").mkdir()
    machine.types("From now on always call the client Quokka.", session="a", cwd=private)
    machine.types(PROMPT, session="b")
    assert len(machine.open().list()) == 1
    machine.ask("config", "exclude", private)
    machine.ask("v5", "draft", "--allow-network")
    assert machine.ask("agentic", "flush", "--allow-network")["pending"] == 0
    assert PROMPT in sent() and "Quokka" not in sent()


def test_a_failure_is_shown_and_not_tried_again_at_once(machine, sent):
    machine.ask("config", "set", "allow_network", "on")
    (machine.root / "model.py").write_text(MODEL + "sys.exit(3)")
    imports(machine)
    for _ in range(2):
        machine.ask("catch-up")
    assert sent().count(PROMPT) == 1
    assert "status 3" in machine.ask("status")["reader"]["failure"]
    checks = json.loads(machine.run("doctor", "--json").stdout)["checks"]
    assert [each["status"] for each in checks if each["name"] == "reader"] == ["warning"]
    (machine.root / "model.py").write_text(MODEL)
    machine.ask("agentic", "flush")
    assert b"has worked since" in machine.run("status").stdout


def test_an_import_on_a_terminal_goes_on_to_the_reader(machine, sent):
    machine.ask("config", "set", "allow_network", "on")
    (path := machine.root / "old.jsonl").write_text(
        json.dumps({"speaker": "human", "text": PROMPT, "time": "2026-01-05T10:00:00Z"}) + "\n"
    )
    on_a_terminal(machine, "", "import", path)
    assert statements(machine.open().list()) == KEPT


def test_a_transcript_of_our_own_call_is_not_imported(machine):
    assert imports(machine, cwd="/tmp/carpeos-model-call-x1y2")["turns"] == 0


@pytest.mark.parametrize("answer", ["y", ""])
def test_setup_asks_once_on_a_terminal_and_never_elsewhere(machine, programs, answer):
    programs.add("claude")
    setup = ("setup", "run", "--apply", "--no-models")
    machine.ask(*setup)
    assert not machine.ask("status")["reader"]["on"]
    asked = on_a_terminal(machine, f"{answer}\nn\n", *setup)
    assert "Sent:" in asked and "Cost:" in asked and "without asking" in asked
    assert machine.ask("status")["reader"]["on"] == bool(answer)
    assert "Sent:" not in on_a_terminal(machine, "", *setup)


def test_setups_flags_set_the_reader_and_allow_the_tools_until_uninstalled(machine, programs):
    programs.add("claude"), programs.add("codex")
    (claude := machine.user_home / ".claude" / "settings.json").parent.mkdir()
    claude.write_text(theirs := '{"permissions": {"allow": ["Read"]}}')
    machine.ask("setup", "run", "--no-models", "--reader", "host")
    assert not machine.home.exists()
    machine.ask("setup", "run", "--apply", "--no-models", "--reader", "host", "--allow-tools")
    assert settings_of(machine) == {"extractor_model": "host", "allow_network": True, "read_sessions": True}
    assert json.loads(claude.read_text())["permissions"]["allow"] == ["Read", "mcp__carpeos"]
    codex = tomllib.loads((machine.user_home / ".codex" / "config.toml").read_text())
    assert codex["mcp_servers"]["carpeos"]["default_tools_approval_mode"] == "approve"
    machine.ask("setup", "run", "--apply", "--no-models", "--reader", "off")
    assert settings_of(machine) == {"read_sessions": False}
    machine.ask("setup", "uninstall", "--apply")
    assert claude.read_text() == theirs


def test_the_end_of_a_session_starts_the_reader_in_the_background(machine, sent):
    machine.ask("config", "set", "allow_network", "on")
    machine.types(PROMPT)
    machine.run("capture-hook", "--provider", "claude", stdin=machine.payload("SessionEnd"), CARPEOS_BACKGROUND="on")
    for _ in range(600):
        if sent():
            break
        time.sleep(0.2)
    assert PROMPT in sent()
    # This waits for the reader that is at work, and finds nothing left to send.
    machine.ask("agentic", "flush")
    assert (statements(machine.open().list()), sent().count(PROMPT)) == (KEPT, 1)
