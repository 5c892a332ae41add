import json

import pytest

from carpeos.domain.turn import Place
from tests.intake.samples import (
    CLAUDE,
    CODEX,
    DECISION,
    EXCHANGE,
    RULE,
    claude_line,
    codex_header,
    codex_item,
    codex_line,
    jsonl,
    model_item,
    said,
    text_block,
)

REFUSAL = f"The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n{RULE}"


def attached(**attachment):
    return {"type": "attachment", "sessionId": "s1", "uuid": "q1", "attachment": attachment}


@pytest.mark.parametrize(
    "line",
    [
        claude_line(RULE, isMeta=True),
        claude_line(RULE, isCompactSummary=True),
        claude_line(RULE, isSidechain=True),
        claude_line(RULE, "assistant", isSidechain=True),
        claude_line(RULE, "assistant", isApiErrorMessage=True),
        claude_line([{"type": "tool_result", "content": [text_block(RULE)]}, text_block(RULE)]),
        attached(type="hook_additional_context", content=[RULE]),
        attached(type="queued_command", prompt=RULE, commandMode="task-notification"),
        {"type": "queue-operation", "operation": "enqueue", "content": RULE},
    ],
)
def test_claude_lines_that_nobody_typed(turns_in, line):
    assert said(turns_in(CLAUDE + jsonl(line))) == EXCHANGE


def test_a_prompt_typed_while_claude_works_is_the_persons(turns_in):
    turns = turns_in(CLAUDE + jsonl(attached(type="queued_command", prompt=RULE, commandMode="prompt")))
    assert said(turns) == [*EXCHANGE, ("human", RULE)]
    assert turns[-1].place == Place(path="/code/shop", branch="main")


@pytest.mark.parametrize(
    ("tool", "expected"), [("Edit", [("human", RULE)]), ("Bash", [("human", RULE)]), ("mcp__web__get", [])]
)
def test_the_reason_for_a_refusal_counts_unless_the_tool_could_have_printed_it(turns_in, tool, expected):
    call = claude_line([{"type": "tool_use", "id": "c1", "name": tool, "input": {}}], "assistant")
    result = claude_line([{"type": "tool_result", "tool_use_id": "c1", "is_error": True, "content": REFUSAL}])
    assert said(turns_in(jsonl(call, result))) == expected


def test_without_prompt_ids_the_same_words_twice_are_two_turns_in_order(turns_in):
    first, second = turns_in(jsonl(claude_line("yes", minute=5), claude_line("yes", minute=4)))
    assert first.turn_id != second.turn_id
    assert first.said_at < second.said_at


@pytest.mark.parametrize(
    ("history", "fork"),
    [(CLAUDE, CLAUDE.replace('"s1"', '"s2"')), (CODEX, jsonl(codex_header(id="s2", forked_from_id="s1")) + CODEX)],
    ids=["claude", "codex"],
)
def test_a_fork_is_a_session_of_its_own_whose_copies_are_known(turns_in, history, fork):
    origins = [turn.origin_id for turn in turns_in(history)]
    assert all(origins)
    assert [(turn.session_id, turn.origin_id) for turn in turns_in(fork)] == [("s2", origin) for origin in origins]


HEADER = {"id": "s1", "timestamp": "2025-06-01T09:00:00Z", "instructions": RULE}
ITEMS = [
    model_item("user", "<environment_context>\n  <cwd>/code/shop</cwd>\n</environment_context>"),
    model_item("user", f"<some_new_context>{RULE}</some_new_context>"),
    model_item("developer", RULE),
    model_item("user", DECISION),
    {"type": "function_call_output", "output": RULE},
    model_item("assistant", "Noted."),
]
EVENTS = [
    codex_line("event_msg", type="user_message", kind="user_instructions", message=RULE),
    codex_line("event_msg", type="user_message", kind="plain", message=DECISION),
    codex_line("event_msg", type="agent_message", message="Noted."),
]
CODEX_LAYOUTS = {
    "items": CODEX,
    "events": jsonl(codex_header(), *(codex_line("response_item", **item) for item in ITEMS), *EVENTS),
    "no events": jsonl(codex_header(), *(codex_line("response_item", **item) for item in ITEMS)),
    "bare": jsonl(HEADER, {"record_type": "state"}, *ITEMS),
    "document": json.dumps({"session": HEADER, "items": ITEMS}, indent=2),
}


@pytest.mark.parametrize("layout", CODEX_LAYOUTS)
def test_every_codex_layout_gives_each_turn_once(turns_in, layout):
    prompt, reply = turns = turns_in(CODEX_LAYOUTS[layout])
    assert said(turns) == EXCHANGE
    assert (prompt.provider, prompt.session_id, prompt.place.path) == ("codex", "s1", "/code/shop")
    assert prompt.said_at < reply.said_at


@pytest.mark.parametrize("mark", [{"thread_source": "subagent"}, {"source": {"subagent": "review"}}])
def test_a_codex_subagents_prompt_was_written_by_a_model(turns_in, mark):
    assert turns_in(jsonl(codex_header(id="s2", parent_thread_id="s1", **mark)) + CODEX) == []


def test_a_codex_session_resumed_elsewhere_leaves_its_repository(turns_in):
    turns = turns_in(CODEX + jsonl(codex_line("turn_context", cwd="/code/blog"), codex_item("UserMessage", RULE)))
    assert turns[0].place == Place(path="/code/shop", remote="git@example.com:acme/shop.git", branch="main")
    assert turns[-1].place == Place(path="/code/blog")
