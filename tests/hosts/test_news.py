"""The person sees one line when something is kept or replaced."""

import json
from datetime import UTC, datetime, timedelta

from carpeos import Turn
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
