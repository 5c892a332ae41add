"""`carpeos setup`, as a new user types it."""

import json
import subprocess
from pathlib import Path

from carpeos_adapters.hosts.extension import ExtensionHost
from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.hosts.setup.entries import handlers_in
from tests.hosts.support import files_in

EXAMPLES = Path(__file__).parents[2] / "examples" / "hosts"


def shell(machine, command, stdin=b""):
    return subprocess.run(command, shell=True, input=stdin, env=machine.env, cwd=machine.cwd, capture_output=True)


def fire(machine, hooks_file, event, **fields):
    """Runs an event's commands as its host would, and gives what they printed."""
    groups = json.loads((machine.user_home / hooks_file).read_bytes())["hooks"][event]
    payload = machine.payload(event, hooks_file, **fields)
    runs = [shell(machine, hook["command"], payload) for group in groups for hook in group["hooks"]]
    assert {done.returncode for done in runs} == {0}
    return b"".join(done.stdout for done in runs)


def test_nothing_changes_without_apply_and_the_printed_command_does_it(machine, programs):
    programs.add("claude")
    machine.ask("setup", "run", "--no-models")
    (step,) = machine.ask("setup", "plan", "--no-models", "--trust-zone", "tz_work")["next"]
    assert list(machine.user_home.iterdir()) == []
    assert shell(machine, step["command"]).returncode == 0
    shown = machine.ask("setup", "show")
    assert shown["hosts"] == {"claude": {"hooks": True, "mcp": True}}
    assert shown["config"]["trust_zone_id"] == "tz_work"


def test_one_command_makes_one_agent_know_what_the_other_was_told(patient, programs):
    programs.add("claude")
    (patient.user_home / ".codex").mkdir()
    home = patient.home.rename(patient.user_home / "it's my $HOME")
    done = patient.ask("setup", "run", "--apply", "--no-models", "--home", home, "--bin-dir", "~/my bin")
    assert done["hosts"] == ["claude", "codex"]
    fire(patient, ".claude/settings.json", "UserPromptSubmit", prompt="From now on use pnpm, never npm.")
    assert b"pnpm" in fire(patient, ".codex/hooks.json", "SessionStart")
    trust, *steps = done["next"]
    assert "Hooks need review" in trust["step"]
    assert [shell(patient, step["command"]).returncode for step in steps] == [0, 0]
    assert not patient.home.exists()

    patient.ask("setup", "uninstall", "--apply", "--home", home, "--bin-dir", "~/my bin")
    assert files_in(patient.user_home) == files_in(home) != {}


def test_a_hook_whose_program_is_gone_does_not_stop_its_host(machine):
    machine.ask("setup", "hooks", "install", "--apply", "--hosts", "claude")
    (machine.user_home / ".local/bin/carpeos").write_text("#!/bin/sh\nexit 2\n")
    assert fire(machine, ".claude/settings.json", "UserPromptSubmit", prompt="Hello.") == b""


def test_a_failed_download_and_a_host_without_documents_are_warnings(machine):
    warnings = " ".join(machine.ask("setup", "run", "--apply", "--hosts", "dsb")["warnings"])
    assert "models were not fetched" in warnings
    assert "deepseek_build has to be wired by hand" in warnings


def test_a_broken_file_fails_by_name_and_an_unknown_host_is_wrong_usage(machine):
    (machine.user_home / ".claude").mkdir()
    (machine.user_home / ".claude/settings.json").write_text("{")
    done = machine.run("setup", "hooks", "install", "--apply")
    assert done.returncode == 1
    assert b"settings.json is not valid JSON" in done.stderr
    assert machine.run("setup", "plan", "--register-mcp", "claude,emacs").returncode == 2


def test_the_templates_have_the_hooks_that_setup_installs():
    for name, host in HOSTS.items():
        if isinstance(host, ExtensionHost):
            continue
        handlers = handlers_in(json.loads((EXAMPLES / f"{name}.json").read_bytes()))
        found = [(each.event, *each.words[1:4]) for each in handlers if each.is_ours]
        assert found == [(event, hook, "--provider", name) for event, hooks in host.hooks.items() for hook in hooks]
