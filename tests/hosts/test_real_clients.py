"""The real Claude Code and Codex, offline. $CLIENTS is the npm prefix that holds them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.hosts.support import zone_of
from tests.support import PROGRAM

pytestmark = pytest.mark.hosts

SYSTEM_PATH = os.environ["PATH"]
OFFLINE = [shutil.which("unshare") or "unshare", "-n" if os.geteuid() == 0 else "-rn"]


@pytest.fixture
def wired(patient, programs):
    assert os.environ.get("CLIENTS"), "Set CLIENTS, or run `make test-hosts`."
    modules = Path(os.environ["CLIENTS"], "node_modules")
    # Claude Code's entry in `.bin` is a stub unless npm ran its install script.
    claude = next(modules.glob("@anthropic-ai/claude-code-*/claude"), modules / ".bin" / "claude")
    for name, program in (("claude", claude), ("codex", modules / ".bin" / "codex")):
        (programs.folder / name).symlink_to(program.resolve(strict=True))
    for name in ("node", "sh", "bash"):
        (programs.folder / name).symlink_to(shutil.which(name, path=SYSTEM_PATH))
    private = patient.user_home / "tmp"
    private.mkdir(mode=0o700)
    patient.env = {name: patient.env[name] for name in ("HOME", "PATH", "HF_HOME", "CARPEOS_BACKGROUND")}
    patient.env |= dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), str(private))
    patient.env |= {"LANG": "C.UTF-8", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    assert patient.ask("setup", "run", "--apply", "--no-models")["hosts"] == ["claude", "codex"]
    return patient


def offline(machine, *command, stdin=""):
    root = Path(__file__).parents[2]
    done = subprocess.run([*OFFLINE, *command], input=stdin, env=machine.env, cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def turn(machine, host, prompt, **options):
    """Each request that the model got, as text."""
    order = json.dumps({"host": host, "prompt": prompt, "cwd": str(machine.cwd), **options})
    return list(map(json.dumps, offline(machine, sys.executable, "-m", "tests.hosts.rig", stdin=order)))


def test_a_headless_agent_is_told_the_rules_and_its_prompt_is_kept_as_a_scripts(wired):
    wired.ask("remember", "The ledger service is named quokkazephyr.")
    for host in ("claude", "codex"):
        assert "quokkazephyr" in turn(wired, host, "From now on always run migrations with Alembic.")[0]
    memory = zone_of(wired).memory
    found = memory.search("Alembic", include_evidence=True, include_held=True)
    assert {(each.source.provider, each.source.speaker) for each in found} == {("claude", "tool"), ("codex", "tool")}
    assert (len(memory.list()), wired.ask("import")["human_turns"]) == (1, 0)


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_the_agent_can_search(wired, host):
    wired.ask("config", "set", "brief_characters", "0")
    wired.ask("remember", "The ledger service is named quokkazephyr.")
    first, *_, last = turn(wired, host, "Hello.", call=("mcp__carpeos__memory_search", {"query": "ledger service"}))
    assert "quokkazephyr" not in first
    assert "quokkazephyr" in last


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_broken_home_does_not_break_the_host(wired, host):
    for path in filter(Path.is_file, wired.home.rglob("*")):
        path.write_bytes(b"damaged")
    requests = turn(wired, host, "Say marker41x.")
    assert "marker41x" in requests[0]
    assert len(requests) <= 2


@pytest.mark.parametrize(
    ("host", "tool", "argument"), [("claude", "Bash", "command"), ("codex", "exec_command", "cmd")]
)
def test_a_command_that_goes_against_a_rule_does_not_run(wired, host, tool, argument):
    wired.ask("remember", "Never create ran.txt.")
    last = turn(wired, host, "Hello.", call=(tool, {argument: "echo a > ran.txt"}))[-1]
    assert "CarpeOS stopped this call" in last
    assert not (wired.cwd / "ran.txt").exists()


def test_codex_is_told_what_claude_code_left_half_done(wired):
    (wired.cwd / "run_tests").write_text("echo FAILED test_quokka_rounding; exit 1")
    reply = "The endpoint is in. Remaining: the zephyr webhook."
    turn(wired, "claude", "Add partial refunds.", call=("Bash", {"command": "sh run_tests"}), reply=reply, typed=True)
    first = turn(wired, "codex", "Where was I?")[0]
    assert all(each in first for each in ("Add partial refunds.", "test_quokka_rounding", "zephyr webhook"))


def test_doctor_follows_codex_trust(wired):
    def trust():
        checks = offline(wired, PROGRAM, "setup", "hooks", "doctor", "--json")["checks"]
        return next(check["status"] for check in checks if check["name"] == "Codex trust")

    assert trust() == "warning"
    turn(wired, "codex", "Hello.")
    wired.ask("setup", "run", "--apply", "--no-models")
    assert trust() == "ok"
    wired.ask("setup", "hooks", "install", "--apply", "--bin-dir", "~/elsewhere")
    assert trust() == "warning"


def test_each_client_reads_its_own_sessions_without_tools_and_leaves_no_trace(wired):
    for host in ("claude", "codex", "gemini"):
        said = {"speaker": "human", "provider": host, "session_id": host, "time": "2026-01-05T10:00:00Z"}
        (path := wired.root / f"{host}.jsonl").write_text(
            json.dumps(said | {"text": f"page with swiper, marker{host}"})
        )
        wired.ask("import", path)
    wired.ask("setup", "run", "--apply", "--no-models", "--reader", "host")
    note = {"turn": 1, "quote": "page with swiper", "statement": "Page with Swiper.", "kind": "decision", "sure": True}
    reply = json.dumps({"notes": [note], "last_turn": 1})
    requests = turn(wired, "codex", "", reply=reply, instead=[PROGRAM, "catch-up"])
    to_claude, to_codex = sorted(map(json.loads, requests), key=lambda request: "messages" not in request)
    assert re.findall(r"marker(claude|codex|gemini)", json.dumps([to_claude, to_codex])) == ["claude", "codex"]
    assert not to_claude.get("tools") and not re.search("mcp__|shell|exec_command", json.dumps(to_codex["tools"]))
    assert [(each.statement, len(each.confirmed_at)) for each in wired.open().list()] == [("Page with Swiper.", 0)]
    assert (wired.ask("status")["reader"]["unread"], wired.ask("import")["turns"]) == (0, 0)
    assert len(wired.open().list(kind="evidence")) == 3
