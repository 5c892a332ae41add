import json
import os

import attrs
import pytest

from carpeos.domain.turn import Place, Turn
from carpeos.errors import InvalidInput
from carpeos_adapters.hosts.captures import TAIL_BYTES, turns_of
from tests.intake.samples import (
    CLAUDE,
    CODEX,
    DECISION,
    EXCHANGE,
    GENERIC,
    NOW,
    RULE,
    TURN_ID,
    claude_line,
    codex_header,
    codex_item,
    hook,
    jsonl,
    said,
    save,
)

PROMPT = {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "cwd": "/code/shop", "prompt": DECISION}
STOP = {"hook_event_name": "Stop", "session_id": "s1", "cwd": "/code/shop"}
GROK = {"hookEventName": "user_prompt_submit", "sessionId": "s1", "promptId": "t1", "prompt": DECISION}
CURSOR = {"conversation_id": "s1", "generation_id": "t1", "workspace_roots": ["/code/shop"], "user_email": "a@b.c"}


def identity(turns):
    return [(turn.provider, turn.session_id, turn.turn_id, turn.speaker, turn.text) for turn in turns]


@pytest.mark.parametrize(("host", "id_name", "history"), [("claude", "prompt_id", CLAUDE), ("codex", "turn_id", CODEX)])
def test_hooks_and_their_transcript_agree(turns_in, host, id_name, history):
    ids = {id_name: TURN_ID}
    hooked = hook(host, **PROMPT, **ids) + hook(host, **STOP, **ids, last_assistant_message="Noted.")
    assert identity(hooked) == identity(turns_in(history))
    assert said(hooked) == EXCHANGE


def test_notify_gives_the_latest_exchange_in_order():
    fields = {
        "thread-id": "s1",
        "turn-id": "t2",
        "input-messages": ["yes", DECISION],
        "last-assistant-message": "Noted.",
    }
    prompt, reply = hook("codex", type="agent-turn-complete", **fields)
    assert identity([prompt, reply]) == [("codex", "s1", "t2", *turn) for turn in EXCHANGE]
    assert prompt.said_at < reply.said_at


@pytest.mark.parametrize(
    ("host", "fields", "environment"),
    [
        ("grok", GROK, {"GROK_HOOK_EVENT": "user_prompt_submit"}),
        ("grok", GROK | {"timestamp": "2026-03-02T09:00:00Z"}, {}),
        ("cursor", CURSOR | {"hook_event_name": "beforeSubmitPrompt", "prompt": DECISION}, {}),
        ("cursor", PROMPT, {"CURSOR_VERSION": "2.4"}),
        ("gemini", PROMPT | {"hook_event_name": "BeforeAgent"}, {}),
        ("codex", PROMPT | {"transcript_path": "C:\\codex\\rollout-1.jsonl"}, {}),
    ],
)
def test_a_turn_that_two_hook_files_report_is_the_same(host, fields, environment):
    [turn] = hook("claude", environment, **fields)
    assert (turn.provider, turn.session_id, turn.text) == (host, "s1", DECISION)
    assert hook(host, environment, **fields) == [turn]


def test_an_inherited_variable_does_not_rename_the_host():
    inherited = {"CURSOR_VERSION": "2.4"}
    assert hook("claude", inherited, **PROMPT, prompt_id="t1")[0].provider == "claude"
    assert hook("codex", inherited, **PROMPT)[0].provider == "codex"


@pytest.mark.parametrize(("name", "host"), [("dsb", "deepseek_build"), ("gajae", "gjc"), ("Reasonix", "reasonix")])
def test_other_providers_and_spellings(name, host):
    [turn] = hook(name, event="UserPromptSubmit", sessionId=7, created_at="2026-03-02T09:00:00Z", prompt=DECISION)
    assert (turn.provider, turn.session_id, turn.said_at.hour) == (host, "7", 9)


def test_cursors_reply_keeps_no_address():
    expected = Turn(text="Noted.", speaker="assistant", provider="cursor", session_id="s1", turn_id="t1")
    [turn] = hook("cursor", **CURSOR, hook_event_name="afterAgentResponse", text="Noted.")
    assert attrs.evolve(turn, said_at=None, place=None) == expected
    assert turn.place == Place(path="/code/shop")


@pytest.mark.parametrize(
    "fields",
    [
        PROMPT | {"agent_id": "a1"},
        PROMPT | {"prompt": f"<task-notification>{RULE}</task-notification>"},
        GROK | {"subagentType": "explore"},
        STOP | {"reason": "shutdown", "lastAssistantMessage": RULE},
        STOP | {"hook_event_name": "SubagentStop", "last_assistant_message": RULE},
        STOP | {"hook_event_name": "PostToolUse", "tool_name": "mcp__carpeos__memory_search", "tool_response": RULE},
        STOP | {"hook_event_name": "PostCompact", "compact_summary": RULE},
    ],
)
def test_subagents_tools_and_summaries_give_nothing(fields):
    assert hook(**fields) == []


@pytest.mark.parametrize("event", ["Stop", "SessionEnd", "PreCompact"])
def test_missing_text_is_recovered_up_to_when_the_hook_ran(tmp_path, event):
    later = claude_line(RULE, timestamp="2026-03-02T11:00:00Z")
    path = save(tmp_path / "s1.jsonl", CLAUDE + jsonl(later))
    assert said(hook(hook_event_name=event, session_id="s1", transcript_path=str(path))) == EXCHANGE


def test_recovery_reads_only_the_header_and_the_tail(tmp_path):
    filler = codex_item("CommandExecution", "ok " * (TAIL_BYTES // 3))
    history = jsonl(codex_header(), codex_item("UserMessage", RULE), filler, codex_item("UserMessage", DECISION))
    turns = hook("codex", **STOP, transcript_path=str(save(tmp_path / "rollout-1.jsonl", history)))
    assert identity(turns) == [("codex", "s1", TURN_ID, "human", DECISION)]


def test_recovery_reads_nothing_but_a_hosts_transcript(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "pipe", tmp_path / "gone", tmp_path, save(tmp_path / "data.jsonl", GENERIC), "x" * 5000):
        assert hook(**STOP, transcript_path=str(path)) == []


@pytest.mark.parametrize(("encoding", "text"), [("utf-8-sig", "café"), ("utf-16", "café"), ("cp1252", "caf\ufffd")])
def test_a_terminals_encoding_loses_no_prompt(encoding, text):
    payload = json.dumps(PROMPT | {"prompt": "Write café"}, ensure_ascii=False).encode(encoding)
    assert turns_of(payload, provider="claude", environment={}, received_at=NOW)[1][0].text == f"Write {text}"


@pytest.mark.parametrize(
    "payload",
    [
        *(b"", b'{"prompt": "wombat', b'["wombat"]', b"\xff\xfe\x00", b"[" * 100_000, b'{"prompt": "wombat"}'),
        b'{"hook_event_name": "UserPromptSubmit", "prompt": {"wombat": 7}}',
    ],
    ids=range(7),
)
def test_an_unreadable_payload_is_refused_without_quoting_it(payload):
    with pytest.raises(InvalidInput, match="hook") as refusal:
        turns_of(payload, provider="claude", environment={}, received_at=NOW)
    assert "wombat" not in str(refusal.value)
    assert refusal.value.__cause__ is None
