"""Bare `carpeos setup`, typed at a real terminal."""

import json
import os
import pty
import subprocess
from contextlib import suppress

import click
import pytest

from tests.hosts.support import files_in
from tests.support import PROGRAM, statements

RULE = "From now on use pnpm, never npm."


def at_a_terminal(machine, keys, *arguments, exits=0):
    """What the screen shows."""
    ours, theirs = pty.openpty()
    os.write(ours, keys.encode())
    command, screen = [PROGRAM, "setup", *arguments, "--no-models"], b""
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=machine.env, cwd=machine.cwd) as run:
        os.close(theirs)
        with suppress(OSError):  # Linux's way to say that the other end has closed.
            while shown := os.read(ours, 65536):
                screen += shown
    os.close(ours)
    assert run.returncode == exits, screen
    return click.unstyle(screen.decode()).replace("\r\n", "\n")


def told_claude(machine, *prompts):
    (folder := machine.user_home / ".claude").mkdir()
    lines = (
        {"display": prompt, "project": str(machine.cwd), "sessionId": "s1", "timestamp": 1767607200000 + n * 60_000}
        for n, prompt in enumerate(prompts)
    )
    (folder / "history.jsonl").write_text("".join(json.dumps(line | {"pastedContents": {}}) + "\n" for line in lines))


def test_a_yes_sets_up_imports_and_ends_on_the_persons_words_but_is_no_yes_to_the_reader(machine):
    told_claude(machine, "Why is the build slow?", RULE)
    plan, _, rest = at_a_terminal(machine, "yes\n\nn\n").partition("Go ahead?")
    assert all(each in plan for each in ("~/.claude/settings.json", "Would import", "~/.claude/history.jsonl"))
    assert "Let it read your sessions?" in rest
    quote, origin = rest.strip().splitlines()[-2:]
    assert quote == f"“{RULE}”"
    assert "said by you in Claude Code" in origin
    assert machine.ask("setup", "show")["hosts"] == {"claude": {"hooks": True, "mcp": True}}
    assert not machine.ask("status")["reader"]["on"]
    assert "permissions" not in (machine.user_home / ".claude/settings.json").read_text()
    assert at_a_terminal(machine, "y\n").strip().splitlines()[-2] == quote


@pytest.mark.parametrize(("keys", "exits"), [("\n", 0), ("no\n", 0), ("yes, but later\ny\n", 0), ("\x04", 1)])
def test_anything_else_writes_nothing(machine, keys, exits):
    told_claude(machine, RULE)
    before = files_in(machine.user_home)
    assert "Go ahead?" in at_a_terminal(machine, keys, exits=exits)
    assert files_in(machine.user_home) == before
    assert not machine.home.exists()


def test_a_pipe_json_and_a_named_subcommand_are_never_asked(machine):
    told_claude(machine, RULE)
    assert b"setup run --apply" in machine.run("setup", stdin=b"yes\n").stdout
    for arguments in ("--json", "run", "plan"):
        assert "Go ahead?" not in at_a_terminal(machine, "yes\n", arguments)
    assert not machine.home.exists()


def test_only_the_named_hosts_history_is_imported(machine):
    told_claude(machine, RULE)
    screen = at_a_terminal(machine, "y\n", "--hosts", "gemini")
    assert "No past sessions" in screen
    assert "remember 'Never commit secrets.'" in screen
    assert statements(machine.open().list()) == []


def test_a_history_without_decisions_says_so_and_the_plan_says_where_it_goes(machine):
    told_claude(machine, "Why is the build slow?")
    plan, _, rest = at_a_terminal(machine, "y\n", "--reader", "host", "--no-allow-tools").partition("Go ahead?")
    assert "also sent to its model" in plan
    assert "No decision or rule of yours" in rest
    assert "--include-evidence" in rest


def test_a_broken_file_is_named_before_the_question_and_the_rest_is_done(machine):
    told_claude(machine, RULE)
    (machine.user_home / ".claude/settings.json").write_text("{")
    plan, _, rest = at_a_terminal(machine, "y\n", "--reader", "off", "--no-allow-tools", exits=1).partition("Go ahead?")
    assert "is not valid JSON" in plan
    assert RULE in rest


def test_a_new_default_zone_does_not_take_what_a_folder_rule_gives_to_another(machine):
    told_claude(machine, RULE)
    machine.ask("config", "zone", machine.cwd, "tz_client")
    assert RULE in at_a_terminal(machine, "y\n", "--trust-zone", "tz_mine", "--reader", "off", "--no-allow-tools")
    held = [statements(machine.open(trust_zone=zone).list(all_projects=True)) for zone in ("tz_client", "tz_mine")]
    assert held == [[RULE], []]
