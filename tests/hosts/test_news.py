"""The person sees one line when something is kept, replaced or ended."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from carpeos import Turn
from carpeos_adapters.home.briefs.briefer import Briefer
from carpeos_adapters.home.settings import Settings
from tests.hosts.support import zone_of
from tests.support import statements


def shown(machine, event="UserPromptSubmit", **environment):
    payload = machine.payload(event, session="later", prompt="list the files")
    printed = machine.run("recall-hook", "--provider", "claude", stdin=payload, **environment).stdout
    return json.loads(printed or "{}").get("systemMessage", "")


def test_a_replacement_is_announced_once_and_can_be_undone(machine, patient):
    machine.types("Always use npm in this repo.")
    assert "kept “Always use npm in this repo”" in shown(machine, "SessionStart")
    machine.types("From now on use pnpm instead of npm.", session="s2")
    machine.run("catch-up")
    line = shown(machine)
    assert "“From now on use pnpm instead of npm” in place of “Always use npm in this repo”" in line
    assert "carpeos undo" in line
    assert shown(machine) == ""
    machine.ask("undo", "--decided-by", "human", "--human-confirmed")
    assert statements(machine.open().list()) == ["Always use npm in this repo."]
    assert shown(machine) == ""


def test_a_script_does_not_use_up_the_news(machine, patient):
    machine.types("Never deploy on Fridays.")
    assert shown(machine, "SessionStart", CLAUDE_CODE_ENTRYPOINT="sdk-cli") == ""
    assert "Fridays" in shown(machine, "SessionStart")


def test_what_is_old_or_was_asked_for_is_no_news(machine):
    memory = machine.open()
    memory.ingest([Turn(text="Never deploy on Fridays.", said_at=datetime.now(UTC) - timedelta(days=30))])
    memory.remember("Never use tabs.")
    memory.capture("Never commit \x1b[2Jgenerated files.")
    (sentence,) = memory.briefing().news().values()
    assert "generated files" in sentence
    assert sentence.isprintable()


def test_the_news_says_that_a_pin_is_lifted(machine):
    memory = machine.open()
    memory.remember("Always use npm in this repo.", pin=True)
    memory.capture("From now on use pnpm instead of npm.")
    (sentence,) = memory.briefing().news().values()
    assert sentence.endswith("in place of “Always use npm in this repo” (which lifts its pin)")


def news_in(machine, folder):
    briefer = Briefer(zone_of(machine).folder, Settings(str(machine.home)), str(folder), "later")
    briefer.at_start("startup")
    return briefer.news()


@pytest.mark.parametrize("branch", [None, "spike"])
def test_a_rule_that_a_permission_ends_is_announced_and_can_be_brought_back(machine, patient, branch):
    machine.open().remember("Never push to main.")
    machine.open().remember("Never use tabs.")
    if branch:
        machine.git(machine.cwd, "checkout", "-b", branch)
    memory, where = machine.open(), f" on branch {branch}" if branch else ""
    memory.capture("You can push to main now.")
    assert news_in(machine, machine.cwd) == (
        f"CarpeOS ended “Never push to main”{where} because you said “You can push to main now”."
        " `carpeos undo` takes it back."
    )
    memory.retract(memory.newest().id)
    assert statements(memory.list()) == ["Never use tabs.", "Never push to main."]
    assert news_in(machine, machine.cwd) == ""


def test_a_rule_that_is_ended_a_second_time_is_news_again(machine):
    memory, heard = machine.open(), set()
    for number in range(2):
        memory.capture("Never push to main.", session_id=f"ban{number}")
        memory.capture("You can push to main now.", session_id=f"leave{number}")
        assert [*memory.briefing().news()] == [memory.newest().id] and memory.newest().id not in heard
        heard.add(memory.newest().id)
    memory.retract(memory.newest().id)
    assert statements(memory.list()) == ["Never push to main."]


def test_a_permission_that_ends_nothing_is_no_news_and_nothing_to_undo(machine):
    memory = machine.open()
    kept = memory.remember("Never use tabs.")
    memory.capture("You can push to main now.")
    assert (memory.briefing().news(), memory.newest().id) == ({}, kept.id)


def test_the_news_offers_undo_only_where_that_takes_back_the_same_thing(machine, patient):
    blog, memory = machine.repository("blog"), machine.open()
    machine.open(project=blog).remember("Never publish drafts.")
    memory.capture("In all my projects, never use tabs.")
    assert f"`carpeos memory retract {memory.newest().id[:10]}" in news_in(machine, blog)
    assert "`carpeos undo`" in news_in(machine, machine.cwd)
