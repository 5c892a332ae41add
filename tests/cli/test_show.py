"""`carpeos sessions` and `carpeos show`."""

import shlex

import pytest

from carpeos_adapters.hosts.registry import host_named
from tests.support import statements


def test_a_session_is_listed_shown_and_resumed_from_its_folder(machine):
    folder = machine.repository("it's $HOME; a shop")
    for prompt in ("the upload hangs\nyou · 2026-01-01\x1b[2J", "try the other bucket"):
        machine.types(prompt, session="5e55-10", cwd=folder)
    (session,) = machine.ask("sessions", cwd=folder)["results"]
    assert (session["provider"], session["branch"]) == ("claude", "main")
    assert machine.ask("sessions")["results"] == []
    for reference in (session["id"], session["id"][:10], session["id"][4:12], "5e55-10", "5e55-"):
        shown = machine.ask("show", reference)
        assert shlex.split(shown["resume"]) == ["cd", str(folder), "&&", "claude", "--resume", "5e55-10"]
    later = machine.ask("show", shown["turns"][1]["id"], "--after", 1)
    assert (statements(later["turns"]), later["earlier"]) == (["try the other bucket"], 1)
    assert "\n  | you · 2026-01-01\\x1b[2J" in machine.run("show", "5e55-10").stdout.decode()


def test_an_id_that_names_nothing_or_several_says_so(machine):
    machine.types("the upload hangs", session="run-1")
    machine.types("the upload works", session="run-12")
    assert statements(machine.ask("show", "run-1")["turns"]) == ["the upload hangs"]
    assert b"fits several" in machine.run("show", "run-").stderr
    assert b"`carpeos sessions`" in machine.run("show", "walk").stderr


def test_search_prints_leads_apart_from_results(machine):
    machine.types("the upload hangs")
    printed = machine.run("search", "upload").stdout.decode()
    assert printed.startswith("Nothing in force")
    assert "the upload hangs\n  unconfirmed · said by you" in printed


@pytest.mark.parametrize(("host", "an_id"), [("claude", "--help"), ("claude", ""), ("codex", "a b"), ("generic", "a")])
def test_no_resume_command_is_made_up(host, an_id):
    assert host_named(host).resume_command(an_id, "/code/shop") is None
