"""The plugin, installed from this repository by the real Claude Code and Codex, offline."""

import json
import re
import shlex
import subprocess

import pytest

from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.spool_writer import tickets_in
from carpeos_adapters.hosts.setup.plugin import PLUGIN, REMOVALS
from tests.hosts.generated import ROOT
from tests.hosts.test_real_clients import OFFLINE, offline, turn, wire
from tests.support import PROGRAM

pytestmark = [pytest.mark.hosts, pytest.mark.parametrize("host", REMOVALS)]


@pytest.fixture
def bare(patient, programs, host):
    """The client, without setup's entries or wrappers."""
    wire(patient, programs, host).ask("setup", "uninstall", "--apply")
    # Or on a busy machine Claude Code's first request goes out before our server is ready.
    patient.env["CLAUDE_CODE_MCP_STARTUP_WAIT_MS"] = "60000"
    return patient


def client(machine, *command):
    done = subprocess.run([*OFFLINE, *command], input=b"", env=machine.env, cwd=machine.cwd, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr


def install_plugin(machine, host):
    client(machine, host, "plugin", "marketplace", "add", ROOT)
    client(machine, host, "plugin", "install" if host == "claude" else "add", PLUGIN)


def set_up(machine, host):
    machine.ask("setup", "run", "--apply", "--no-models", "--hosts", host)


def checks(machine, host):
    found = offline(machine, PROGRAM, "setup", "hooks", "doctor", "--hosts", host, "--json")["checks"]
    return {each["status"] for each in found}


@pytest.mark.parametrize("steps", [(install_plugin,), (install_plugin, set_up), (set_up, install_plugin)])
def test_everything_happens_once_whichever_came_first(bare, programs, host, steps):
    if set_up not in steps:
        (programs.folder / "carpeos").symlink_to(PROGRAM)
    if set_up not in steps and host == "codex":
        # A plugin cannot make Codex wait for its server, as setup does.
        (bare.user_home / ".codex/config.toml").write_text("mcp_optional_startup_grace_ms = 60000\n")
    for step in steps:
        step(bare, host)
    bare.ask("remember", "Never create ran.txt.")
    first, *_, last = turn(bare, host, "Hello marker41x.", shell=["echo a > ran.txt"])
    assert first.count("Never create ran.txt.") == 1
    assert len(set(re.findall(r"mcp__\w*carpeos", first))) == 1
    assert last.count("CarpeOS stopped this call") == 1
    # The turn's end, and in Claude Code the session's.
    waiting = tickets_in(ZoneFolder(str(bare.home), "tz_local_default").spool)
    assert len(waiting) == (2 if host == "claude" else 1)
    assert json.dumps(bare.ask("list", "--status", "evidence")).count('"statement": "Hello marker41x."') == 1
    assert checks(bare, host) == {"ok"}


def test_without_carpeos_the_turn_goes_on(bare, host):
    install_plugin(bare, host)
    (request,) = turn(bare, host, "Say marker41x.")
    assert "marker41x" in request
    assert "pipx" not in request
    assert bare.ask("setup", "show")["hosts"][host]["hooks"]
    client(bare, *shlex.split(REMOVALS[host]))
    assert not bare.ask("setup", "show")["hosts"][host]["hooks"]
