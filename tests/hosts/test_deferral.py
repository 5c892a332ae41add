"""Routine turns wait for each other, and nothing that depends on them is wrong or missing meanwhile."""

import io
import json
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from carpeos.domain.candidate import Candidate, Policy, Span
from carpeos.domain.policies.promise import is_promising
from carpeos.domain.policies.rule_sets import DEFAULT_RULES
from carpeos_adapters import wiring
from carpeos_adapters.home import background, deferral, screening
from carpeos_adapters.home.briefs.briefer import Briefer
from carpeos_adapters.home.layout import DEFAULT_ZONE, ZoneFolder
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.home.spool_writer import tickets_in
from carpeos_cli.hooks import background as starter
from carpeos_cli.hooks import call, capture
from carpeos_cli.main import cli
from tests.core.test_reader import Model
from tests.hosts.support import recall, reminded, told
from tests.support import statements

TASK = "Fix the flaky checkout test."
RULE = "From now on use pnpm, never npm."
WITHOUT_A_CUE = "Invoices are immutable once sent."
CUED_FOR_THE_ENCODER = "Refunds belong to the ledger service."


class Encoder:
    """Agrees with the rules, and finds two more that they miss."""

    policy = Policy("test_encoder", 202)

    def extract(self, exchanges):
        return [
            [Candidate(span=Span(0, len(each.text)), kind="constraint", sure=True)]
            if each.text in (WITHOUT_A_CUE, CUED_FOR_THE_ENCODER)
            else [*DEFAULT_RULES.propose(each)]
            for each in exchanges
        ]


class Claude:
    """Runs the capture hook in this process, and notes each catch-up that would be started."""

    def __init__(self, machine, monkeypatch):
        self.machine, self.monkeypatch, self.starts, self.lines = machine, monkeypatch, [], 0
        self.folder = ZoneFolder(str(machine.home), DEFAULT_ZONE)
        self.transcript = machine.root / "s1.jsonl"
        self.transcript.touch()
        self.prompt_id = None
        monkeypatch.setenv("CARPEOS_HOME", str(machine.home))
        monkeypatch.setenv("CARPEOS_BACKGROUND", "on")
        for module in (wiring, screening):
            monkeypatch.setattr(module, "load_encoder", Encoder)
        for module in (capture, starter):
            monkeypatch.setattr(module, "start_catch_up", lambda *_, ended=None, **how: self.starts.append(how))

    def fire(self, event, provider="claude", **fields):
        payload = self.machine.payload(event, transcript_path=str(self.transcript), prompt_id=self.prompt_id, **fields)
        self.monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(payload)))
        capture.run(call.HookCall(["--provider", provider]))

    def write(self, role, *content):
        self.lines += 1
        line = {"type": role, "uuid": f"u{self.lines}", "sessionId": "s1", "cwd": str(self.machine.cwd)}
        line |= {"timestamp": datetime.now(UTC).isoformat(), "message": {"role": role, "content": content}}
        line |= {"promptId": self.prompt_id}
        with self.transcript.open("a") as lines:
            print(json.dumps(line), file=lines)

    def uses(self, name, given, result="", *, fails=False):
        an_id = f"call{self.lines}"
        self.write("assistant", {"type": "tool_use", "id": an_id, "name": name, "input": given})
        self.write("user", {"type": "tool_result", "tool_use_id": an_id, "content": result, "is_error": fails})

    def turn(self, prompt, work=lambda: None, provider="claude", reply="Done."):
        """Whether its end starts a catch-up that opens the store. If so, that has run."""
        before, self.prompt_id = len(self.starts), f"p{self.lines}"
        self.fire("UserPromptSubmit", provider, prompt=prompt)
        self.write("user", {"type": "text", "text": prompt})
        work()
        self.write("assistant", {"type": "text", "text": reply})
        self.fire("Stop", provider, last_assistant_message=reply)
        return len(self.starts) > before and background.catch_up(self.folder, mid_session=True, **self.starts[-1]) > 0

    def briefer(self):
        return Briefer(self.folder, Settings(self.folder.home), str(self.machine.cwd), "next")


@pytest.fixture
def claude(patient, monkeypatch):
    return Claude(patient, monkeypatch)


@pytest.mark.parametrize(
    "prompt",
    [
        RULE,
        "scratch that",
        "Wait, that was for the other repo",
        "We have moved to yarn for the app",
        "Remember: staging is read-only.",
        "Change of plan: the limit is 500.",
        "You can push to main now.",
        "Feel free to edit the lockfile again.",
        "The ban on lodash is lifted.",
        "We're back on npm for the app.",
        "Oops, cancel this. Fix the other test first.",
        f"Sorry, ignore this. {'Then look at the handler. ' * 20}",
        "That was another repo, sorry. Fix the build.",
        "yes, the second",
        "tabs not spaces",
        f"{'Then look at the handler. ' * 20} We decided on Postgres.",
        "今後はpnpmを使ってください",
        "以后都用 pnpm",
        "앞으로 pnpm만 써",
        "Los tests van al lado del archivo",
        "Тесты лежат рядом с файлом, fix the rest",
    ],
)
def test_a_cue_or_a_language_without_cues_is_promising(prompt):
    assert is_promising(prompt)


@pytest.mark.parametrize(
    "prompt", [TASK, "Why does the build hang?", "ログが流れない問題を直して", "帮我看看这个报错是什么原因"]
)
def test_a_task_is_routine(prompt):
    assert not is_promising(prompt)


def test_routine_turns_wait_until_enough_have_gathered(claude):
    turns = deferral.MOST_CAPTURES // 2
    assert [claude.turn(f"{TASK} Try {n}.") for n in range(turns)] == [False] * (turns - 1) + [True]
    assert (tickets_in(claude.folder.spool), deferral.has_deferred(claude.folder)) == ([], False)


@pytest.mark.parametrize("limit", ["LONGEST_WAIT_SECONDS", "MOST_BYTES"])
def test_they_do_not_wait_long_or_behind_a_long_transcript(claude, monkeypatch, limit):
    monkeypatch.setattr(deferral, limit, 0)
    assert claude.turn(TASK)


def test_a_promising_prompt_that_holds_nothing_is_looked_at_once_and_waits(claude):
    assert [claude.turn(TASK), claude.turn("Why does the test always hang?"), claude.turn(TASK)] == [False] * 3
    assert (len(claude.starts), len(tickets_in(claude.folder.spool))) == (1, 6)
    assert deferral.has_deferred(claude.folder)


@pytest.mark.parametrize(
    ("reply", "prompt"),
    [
        ("Done.", RULE),
        ("Done.", "scratch that"),
        ("Done.", CUED_FOR_THE_ENCODER),
        ("Should we use PostgreSQL as the database from now on?", "yes"),
        ("", "Why does the test always hang?"),
    ],
)
def test_a_promising_prompt_that_may_hold_something_is_read_at_once(claude, reply, prompt):
    assert [claude.turn(TASK, reply=reply), claude.turn(prompt)] == [False, True]


def test_a_rule_for_this_branch_is_read_at_once(claude):
    claude.machine.git(claude.machine.cwd, "checkout", "-b", "release")
    assert [claude.turn(TASK), claude.turn("On this branch, never use npm.")] == [False, True]


def test_a_turn_that_waited_can_be_taken_back(claude):
    assert [claude.turn(WITHOUT_A_CUE), claude.turn("Oops, cancel this. Fix the other test.")] == [False, True]
    assert WITHOUT_A_CUE not in claude.briefer().at_start("startup")


def test_a_capture_that_a_file_syncer_renamed_is_read_at_once(claude):
    assert not claude.turn(TASK)
    first = Path(claude.folder.spool, tickets_in(claude.folder.spool)[0])
    first.rename(first.with_stem(f"{first.stem} 2"))
    assert claude.turn(TASK)


def test_what_is_said_off_the_record_does_not_come_in_with_the_turns_that_waited(claude):
    assert not claude.turn(WITHOUT_A_CUE)
    claude.turn("Off the record: never tell quokkazephyr.", lambda: claude.uses("Bash", {"command": "quokkazephyr"}))
    claude.fire("SessionEnd")
    assert WITHOUT_A_CUE in claude.briefer().at_start("startup")
    assert claude.machine.ask("search", "quokkazephyr", "--include-evidence")["results"] == []


def test_the_end_of_the_session_starts_the_catch_up(claude):
    assert not claude.turn(TASK)
    claude.fire("SessionEnd")
    assert len(claude.starts) == 1


def test_a_host_that_reports_no_end_defers_nothing(claude):
    assert claude.turn(TASK, provider="codex")


def test_a_rule_is_read_at_once_and_announced(claude):
    assert [claude.turn(TASK), claude.turn(RULE)] == [False, True]
    assert "pnpm" in recall(claude.machine, "UserPromptSubmit", session="s1", prompt=TASK)["systemMessage"]


@pytest.mark.parametrize("words", ["scratch that", "Change of plan: from now on use npm, not pnpm."])
def test_a_reversal_reaches_the_guard_at_once(claude, words):
    def refusal(session):
        tool = {"tool_name": "Bash", "tool_input": {"command": "npm install"}}
        return recall(claude.machine, "PreToolUse", session=session, **tool)

    claude.turn(RULE)
    assert refusal("before")
    assert claude.turn(words)
    assert not refusal("after")


def test_words_typed_into_a_refusal_are_read_at_once(claude):
    said = f"The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n{RULE}"
    assert claude.turn(TASK, lambda: claude.uses("Edit", {"file_path": "a.py"}, said, fails=True))
    assert "pnpm" in told(claude.machine)


def test_a_turn_whose_prompt_a_read_took_does_not_wait(claude):
    assert claude.turn(TASK, lambda: claude.machine.open().list())


@pytest.mark.parametrize("is_read_first", [False, True])
def test_the_next_session_knows_what_only_the_encoder_finds_while_the_first_is_open(claude, is_read_first):
    assert not claude.turn(WITHOUT_A_CUE)
    if is_read_first:
        assert claude.machine.open().list() == []
    briefer = claude.briefer()
    assert WITHOUT_A_CUE in briefer.at_start("startup")
    assert (briefer.is_behind, deferral.has_deferred(claude.folder)) == (True, False)
    assert "immutable" in claude.briefer().news()


def test_what_the_encoder_had_no_time_for_at_the_start_comes_with_the_first_prompt(claude):
    claude.turn(RULE)
    assert not claude.turn(WITHOUT_A_CUE)
    with claude.monkeypatch.context() as slow:
        prepare = Briefer._prepare
        slow.setattr(Briefer, "_prepare", lambda briefer, prepared, _: prepare(briefer, prepared, False))
        brief = claude.briefer().at_start("startup")
    assert RULE in brief and WITHOUT_A_CUE not in brief
    rest = claude.briefer().on_prompt(TASK, b"")
    assert WITHOUT_A_CUE in rest and RULE not in rest
    assert claude.briefer().on_prompt(TASK, b"") == ""


def test_a_session_that_starts_while_the_encoder_is_at_work_does_not_take_the_brief_as_whole(claude):
    assert not claude.turn(WITHOUT_A_CUE)
    with deferral.TakeOver(claude.folder):
        with claude.machine.open() as by_the_rules:
            assert by_the_rules.list() == []
        assert WITHOUT_A_CUE in claude.briefer().at_start("startup")


def test_the_next_session_has_the_hand_off_and_the_lesson(claude):
    error = "ModuleNotFoundError: No module named 'quokka'"

    def work():
        claude.uses("Bash", {"command": "pytest"}, f"Exit code 1\n{error}", fails=True)
        claude.uses("Bash", {"command": "pip install quokka"})
        claude.uses("Bash", {"command": "pytest"}, "3 passed")

    assert not claude.turn(TASK, work)
    assert TASK in told(claude.machine, provider="codex")
    assert "pip install quokka" in reminded(claude.machine, error, provider="codex")


def test_a_reminder_does_not_wait_for_turns_about_other_things(claude):
    claude.turn("Always compress the nightly archives with zstandard.")
    claude.turn(TASK)
    assert "zstandard" in reminded(claude.machine, "How are the nightly archives compressed?")
    assert len(tickets_in(claude.folder.spool)) == 2


def test_a_reminder_waits_for_a_turn_about_the_same_thing(claude):
    claude.turn("Always compress the nightly archives with zstandard.")
    assert not claude.turn("The nightly archives are compressed with gzip.")
    reminded(claude.machine, "How are the nightly archives compressed?")
    assert tickets_in(claude.folder.spool) == []


def test_a_command_that_takes_deferred_turns_starts_the_catch_up(claude, monkeypatch):
    claude.turn(TASK)
    monkeypatch.chdir(claude.machine.cwd)
    cli.main(["list"], standalone_mode=False)
    assert len(claude.starts) == 1


def test_an_erasure_reaches_deferred_turns(claude):
    assert not claude.turn("Fix the quokkazephyr test.")
    claude.machine.ask("forget", "--matching", "quokkazephyr", "--yes")
    claude.fire("SessionEnd")
    background.catch_up(claude.folder)
    assert claude.machine.ask("search", "quokkazephyr", "--include-evidence")["results"] == []


def test_a_session_that_is_killed_in_a_later_turn_loses_nothing(claude):
    assert not claude.turn(WITHOUT_A_CUE)
    claude.fire("UserPromptSubmit", prompt=TASK)
    assert WITHOUT_A_CUE in claude.briefer().at_start("startup")


def test_a_request_to_remember_is_read_at_once(claude):
    assert claude.turn("Remember: the staging database is shared with the testers.")
    assert "staging database" in told(claude.machine)


@pytest.mark.parametrize("is_the_first_read", [False, True])
def test_a_turn_under_a_slow_clock_outdates_the_one_before_it(claude, is_the_first_read):
    def types(prompt, seconds_ago):
        with claude.monkeypatch.context() as clock:
            clock.setattr(call, "time", SimpleNamespace(time=lambda: time.time() - seconds_ago))
            claude.fire("UserPromptSubmit", prompt=prompt)

    types("From now on use npm instead of pnpm.", 60)
    if is_the_first_read:
        claude.machine.open().list()
    types("From now on use pnpm instead of npm.", 7200)
    types(last := "From now on use yarn instead of pnpm.", 7100)
    assert statements(claude.machine.open().list()) == [last]


def test_the_reader_gets_deferred_turns(claude):
    assert not claude.turn(TASK)
    claude.machine.open().read_sessions(model := Model())
    assert [turn.person for excerpts, _ in model.calls for excerpt in excerpts for turn in excerpt] == [TASK]


def test_sync_sends_deferred_turns(claude):
    machine, other = claude.machine, claude.machine.root / "other"
    invite = machine.ask("sync", "init", "--remote", machine.root / "remote")["invite"]
    assert not claude.turn(TASK)
    machine.ask("sync", "push")
    machine.ask("sync", "join", "--home", other, stdin=invite.encode())
    machine.ask("sync", "pull", "--home", other)
    assert TASK in statements(machine.ask("search", "flaky", "--include-evidence", "--home", other)["results"])


def test_a_subagent_is_not_given_a_rule_that_a_deferred_turn_reversed(claude):
    claude.turn(RULE)
    assert not claude.turn("We are replacing pnpm with yarn for the app.")
    assert RULE not in claude.briefer().for_subagent()
    assert "yarn" in claude.briefer().for_subagent()
