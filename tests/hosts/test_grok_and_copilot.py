"""Grok Build and Copilot CLI, on a session that was recorded from each one's terminal interface.

In `history.jsonl` a test fails and is mended, the guard refuses two calls, the person answers a question, and a
subagent runs. `later.jsonl` has the turns after that, and `later-prompts.jsonl` what their prompt hooks were given.
"""

import json
import os
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from carpeos_adapters.home.session_switch import SessionSwitch
from carpeos_adapters.hosts.captures import turns_of
from carpeos_adapters.hosts.copilot import history as copilot_history
from carpeos_adapters.hosts.edits import lines_added
from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.hosts.setup.survey import obstacles_to, wiring_of
from tests.intake.samples import jsonl, read_file
from tests.support import statements

SAMPLES = Path(__file__).parent / "samples"
PROMPT, REPLY, RULE = "We decided to use SQLite for the local store.", "Noted: SQLite it is.", "Never use npm."
FORK = "0f0f0f0f-0000-4000-8000-000000000000"


class Recording:
    """One host's session, moved to the machine's project."""

    def __init__(self, host, machine):
        self.host, self.machine = host, machine
        self.id = self.payload("start")["session_id"]
        self.path = machine.user_home / self.payload("reply")["transcript_path"].removeprefix("~/")
        self.path.parent.mkdir(parents=True)
        if host == "grok":
            self.path.with_name("summary.json").write_text(self.text("summary.json"))

    def text(self, *names):
        text = "".join((SAMPLES / self.host / name).read_text() for name in names)
        return text.replace("/home/user/shop", str(self.machine.cwd))

    def payload(self, name, **changes):
        return json.loads(self.text(f"{name}.json")) | changes

    def later_prompts(self):
        return list(map(json.loads, self.text("later-prompts.jsonl").splitlines()))

    def write(self, *names):
        self.path.write_text(self.text(*names))

    def hook(self, hook, payload, provider=None):
        done = self.machine.run(f"{hook}-hook", "--provider", provider or self.host, stdin=json.dumps(payload).encode())
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    def live(self, payload):
        sent, now = json.dumps(payload).encode(), datetime.now(UTC)
        recovered, live = turns_of(sent, provider=self.host, environment={}, received_at=now)
        return [*recovered, *live]

    def prompts(self):
        return prompts_in(read_file(self.path)[0])

    def evidence(self):
        return [(each.source.speaker, each.statement) for each in self.machine.open().list(kind="evidence")]


def prompts_in(turns):
    return [(turn.text[:30], turn.mark) for turn in turns if turn.speaker == "human"]


@pytest.fixture
def patient(patient, monkeypatch):
    monkeypatch.setenv("HOME", str(patient.user_home))
    return patient


@pytest.fixture
def grok(patient):
    return Recording("grok", patient)


@pytest.fixture
def copilot(patient):
    return Recording("copilot", patient)


@pytest.fixture(params=["grok", "copilot"])
def session(request, patient):
    return Recording(request.param, patient)


def test_hooks_and_import_store_one_turn_once_with_its_work(session):
    session.hook("capture", session.payload("prompt"))
    assert session.evidence() == [("human", PROMPT)]
    session.write("history.jsonl")
    for provider in (session.host, "claude"):
        session.hook("capture", session.payload("reply"), provider)
    live = session.evidence()
    assert {("human", PROMPT), ("assistant", REPLY), ("tool", "Edited:\nfixed.py"), ("human", "Redis")} <= {*live}
    assert ("assistant", "Always use spaces in Go.") in live, "a subagent's task is the assistant's"
    assert not any("npm" in text or "package-lock" in text or "INJECTED" in text for _, text in live)
    assert session.machine.ask("import")["turns"] == 0
    memory = session.machine.open()
    assert [each.confirmed_at for each in memory.list() if each.statement == PROMPT] == [()]
    assert any(text.startswith("Which queue should we use?\n1. Redis") for _, text in live)
    assert {each.source.provider for each in memory.list(kind="evidence")} == {session.host}


def test_a_fix_is_told_after_the_same_failure(session):
    session.write("history.jsonl")
    session.machine.ask("import")
    told = session.hook("recall", session.payload("silent-tool", session_id="next", sessionId="next"))
    assert "fixed.py" in told
    assert lines_added(HOSTS[session.host], session.id, ["fixed.py"], 0, 2**32) == ["import quokka_shim"]


@pytest.mark.parametrize(("call", "rule"), [("command", "Never run `sh run_tests`."), ("edit", "Never edit fixed.py.")])
def test_a_call_that_goes_against_a_rule_is_refused(session, call, rule):
    session.machine.open().remember(rule)
    answer = json.loads(session.hook("recall", session.payload(f"silent-{call}")))["hookSpecificOutput"]
    assert answer["permissionDecision"] == "deny"
    assert rule in answer["permissionDecisionReason"]


def test_a_forks_copies_stay_the_first_sessions(session):
    text = session.text("history.jsonl").replace(f'"sessionId":"{session.id}"', f'"sessionId":"{FORK}"')
    if session.host == "copilot":
        message = f'Forked from "a (b)" ({session.id}) as "a (fork)" ({FORK}).'
        text += json.dumps({"type": "session.info", "data": {"infoType": "fork", "message": message}})
    (path := session.path.parent.with_name(FORK) / session.path.name).parent.mkdir()
    path.write_text(text)
    session.write("history.jsonl")
    assert read_file(path) == read_file(session.path)


def test_the_brief_comes_again_after_a_compaction(session):
    session.machine.open().remember(RULE)
    is_grok = session.host == "grok"
    next_chance = session.payload("silent-command") if is_grok else session.payload("prompt", prompt="Go on.")
    assert (session.hook("recall", session.payload("start")) + session.hook("recall", next_chance)).count(RULE) == 1
    assert session.hook("recall", next_chance) == ""
    event = "PostCompact" if is_grok else "PreCompact"
    assert session.hook("recall", session.payload("start", hook_event_name=event)) == ""
    assert RULE in session.hook("recall", next_chance)


def test_a_turn_that_never_ended_is_collected(session):
    session.hook("capture", session.payload("prompt"))
    session.write("history.jsonl")
    [note] = session.machine.home.rglob("open-turns/*")
    os.utime(note, (session.path.stat().st_mtime - 60,) * 2)
    session.machine.ask("last")
    assert ("tool", "Edited:\nfixed.py") in session.evidence()


# Grok Build


def test_grok_gets_the_brief_once_without_the_store_though_it_runs_claude_codes_hooks_too(grok):
    grok.machine.ask("setup", "hooks", "install", "--apply", "--hosts", "claude,grok")
    grok.machine.open().remember(RULE)
    assert grok.hook("recall", grok.payload("start")) == ""
    for provider in ("grok", "claude"):
        grok.hook("capture", grok.payload("prompt"), provider)
    call = grok.payload("silent-command", tool_name="list_dir", tool_input={})
    assert [RULE in grok.hook("recall", call, each) for each in ("claude", "grok", "grok")] == [False, True, False]
    assert len(list(grok.machine.home.rglob("spool/*"))) == 2, "its own prompt waits for the turn's end"


def test_a_grok_subagent_is_given_the_rules_with_its_first_call(grok):
    grok.machine.open().remember(RULE)
    call = grok.payload("silent-command", session_id="child", subagentType="explore")
    first, second = grok.hook("recall", call), grok.hook("recall", call)
    assert (RULE in first, "memory_propose_claim" in first, second) == (True, False, "")


def test_a_refusal_fits_in_what_grok_passes_on_and_leaves_the_brief_owed(grok):
    grok.machine.open().remember(f"Never edit fixed.py, because {'it is very old and ' * 20}brittle.")
    reason = json.loads(grok.hook("recall", grok.payload("silent-edit")))["hookSpecificOutput"]
    assert len(reason["permissionDecisionReason"]) == 256
    assert reason["permissionDecisionReason"].endswith("repeat the call.")
    assert "recalled by CarpeOS" in grok.hook("recall", grok.payload("silent-edit"))


def test_groks_expansions_and_rewound_prompts_are_not_the_persons(grok):
    assert [mark for _, mark in prompts_in(grok.live(grok.later_prompts()[0]))] == ["template"]
    grok.write("history.jsonl", "later.jsonl")
    assert grok.prompts()[2:] == [
        ("# /loop [cut] Always deploy at", "template"),
        ("1h Always deploy at midnight.", None),
        ("Never use floats for prices.", "rewound"),
    ]


@pytest.mark.parametrize(
    ("kind", "is_headless_now", "first", "later"),
    [("headless", True, "script", "script"), ("headless", False, "script", None), (None, True, None, "script")],
)
def test_a_grok_session_may_be_resumed_in_the_other_way(grok, kind, is_headless_now, first, later):
    grok.write("history.jsonl", "later.jsonl")
    resumed = {"is_non_interactive": is_headless_now, "build_timestamp_utc": grok.payload("reply")["timestamp"]}
    grok.path.with_name("prompt_context.json").write_text(json.dumps(resumed))
    grok.path.with_name("summary.json").write_text(json.dumps({"session_kind": kind}))
    (_, first_mark), *_, (_, last_mark) = grok.prompts()
    assert (first_mark, last_mark) == (first, later or "rewound")


def test_grok_joins_a_replys_chunks_and_skips_a_subagents_file(grok):
    lines = grok.text("history.jsonl").splitlines(keepends=True)
    [chunk], hook = [each for each in lines if "agent_message_chunk" in each], lines[0]
    stop = hook.replace("user_prompt_submit", "stop")
    grok.path.write_text("".join(lines).replace(chunk, chunk.replace(REPLY, "No") + stop + chunk.replace("No", "")))
    assert read_file(grok.path)[0][-1].text == REPLY
    grok.path.with_name("summary.json").write_text('{"session_kind": "subagent"}')
    assert read_file(grok.path) == ([], [])


def test_grok_loads_rule_files_only_in_a_trusted_folder(grok, monkeypatch):
    monkeypatch.chdir(grok.machine.cwd)
    files = {"AGENTS.md": ["more.md"], "more.md": [], "GEMINI.md": [], "web/AGENTS.md": [], ".claude/rules/a.md": []}
    assert HOSTS["grok"].loads(files, None) == set()
    (HOSTS["grok"].folder / "trusted_folders.toml").write_text(f"[folders.'{Path.cwd()}']\ntrusted = true\n")
    assert HOSTS["grok"].loads(files, None) == {"AGENTS.md", ".claude/rules/a.md"}
    assert HOSTS["copilot"].loads(files, None) == {"AGENTS.md", "more.md", "GEMINI.md"}


def test_doctor_names_what_stops_their_hooks(grok):
    host, project = HOSTS["grok"], grok.machine.cwd
    (host.folder / "managed_config.toml").write_text("allow_managed_hooks_only = true")
    (host.folder / "disabled-hooks").write_text("global/carpeos:stop[0].hooks[0]\n")
    (project / ".github/copilot").mkdir(parents=True)
    (project / ".github/copilot/settings.json").write_text('{"disableAllHooks": true}')
    assert "allow_managed_hooks_only" in obstacles_to(host, project)[0]
    assert [each.status for each in host.checks(wiring_of(host))] == ["warning"]
    assert "disableAllHooks" in obstacles_to(HOSTS["copilot"], project)[0]


# Copilot CLI


def test_copilots_reply_is_waited_for_but_not_for_ever(copilot, monkeypatch):
    stop, naps = copilot.payload("reply"), []
    ended = datetime.fromisoformat(stop["timestamp"]).timestamp()
    clock = SimpleNamespace(time=lambda: ended + sum(naps), sleep=naps.append)
    monkeypatch.setattr(copilot_history, "time", clock)
    assert copilot.live(stop) == []
    assert round(sum(naps)) == 5
    clock.time, clock.sleep = lambda: ended, lambda _: copilot.write("history.jsonl")
    assert copilot.live(stop)[-1].text == REPLY


def test_copilots_expansions_and_scheduled_prompts_are_not_the_persons(copilot):
    early = [mark for each in copilot.later_prompts() for _, mark in prompts_in(copilot.live(each))]
    assert early == ["template", "scheduled", "template", None]
    copilot.write("history.jsonl", "later.jsonl")
    assert copilot.prompts()[2:] == [
        ("The user explicitly invoked th", "template"),
        ("the lexer", None),
        ("[Scheduled prompt #1]\nAlways d", "scheduled"),
        ("The user has requested a [cut]", "template"),
        ("Review: the parser", None),
        ("Never use floats for prices.", None),
    ]
    assert copilot.live(copilot.payload("prompt", prompt="<system_notification>", timestamp=1e9)) == []


@pytest.mark.parametrize(
    ("recorded", "instead"),
    [("You are [cut]", "You are running in non-interactive mode"), (f'"content":"{PROMPT}"', '"content":"/new"')],
)
def test_copilots_history_takes_back_a_prompt_that_was_read_before_it(copilot, recorded, instead):
    copilot.hook("capture", copilot.payload("prompt"))
    assert statements(copilot.machine.open().list()) == [PROMPT]
    copilot.path.write_text(copilot.text("history.jsonl").replace(recorded, instead))
    copilot.hook("capture", copilot.payload("reply"))
    assert PROMPT not in statements(copilot.machine.open().list())
    assert [text for _, text in copilot.evidence()].count(PROMPT) == 1


def test_off_the_record_is_heard_behind_copilots_request_for_a_plan(copilot):
    prompt = f"[[PLAN]] {'Make a plan. ' * 30}\n\nMy request: off the record {'and so on ' * 20}"
    copilot.hook("capture", copilot.payload("prompt", prompt=prompt))
    assert SessionSwitch(str(copilot.machine.home), copilot.id).is_off


def test_copilot_is_answered_in_its_own_form_and_its_subagent_too(copilot):
    copilot.machine.open().remember(RULE)
    for name in ("start", "subagent-start"):
        assert RULE in json.loads(copilot.hook("recall", copilot.payload(name)))["additionalContext"]


@pytest.mark.parametrize("transcript", ["/workspaceStorage/1/GitHub.copilot-chat/transcripts/chat.jsonl", None])
def test_vs_code_runs_both_files_and_is_heard_and_answered_once(copilot, transcript):
    copilot.machine.ask("setup", "hooks", "install", "--apply", "--hosts", "claude,copilot")
    copilot.machine.open().remember(RULE)
    copilot.machine.env |= {} if transcript else {"VSCODE_CWD": "/"}
    start, prompt = (
        copilot.payload(each, session_id="chat", transcript_path=transcript) for each in ("start", "prompt")
    )
    assert copilot.hook("recall", start, "claude") == ""
    assert RULE in json.loads(copilot.hook("recall", start))["hookSpecificOutput"]["additionalContext"]
    for provider in ("claude", "copilot"):
        copilot.hook("capture", prompt, provider)
    heard = [(each.source.provider, each.confirmed_at) for each in copilot.machine.open().list(kind="decision")]
    assert heard == [("vscode", ())]


def test_copilots_patches_and_long_commands_are_seen(copilot):
    patch = "*** Begin Patch\n*** Add File: fixed.py\n+x\n*** End Patch\n"
    copilot.machine.open().remember("Never edit fixed.py.")
    assert "deny" in copilot.hook("recall", copilot.payload("silent-edit", tool_name="Edit", tool_input=patch))
    calls = [
        ("apply_patch", patch, "Added 1 file(s)"),
        ("bash", {"command": "make test"}, "<command started in background with shellId: 7>"),
        ("read_bash", {"shellId": "7"}, "broken\n<shellId: 7 completed with exit code 3>\n\nINJECTED"),
    ]
    lines = [
        {"type": f"tool.execution_{stage}", "data": {"toolCallId": tool, "toolName": tool, **data}}
        for tool, given, result in calls
        for stage, data in (
            ("start", {"arguments": given}),
            ("complete", {"success": 1, "result": {"content": result}}),
        )
    ]
    copilot.path.write_text(copilot.text("history.jsonl") + "\n".join(map(json.dumps, lines)))
    edit, command = read_file(copilot.path)[0][-2:]
    assert (edit.text, command.text) == (f"Edited:\n{copilot.machine.cwd}/fixed.py", "$ make test\n=> failed\nbroken")


def test_a_copilot_session_without_a_folder_does_not_join_the_project_that_imports_it(patient):
    copilot = Recording("copilot", patient)
    start, *rest = map(json.loads, copilot.text("history.jsonl").splitlines())
    del start["data"]["context"]
    copilot.path.write_text(jsonl(start, *rest))
    patient.ask("config", "exclude", patient.repository("diary"))
    report = patient.ask("import")
    assert (report["turns"], bool(report["unplaced"])) == (0, True)
