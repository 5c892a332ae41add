"""The plugin's own commands, run as a host would run them. `test_plugin_clients.py` has the real hosts."""

import json
import shutil
import subprocess

import pytest

from carpeos_adapters.home.doctor.rpc import NoAnswer, peer
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.spool_writer import tickets_in
from carpeos_adapters.hosts.setup.plugin import PLUGIN
from tests.hosts.generated import ROOT
from tests.support import PROGRAM

HOOKS_FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
SH = shutil.which("sh")


@pytest.fixture
def machine(machine, programs):
    (programs.folder / "sh").symlink_to(SH)
    return machine


def install_plugin(machine, host):
    """What the host's own commands leave behind."""
    folder = machine.user_home / f".{host}"
    shutil.copytree(ROOT / "plugin", folder / "plugins/cache/carpeos/carpeos/1")
    if host == "claude":
        settings = json.loads(path.read_text()) if (path := folder / "settings.json").exists() else {}
        path.write_text(json.dumps(settings | {"enabledPlugins": {PLUGIN: True}}))
    else:
        with (folder / "config.toml").open("a") as file:
            file.write(f'\n[plugins."{PLUGIN}"]\nenabled = true\n')


def fire(machine, host, event, **fields):
    """Runs the person's hooks and the plugin's, and gives each answer."""
    plugin = machine.user_home / f".{host}/plugins/cache/carpeos/carpeos/1"
    paths = (machine.user_home / HOOKS_FILES[host], plugin / host / "hooks.json")
    files = [json.loads(path.read_text()).get("hooks", {}) for path in paths if path.exists()]
    commands = [hook["command"] for events in files for group in events.get(event, ()) for hook in group["hooks"]]
    options = {"env": machine.env | {"CLAUDE_PLUGIN_ROOT": str(plugin)}, "cwd": machine.cwd, "capture_output": True}
    payload = machine.payload(event, **fields)
    runs = [subprocess.run(command, shell=True, input=payload, **options) for command in commands]
    assert {(done.returncode, done.stderr) for done in runs} == {(0, b"")}
    return [json.loads(done.stdout) for done in runs if done.stdout]


def hooks_check(machine):
    return json.loads(machine.run("setup", "hooks", "doctor", "--json").stdout)["checks"][0]


@pytest.mark.parametrize(
    ("host", "order"),
    [
        ("claude", ["plugin"]),
        ("claude", ["setup", "plugin"]),
        ("codex", ["setup", "plugin"]),
        ("codex", ["plugin", "setup"]),
    ],
)
def test_each_hook_runs_once_whichever_came_first(patient, programs, host, order):
    (programs.folder / "carpeos").symlink_to(PROGRAM)
    for step in order:
        if step == "plugin":
            install_plugin(patient, host)
        else:
            patient.ask("setup", "hooks", "install", "--apply", "--hosts", host)
    fire(patient, host, "UserPromptSubmit", prompt="Never run git push --force.", session="earlier")
    (brief,) = fire(patient, host, "SessionStart")
    assert "git push --force" in brief["hookSpecificOutput"]["additionalContext"]
    (refusal,) = fire(patient, host, "PreToolUse", tool_name="Bash", tool_input={"command": "git push --force"})
    assert refusal["hookSpecificOutput"]["permissionDecision"] == "deny"
    fire(patient, host, "Stop", last_assistant_message="Done.")
    assert len(tickets_in(ZoneFolder(str(patient.home), "tz_local_default").spool)) == 1
    assert hooks_check(patient)["status"] == "ok"


def test_setup_leaves_the_hooks_to_the_plugin_unless_the_home_is_another(machine):
    install_plugin(machine, "claude")
    assert hooks_check(machine)["status"] == "failure"
    done = machine.ask("setup", "run", "--apply", "--no-models")
    assert [each["purpose"] for each in done["unchanged"]] == ["Claude Code hooks, by the plugin"]
    assert hooks_check(machine)["message"] == "The plugin has them."
    elsewhere = machine.ask("setup", "hooks", "plan", "--home", "~/elsewhere")
    assert "Claude Code hooks" in [each["purpose"] for each in elsewhere["changes"]]
    (warning,) = machine.ask("setup", "uninstall", "--apply")["warnings"]
    assert warning.endswith(f"claude plugin uninstall {PLUGIN}")


@pytest.mark.parametrize("program", [None, "echo Usage; echo 'No such command' >&2; exit 2"])
def test_without_carpeos_or_with_an_older_one_it_says_what_to_install_and_nothing_else(machine, programs, program):
    if program:
        programs.add("carpeos", program)
    install_plugin(machine, "codex")
    (answer,) = fire(machine, "codex", "SessionStart")
    assert list(answer) == ["systemMessage"]
    assert "pipx install" in answer["systemMessage"]
    assert fire(machine, "codex", "UserPromptSubmit", prompt="x" * 200_000) == []


def test_its_server_has_the_tools_only_where_setup_has_registered_none(user_home, programs, machine):
    (programs.folder / "carpeos").symlink_to(PROGRAM)
    server = json.loads((ROOT / "plugin/claude/mcp.json").read_text())["mcpServers"]["carpeos"]

    def tools():
        with peer([server["command"], *server["args"]], 120) as mcp:
            client = {"name": "tests", "version": "1"}
            mcp.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            mcp.notify("notifications/initialized")
            return mcp.request("tools/list")["tools"]

    assert len(tools()) == 8
    (user_home / ".claude.json").write_text('{"mcpServers": {"carpeos": {"command": "carpeos", "args": ["mcp"]}}}')
    with pytest.raises(NoAnswer, match="refused `tools/list`"):
        tools()
