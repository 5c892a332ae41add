"""Gemini CLI and Qwen Code, on sessions that were recorded from their real clients against a mock model.

`terminal` was typed, and then resumed by a script. It has a file, a custom command, a paste and a subagent.
"""

import hashlib
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from carpeos.domain.turn import Turn
from carpeos_adapters import in_memory
from carpeos_adapters.hosts.captures import turns_of
from carpeos_adapters.hosts.edits import lines_added
from carpeos_adapters.hosts.gemini.chat import as_typed
from carpeos_adapters.hosts.gemini.tools import outcome_in
from carpeos_adapters.hosts.registry import HOSTS
from tests.hosts.support import told, zone_of
from tests.intake.samples import jsonl, read_file, save

SAMPLES = Path(__file__).parent / "samples"
PROJECT = "/home/user/shop"
PROJECT_HASH = hashlib.sha256(PROJECT.encode()).hexdigest()
DECISION = "We decided to use SQLite for the local store."
both = pytest.mark.parametrize("host", ["gemini", "qwen"])


class Recording:
    """A session's files, put where its host wrote them."""

    def __init__(self, user_home, host, name="terminal"):
        self.host, source = host, SAMPLES / host / name
        self.payloads = [json.loads(line) for line in (source / "hooks.jsonl").read_text().splitlines()]
        self.session = self.payloads[0]["session_id"]
        self.path = user_home / self.payloads[0]["transcript_path"].removeprefix("/home/user/")
        self.lines = [json.loads(line) for line in (source / "history.jsonl").read_text().splitlines()]
        self.log = user_home / f".{host}" / "tmp" / ("shop" if host == "gemini" else PROJECT_HASH) / "logs.json"
        save(self.log, (source / "logs.json").read_text() if (source / "logs.json").exists() else "[]")
        save(self.log.with_name(".project_root"), PROJECT)
        self.write()

    def write(self):
        save(self.path, "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in self.lines))

    def history(self):
        turns, problems = read_file(self.path)
        assert problems == []
        return turns

    def captured(self, payload):
        sent = json.dumps(payload | {"transcript_path": str(self.path)}).encode()
        at = datetime.fromisoformat(payload["timestamp"]) + timedelta(milliseconds=5)
        recovered, live = turns_of(sent, provider=self.host, environment={}, received_at=at)
        return [*recovered, *live]

    def live(self):
        return [turn for payload in self.payloads for turn in self.captured(payload)]


def prompts(turns):
    return list(dict.fromkeys((turn.text.partition("\n")[0], turn.mark) for turn in turns if turn.speaker == "human"))


def remembering(*batches):
    memory = in_memory(clock=lambda: datetime(2027, 1, 1, tzinfo=UTC))
    for turns in batches:
        memory.ingest(turns)
    memory.catch_up()
    return memory


def in_force(memory):
    return [record.statement for record in memory.list(all_projects=True)]


@both
@pytest.mark.parametrize("source", [Recording.history, Recording.live])
def test_only_what_was_typed_is_the_persons(user_home, host, source):
    said = prompts(source(Recording(user_home, host)))
    assert [each for each in said if each[1] != "file"] == [
        (DECISION, None),
        ("Look at @notes.txt now", None),
        ("Always answer in French. Audit: the lexer", "template"),
        ("the lexer", None),
        ("Never do thing 0.", "paste" if host == "qwen" else None),
        ("Delegate it.", None),
        ("Go on.", None),
        ("Always deploy at @notes.txt night.", "script"),
    ]
    assert said[2][1] == "file"


@both
def test_an_import_adds_nothing_to_what_the_hooks_stored(user_home, host):
    recording = Recording(user_home, host)
    memory = remembering(recording.live())
    assert memory.ingest(recording.history()).turns == 0
    shown = [turn.statement for turn in memory.transcript(recording.session).turns]
    assert shown[:2] == [DECISION, "Let me look."]
    assert (shown.count(DECISION), shown.count("Noted: SQLite it is.")) == (1, 1)
    assert not any("INJECTED" in each or "echo mine" in each for each in shown)
    assert "Never use yarn. Look around." in shown, "a subagent's task can be found"
    assert DECISION in in_force(memory)
    assert not any(word in each for each in in_force(memory) for word in ("yarn", "French", "tests", "night"))


@both
def test_commands_and_edits_are_recorded_and_an_edit_can_be_quoted(user_home, host):
    recording = Recording(user_home, host)
    recording.lines = json.loads(json.dumps(recording.lines).replace("ls missing", "make missing"))
    recording.write()
    failure, *edits = [turn.text for turn in recording.live() if turn.is_tool_record][:3]
    assert ("make missing" in failure, failure.endswith("No such file or directory")) == (True, True)
    assert edits == [f"Edited:\n{PROJECT}/a.py", f"Edited:\n{PROJECT}/b.py"]
    assert lines_added(HOSTS[host], recording.session, ["b.py"], 0, 2**32) == ["yak = 3"]


@pytest.mark.parametrize(
    ("result", "outcome"),
    [
        ("<untrusted_context>\nOutput: (empty)\nProcess Group PGID: 7\n</untrusted_context>", ("", 0)),
        ("Output: a\nExit Code: 3\nb\nExit Code: 2\n\n<hook_context>x</hook_context>", ("a\nExit Code: 3\nb", 2)),
        ("Command: a\nOutput: b\nError: (none)\nExit Code: 1\nSignal: (none)\n\n&lt;carpeos-memory&gt;x", ("b", 1)),
        ("Output: a\nSignal: 15\nProcess Group PGID: 7", None),
        ("Command was cancelled by user before it could complete.", None),
        ("Tool execution blocked: <carpeos-memory>No.</carpeos-memory>", None),
    ],
)
def test_a_commands_outcome(result, outcome):
    assert outcome_in(result) == outcome


def test_geminis_compression_and_retries_add_no_prompt_and_only_a_rewind_takes_one_back(user_home):
    turns = Recording(user_home, "gemini", "compressed").history()
    said = [(turn.text, turn.mark) for turn in turns if turn.speaker == "human"]
    typed = ("Use npm.", "pnpm.", "Ak me.", "Fourth.")
    assert said == [*((text, None) for text in typed), ("Fifth.", "rewound"), ("Sixth.", None)]
    replies = [turn.text for turn in turns if turn.speaker == "assistant"]
    assert (replies[0].partition("\n")[0], replies[1:]) == ("Which database?", ["Three.", "Four.", "Five.", "Six."])


def test_an_old_gemini_session_goes_to_the_project_with_its_hash_or_nowhere(user_home):
    messages = [{"id": "a", "type": "user", "content": DECISION}, {"id": "b", "type": "gemini", "content": "Noted."}]
    document = json.dumps({"sessionId": "s1", "projectHash": PROJECT_HASH, "messages": messages}, indent=2)
    path = save(user_home / ".gemini" / "tmp" / PROJECT_HASH / "chats" / "session-1.json", document)
    turns, [problem] = read_file(path)
    assert (turns, "folder is not recorded" in problem.reason) == ([], True)
    save(user_home / ".gemini" / "projects.json", json.dumps({"projects": {PROJECT: "shop"}}))
    assert [(turn.text, turn.place.path) for turn in read_file(path)[0]] == [(DECISION, PROJECT), ("Noted.", PROJECT)]


def test_qwens_prompts_from_an_editor_and_its_other_terminal_interface_are_typed(user_home):
    editor = Recording(user_home, "qwen", "editor")
    assert prompts(editor.live()) == prompts(editor.history()) == [("From the editor.", None)]
    terminal = Recording(user_home, "qwen")
    terminal.log.unlink()
    assert prompts(terminal.history())[0] == (DECISION, "script")
    terminal.path.with_suffix(".runtime.json").touch()
    assert prompts(terminal.history())[0] == prompts(terminal.captured(terminal.payloads[0]))[0] == (DECISION, None)


def test_qwen_sends_on_another_hooks_words_as_a_prompt(user_home):
    recording = Recording(user_home, "qwen")
    sent_on = {name: value for name, value in recording.payloads[0].items() if name != "submitted_prompt"}
    assert prompts(recording.captured(sent_on)) == [(DECISION, None)], "as in Vim mode"
    assert prompts(recording.captured(sent_on | {"prompt": "Always lint."})) == [("Always lint.", "host")]


def test_qwens_other_lines(tmp_path):
    def line(uuid, parent, kind, text="", **fields):
        message = {"message": {"parts": [{"text": "Hm.", "thought": True}, {"text": text}]}} if text else {}
        return {"uuid": uuid, "parentUuid": parent, "sessionId": "s1", "type": kind, **message, **fields}

    lines = (
        line("a", None, "system", subtype="slash_command", systemPayload={"phase": "invocation", "rawCommand": "/x"}),
        line("b", "a", "user", "First."),
        line(
            "c",
            "b",
            "user",
            "[Sent meanwhile] Also.",
            subtype="mid_turn_user_message",
            systemPayload={"displayText": "Also."},
        ),
        line("d", "c", "user", "Check again.", subtype="cron", provenance="system"),
        line("e", "d", "user", "A task ended.", subtype="notification", provenance="system"),
        line("f", "e", "user", "Second."),
        line("g", "e", "system", subtype="rewind"),
    )
    turns, _ = read_file(save(tmp_path / "chat.jsonl", jsonl(*lines)))
    assert prompts(turns) == [("First.", None), ("Also.", None), ("Check again.", "scheduled"), ("Second.", "rewound")]


@pytest.mark.parametrize(
    ("typed", "prompt", "expected"),
    [
        ("See [Pasted Content 4 chars] now", "See a. b now", [("See \n now", None), ("a. b", "paste")]),
        ("[Pasted Content 6 chars] Why?", "a. b Why?", [("Why?", None), ("a. b", "paste")]),
        ("[Pasted Content 1 chars]+[Pasted Content 1 chars] #2", "a+b", [("+", None), ("a", "paste"), ("b", "paste")]),
    ],
)
def test_a_paste_is_found_by_its_placeholder(typed, prompt, expected):
    assert [(turn.text, turn.mark) for turn in as_typed([Turn(text=prompt)], typed)] == expected


def test_a_paste_that_only_the_hook_was_shown_stays_a_paste():
    whole = Turn(text="Is this right? Never use npm.", session_id="s1", turn_id="t1")
    parts = as_typed([whole], "Is this right? [Pasted Content 14 chars]")
    assert in_force(remembering([whole])) == ["Never use npm."]
    assert in_force(remembering(parts, [Turn(text=whole.text, session_id="s1", turn_id="t1", origin_id="u1")])) == []


@both
def test_a_resumed_session_is_told_the_brief_again(patient, host):
    zone_of(patient).memory.remember("Never deploy on Fridays.")
    for source in ("startup", "resume"):
        assert "Fridays" in told(patient, provider=host, source=source)


def test_gemini_is_told_the_brief_once_more_after_a_compression(patient, user_home):
    zone_of(patient).memory.remember("Never deploy on Fridays.")
    path = save(user_home / "session.jsonl", "")

    def at_a_prompt():
        return told(patient, "BeforeAgent", provider="gemini", prompt="Go on.", transcript_path=str(path))

    assert ("Fridays" in told(patient, provider="gemini"), at_a_prompt()) == (True, "")
    [line] = (each for each in Recording(user_home, "gemini", "compressed").lines if "Got it." in json.dumps(each))
    path.write_text(json.dumps(line | {"timestamp": datetime.now(UTC).isoformat()}, separators=(",", ":")))
    assert ("Fridays" in at_a_prompt(), at_a_prompt()) == (True, "")


def test_qwens_history_follows_its_runtime_folder(user_home, monkeypatch):
    chats = user_home / "moved" / "projects" / "shop" / "chats"
    chats.mkdir(parents=True)
    assert HOSTS["qwen"].history() != [chats]
    monkeypatch.setenv("QWEN_RUNTIME_DIR", "~/moved")
    assert HOSTS["qwen"].history() == [chats]


def test_the_copies_in_a_fork_of_qwens_stay_the_first_sessions(user_home):
    recording = Recording(user_home, "qwen")
    lines = json.loads(json.dumps(recording.lines).replace(recording.session, "fork"))
    copies = (line | {"forkedFrom": {"sessionId": recording.session, "messageUuid": line["uuid"]}} for line in lines)
    assert read_file(save(recording.path.with_stem("fork"), jsonl(*copies)))[0] == recording.history()
