"""The real clients, offline. $CLIENTS is the npm prefix that holds them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from carpeos_adapters import open_memory
from tests.hosts.rig.clients import CLIENTS
from tests.hosts.support import Programs
from tests.support import PROGRAM, statements

pytestmark = pytest.mark.hosts

SYSTEM_PATH = os.environ["PATH"]
OFFLINE = [shutil.which("unshare") or "unshare", "-n" if os.geteuid() == 0 else "-rn"]
RULE, REPLY = "From now on always run migrations with Alembic.", "It feeds the lemurcascade queue."


def wire(machine, programs, *hosts):
    """Puts those clients on the machine's PATH, and sets them up."""
    assert os.environ.get("CLIENTS"), "Set CLIENTS, or run `make test-hosts`."
    modules = Path(os.environ["CLIENTS"], "node_modules")
    places = {host: CLIENTS[host].program or f".bin/{host}" for host in hosts} | {"node": "node-linux-*/bin/node"}
    for name, place in places.items():
        (programs.folder / name).symlink_to(min(modules.glob(place)).resolve())
    for name in ("sh", "bash", "env", "ps", "uname"):
        (programs.folder / name).symlink_to(shutil.which(name, path=SYSTEM_PATH))
    private = machine.user_home / "tmp"
    private.mkdir(mode=0o700)
    machine.env = {name: machine.env[name] for name in ("HOME", "PATH", "HF_HOME", "CARPEOS_BACKGROUND")}
    machine.env |= dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), str(private))
    machine.env |= {"LANG": "C.UTF-8", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    assert machine.ask("setup", "run", "--apply", "--no-models")["hosts"] == [*hosts]
    return machine


@pytest.fixture
def wired(patient, programs):
    return wire(patient, programs, "claude", "codex")


@pytest.fixture(params=CLIENTS)
def host(request, patient, programs):
    """Each of the eight, wired on the `patient` machine. Some unpack hundreds of megabytes into its home."""
    wire(patient, programs, request.param)
    yield request.param
    for unpacked in (".cache", ".grok/bin"):
        shutil.rmtree(patient.user_home / unpacked, ignore_errors=True)


def offline(machine, *command, stdin=""):
    root = Path(__file__).parents[2]
    done = subprocess.run([*OFFLINE, *command], input=stdin, env=machine.env, cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def turn(machine, host, prompt, **options):
    """Each request that the model got for the agent, as text."""
    order = json.dumps({"host": host, "prompt": prompt, "cwd": str(machine.cwd), **options})
    return list(map(json.dumps, offline(machine, sys.executable, "-m", "tests.hosts.rig", stdin=order)))


def said(memory):
    """Each stored turn but the rules that were given to `remember`."""
    turns = ((each.source.provider, each.source.speaker, each.statement) for each in memory.list(kind="evidence"))
    return sorted(turn for turn in turns if turn[0] != "carpeos")


def test_a_typed_turn_is_told_the_rules_and_is_stored_once_as_the_persons(patient, host):
    patient.ask("remember", "The ledger service is named quokkazephyr.")
    (patient.cwd / "run_tests").write_text("echo FAILED test_rounding; exit 1")
    last = turn(patient, host, RULE, reply=REPLY, shell=["sh run_tests"], typed=True)[-1]
    assert last.count("quokkazephyr") == 1
    failure = "$ sh run_tests\n=> failed\nFAILED test_rounding"
    expected = [(host, "assistant", REPLY), (host, "human", RULE), (host, "tool", failure)]
    assert said(patient.open()) == expected
    assert patient.ask("import")["turns"] == 0
    assert [each.confirmed_at for each in patient.open().list() if each.statement == RULE] == [()]
    patient.ask("import", "--home", patient.root / "fresh")
    assert said(open_memory(patient.root / "fresh", project=patient.cwd)) == expected


def test_a_headless_turn_is_a_scripts_and_is_stopped_from_breaking_a_rule(patient, host):
    patient.ask("remember", "Never use npm in this repo.")
    # Grok Build's login shell has a PATH of its own, and Copilot CLI asks about a path outside the project.
    programs = Programs(patient.cwd)
    commands = [f"{programs.add('make')} build", f"{programs.add('npm')} install left-pad"]
    last = turn(patient, host, RULE, shell=commands)[-1]
    assert programs.calls("make") == ["build"]
    assert not (programs.folder / "npm.calls").exists()
    assert re.search("CarpeOS stopped this call.{0,200}Never use npm in this repo", last)
    assert [turn for turn in said(patient.open()) if turn[2] == RULE] == [(host, "tool", RULE)]
    assert patient.ask("import")["turns"] == 0
    assert statements(patient.open().list()) == ["Never use npm in this repo."]


def test_the_agent_can_search(patient, host):
    patient.ask("config", "set", "brief_characters", "0")
    patient.ask("remember", "The ledger service is named quokkazephyr.")
    first, *_, last = turn(patient, host, "Hello.", search="ledger service")
    assert "quokkazephyr" not in first
    assert "quokkazephyr" in last


def test_off_the_record_it_cannot(patient, host):
    patient.ask("config", "set", "brief_characters", "0")
    patient.ask("remember", "The ledger service is named quokkazephyr.")
    last = turn(patient, host, "Off the record, hello.", search="ledger service")[-1]
    assert re.search("Memory is off for this session|taken this session off the record", last)
    assert "quokkazephyr" not in last


def test_a_broken_home_does_not_break_the_host(patient, host):
    patient.ask("remember", RULE)
    for path in filter(Path.is_file, patient.home.rglob("*")):
        path.write_bytes(b"damaged")
    requests = turn(patient, host, "Say marker41x.")
    assert "marker41x" in requests[0]
    assert len(requests) <= 2


def test_codex_is_told_what_claude_code_left_half_done(wired):
    (wired.cwd / "run_tests").write_text("echo FAILED test_quokka_rounding; exit 1")
    reply = "The endpoint is in. Remaining: the zephyr webhook."
    turn(wired, "claude", "Add partial refunds.", shell=["sh run_tests"], reply=reply, typed=True)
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
