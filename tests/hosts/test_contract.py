"""Every registered host, on its samples.

They were recorded from the real clients against a mock model, with paths rewritten and the vendors' own text cut.
`docs/hosts.md` has the versions. Cursor's were written from its documents.
"""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from carpeos.domain.policies.failures import reads_as_failure
from carpeos_adapters.home.layout import find_home
from carpeos_adapters.hosts.captures import turns_of
from carpeos_adapters.hosts.payload import Payload
from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.hosts.setup.launcher import Launcher
from carpeos_adapters.hosts.setup.plan import plan_install, plan_uninstall
from carpeos_adapters.hosts.setup.survey import obstacles_to, wiring_of
from carpeos_adapters.hosts.tool_call import ToolCall
from tests.hosts.support import database_of, files_in
from tests.intake.samples import read_file

SAMPLES = Path(__file__).parent / "samples"
PROMPT, REPLY = "We decided to use SQLite for the local store.", "Noted: SQLite it is."

pytestmark = pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)


@pytest.fixture(autouse=True)
def history_in_place(host, user_home):
    """Where the reply's sample says that it is, if that is in the person's home."""
    if (named := Path(Payload(json.loads(sample(host, "reply")), {}, 0).transcript)).is_relative_to(user_home):
        named.parent.mkdir(parents=True)
        named.write_bytes((SAMPLES / host.name / "history.jsonl").read_bytes())


def sample(host, name):
    return (SAMPLES / host.name / f"{name}.json").read_bytes()


def captured(host, name, provider=None):
    recovered, live = turns_of(
        sample(host, name), provider=provider or host.name, environment={}, received_at=datetime.now(UTC)
    )
    return [*recovered, *live]


def commands(host, moment):
    """Its samples of a shell command, if setup gives it a hook at that moment. Each as it was sent, and as read."""
    if moment not in map(host.events.get, host.hooks) or not host.tools:
        pytest.skip("it has no such hook")
    for path in sorted((SAMPLES / host.name).glob("silent-*.json")):
        payload = Payload(json.loads(path.read_bytes()), {}, 0)
        if host.event_of(payload)[1] == moment and (command := ToolCall(host, payload).command):
            yield path.read_text(), command, payload


def identity(turn):
    return turn.provider, turn.session_id, turn.speaker, turn.text


def test_its_events_are_those_that_setup_installs_hooks_for(host):
    for moment in ("start", "prompt", "reply"):
        event, meaning = host.event_of(Payload(json.loads(sample(host, moment)), {}, 0))
        assert meaning == host.events[event] == moment


def test_a_prompt_is_the_persons_and_a_reply_the_assistants(host):
    [prompt], reply = captured(host, "prompt"), captured(host, "reply")[-1]
    assert (prompt.text, prompt.true_speaker, reply.text, reply.speaker) == (PROMPT, "human", REPLY, "assistant")
    assert (prompt.session_id, prompt.turn_id) == (reply.session_id, reply.turn_id)
    assert (prompt.provider, bool(prompt.session_id)) == (host.name, True)
    assert prompt.place.path.startswith("/home/user/")


def test_it_is_known_when_it_runs_claude_codes_hooks(host):
    assert [identity(turn) for turn in captured(host, "prompt", "claude")] == [identity(*captured(host, "prompt"))]


def test_other_events_give_no_turn(host):
    for name in ("start", *(path.stem for path in (SAMPLES / host.name).glob("silent-*"))):
        assert captured(host, name) == []


def test_its_history_has_the_turns_that_its_hooks_gave(host, tmp_path):
    history = next((SAMPLES / host.name).glob("history.*"), None)
    assert bool(host.formats()) == bool(host.history()) == bool(history)
    if host.formats():
        turns, problems = read_file(database_of(history, tmp_path / "db") if history.suffix == ".sql" else history)
        assert problems == []
        assert {identity(captured(host, name)[-1]) for name in ("prompt", "reply")} <= set(map(identity, turns))
        assert not any("INJECTED" in turn.text for turn in turns), "what a hook printed is no evidence"


def test_it_is_told_the_brief_if_it_listens(host, patient):
    patient.open().remember("Answer me in British English.", scope="personal")
    done = patient.run("recall-hook", "--provider", host.name, stdin=sample(host, "start"))
    assert ("British English" in json.dumps(json.loads(done.stdout or "{}"))) == host.takes_context


def test_a_command_that_breaks_a_rule_is_refused(host, patient):
    sent, command, _ = next(commands(host, "before_tool"))
    patient.open().remember("Never use npm.", scope="personal")
    allowed, refused = (
        patient.run("recall-hook", "--provider", host.name, stdin=sent.replace(command, each).encode()).stdout
        for each in ("pnpm install", "npm install")
    )
    assert (b'"deny"' in allowed, b'"deny"' in refused, b"Never use npm." in refused) == (False, True, True)


def test_a_failed_command_shows_its_error(host):
    assert any(
        (output := host.output_of(payload)) and (host.has_failed(payload) or reads_as_failure(command, output))
        for _, command, payload in commands(host, "after_tool")
    )


def test_its_hooks_import_nothing_heavy(host, patient):
    patient.open().remember("Answer me in British English.", scope="personal")
    patient.run("recall-hook", "--provider", host.name, stdin=sample(host, "start"))
    for hook, heavy in (("capture-hook", {"attrs", "pathlib", "typing"}), ("recall-hook", {"attrs"})):
        done = patient.run(hook, "--provider", host.name, stdin=sample(host, "prompt"), PYTHONPROFILEIMPORTTIME="1")
        imported = set(done.stderr.decode().split())
        assert ("carpeos_adapters.hosts.host" in imported, heavy & imported) == (True, set())


def test_setup_wires_it_where_it_was_moved_to_and_takes_it_all_out(host, user_home, monkeypatch):
    if host.folder_variable:
        monkeypatch.setenv(host.folder_variable, str(user_home / "moved"))
        assert all(path.is_relative_to(user_home / "moved") for path in (host.hooks_file, host.mcp_file))
    launcher, before = Launcher(find_home()), files_in(user_home)
    plan_install(launcher, [host], [host]).apply()
    wiring = wiring_of(host)
    assert (wiring.summary, wiring.missing_events, obstacles_to(host, user_home)) == ("hooks and MCP", [], [])
    plan_uninstall([host], [host]).apply()
    assert {path.parent for path in files_in(user_home).keys() - before} == {launcher.bin_dir}
