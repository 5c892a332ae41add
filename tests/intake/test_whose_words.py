"""Which words are the person's, as each host's payloads and histories tell it."""

import json
from datetime import timedelta

import pytest

from carpeos_adapters import in_memory
from carpeos_adapters.transcripts.speech import parts_of
from tests.intake.samples import (
    CLAUDE,
    CODEX,
    DECISION,
    NOW,
    RULE,
    SPECSTORY,
    TURN_ID,
    claude_line,
    codex_header,
    codex_item,
    codex_line,
    hook,
    jsonl,
    save,
    text_block,
)

PROMPT = {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "cwd": "/code/shop", "prompt": RULE}
STOP = {"hook_event_name": "Stop", "session_id": "s1", "last_assistant_message": "Done."}
QUESTION = {"id": "q", "question": "Which indent?", "options": [{"label": "Spaces", "description": "Four"}]}


def prompts(turns):
    return [(turn.text, turn.mark) for turn in turns if turn.speaker == "human"]


def command(name, arguments):
    return f"<command-name>/{name}</command-name>\n<command-args>{arguments}</command-args>"


@pytest.mark.parametrize(
    ("fields", "mark"),
    [
        ({"promptSource": "sdk", "turnOrigin": "sdk"}, "script"),
        ({"entrypoint": "sdk-py"}, "script"),
        ({"entrypoint": "claude-vscode", "promptSource": "sdk"}, None),
        ({"entrypoint": "sdk-cli", "promptSource": "typed"}, None),
        ({"isMeta": True, "promptSource": "system", "turnOrigin": "scheduled"}, "scheduled"),
        ({"promptSource": "system"}, "host"),
        ({"origin": {"kind": "task-notification"}}, "host"),
    ],
)
def test_claudes_line_tells_whose_a_prompt_is_to_import_and_both_hooks(tmp_path, turns_in, fields, mark):
    history = CLAUDE + jsonl(claude_line(RULE, minute=2, promptId="p2", **fields))
    assert prompts(turns_in(history)) == [(DECISION, None), (RULE, mark)]
    ids = {"transcript_path": str(save(tmp_path / "s1.jsonl", history)), "prompt_id": "p2"}
    assert prompts(hook(**STOP, **ids)) == ([(RULE, mark)] if mark else [])
    if "promptSource" in fields:
        assert prompts(hook(**PROMPT, **ids)) == [(RULE, mark)]


@pytest.mark.parametrize(
    ("environment", "mark"),
    [
        ({"CLAUDE_CODE_SESSION_ATTENDED": "0"}, "script"),
        ({"CLAUDE_CODE_ENTRYPOINT": "sdk-ts"}, "script"),
        ({"CLAUDE_CODE_SESSION_ATTENDED": "1", "CLAUDE_CODE_ENTRYPOINT": "cli"}, None),
    ],
)
def test_claudes_variables_tell_a_script_before_its_transcript_does(environment, mark):
    assert prompts(hook("claude", environment, **PROMPT)) == [(RULE, mark)]
    assert prompts(hook("codex", environment, **PROMPT)) == [(RULE, None)]


def test_words_that_the_model_scheduled_are_known_before_their_line_is_written(tmp_path):
    call = {"type": "tool_use", "id": "c1", "name": "CronCreate", "input": {"prompt": RULE}}
    path = save(tmp_path / "s1.jsonl", jsonl(claude_line([call], "assistant")))
    assert prompts(hook(**PROMPT, transcript_path=str(path))) == [(RULE, "scheduled")]


@pytest.mark.parametrize(
    ("header", "mark"),
    [({"source": "exec"}, "script"), ({"originator": "codex_sdk_ts"}, "script"), ({"source": "cli"}, None)],
)
def test_codexs_header_tells_a_script(tmp_path, turns_in, header, mark):
    history = jsonl(codex_header(**header), codex_item("UserMessage", RULE))
    path = save(tmp_path / "rollout-1.jsonl", history)
    assert prompts(turns_in(history)) == prompts(hook("codex", **PROMPT, transcript_path=str(path))) == [(RULE, mark)]


def test_a_scripts_codex_session_that_the_person_resumes_is_theirs_from_then_on(turns_in):
    resumed = codex_line("event_msg", type="task_started", turn_attribution={"turn_trigger": "user"})
    lines = [codex_header(source="exec"), codex_item("UserMessage", RULE), resumed, codex_item("UserMessage", DECISION)]
    assert prompts(turns_in(jsonl(*lines))) == [(RULE, "script"), (DECISION, None)]


def test_a_headless_grok_session_is_a_script(user_home):
    save(user_home / ".grok/sessions/%2Fcode%2Fshop/s1/summary.json", '{"session_kind": "headless"}')
    assert prompts(hook("grok", **PROMPT)) == [(RULE, "script")]
    assert prompts(hook("grok", **PROMPT | {"session_id": "s2"})) == [(RULE, None)]


@pytest.mark.parametrize(
    ("typed", "sent", "expected"),
    [
        (RULE, RULE, [(RULE, None)]),
        (None, RULE, [(RULE, "script")]),
        ("typed before a script resumed the session", RULE, [(RULE, "script")]),
        ("See @a", "See @src/a", [("See @src/a", None)]),
        (None, f"<hook_context>{DECISION}</hook_context>\n{RULE}", [(RULE, "script")]),
        (f"/review {DECISION}", f"{RULE} {DECISION}", [(f"{RULE} {DECISION}", "template"), (DECISION, None)]),
        ("See @a", f"See @a\n--- Content from referenced files ---\n{RULE}", [("See @a", None), (RULE, "file")]),
    ],
)
def test_geminis_log_tells_what_was_typed(tmp_path, typed, sent, expected):
    path = save(tmp_path / "chats" / "session-1.jsonl", "{}\n")
    entries = [("s0", RULE, -3600), ("s0", DECISION, -5), ("s1", typed, -1), ("s1", "/quit", 30)]
    log = [
        {"sessionId": session, "message": text, "timestamp": (NOW + timedelta(seconds=seconds)).isoformat()}
        for session, text, seconds in entries
        if text
    ]
    save(tmp_path / "logs.json", json.dumps(log))
    fields = PROMPT | {"hook_event_name": "BeforeAgent", "prompt": sent, "transcript_path": str(path)}
    assert prompts(hook("gemini", **fields)) == expected


@pytest.mark.parametrize(
    ("prompt", "own"),
    [
        (f"[Image #1] [Image #2] {RULE}", RULE),
        (f"/task {RULE}", RULE),
        (f'<pasted_content id="a1">\nA log.\n</pasted_content id="a1">\n{RULE}', RULE),
        *((text, text) for text in ("[Image #1] is how buttons must look.", "/api must always be versioned.")),
        *((text, text) for text in (f"Put this first:\n<system-reminder>\n{RULE}", f"<skill> is a tag. {RULE}")),
        (f"<pre-commit-hook>{RULE}</pre-commit-hook>", f"<pre-commit-hook>{RULE}</pre-commit-hook>"),
    ],
)
def test_the_persons_own_part_of_a_prompt(prompt, own):
    assert parts_of("human", [prompt])[0] == (own, None)


def test_a_commands_arguments_are_the_same_turn_in_a_transcript_and_a_hook(turns_in):
    [turn] = turns_in(jsonl(claude_line(command("task", RULE)), claude_line(command("rename", "shop"))))
    [live] = hook(**PROMPT | {"prompt": f"/task {RULE}"})
    assert (turn.text, turn.message) == (live.text, live.message) == (RULE, f"/task {RULE}")


def test_newly_kept_words_move_no_other_turns_position(turns_in):
    kept = [claude_line(command("task", RULE)), claude_line(RULE, promptSource="system")]
    assert turns_in(jsonl(*kept, claude_line(DECISION, minute=5)))[-1].turn_id == "1"


def test_specstorys_template_is_not_the_persons(turns_in):
    expanded = f"_**User**_\n\n{command('review', '')}\n\n_**User**_\n\n{RULE}\n\n_**User**_"
    assert prompts(turns_in(SPECSTORY.replace("_**User**_", expanded))) == [(RULE, "template"), (DECISION, None)]


def test_an_answer_follows_its_question_by_import_and_at_the_turns_end(tmp_path, turns_in):
    call = claude_line([{"type": "tool_use", "id": "c1", "name": "AskUserQuestion"}], "assistant", 2)
    form = {"questions": [QUESTION], "answers": {"Which indent?": RULE}}
    claude = CLAUDE + jsonl(call, claude_line([{"type": "tool_result", "tool_use_id": "c1"}], toolUseResult=form))
    asked = json.dumps({"questions": [QUESTION, {"id": "key", "question": "The key?", "isSecret": True}]})
    answers = {"q": {"answers": ["None of the above", f"user_note: {RULE}"]}, "key": {"answers": ["hunter2"]}}
    codex = CODEX + jsonl(
        codex_line("response_item", type="function_call", name="request_user_input", call_id="c1", arguments=asked),
        codex_line("response_item", type="function_call_output", call_id="c1", output=json.dumps({"answers": answers})),
    )
    expected = [("assistant", "Which indent?\n1. Spaces: Four"), ("human", RULE)]
    for host, history in (("claude", claude), ("codex", codex)):
        live = hook(host, **STOP, transcript_path=str(save(tmp_path / f"{host}.jsonl", history)))
        assert [(turn.speaker, turn.text) for turn in turns_in(history)[2:]] == expected
        assert [(turn.speaker, turn.text) for turn in live[:-1]] == [("assistant", "Noted."), *expected]


def tree(*lines):
    """Each line is its text, its parent's text, and more fields. Replies start with `re`."""
    return jsonl(
        *(
            claude_line([text_block(text)], "assistant" if text.startswith("re") else "user", minute)
            | {"uuid": text, "parentUuid": parent, "promptId": text, **fields}
            for minute, (text, parent, fields) in enumerate(lines)
        )
    )


@pytest.mark.parametrize(
    ("rest", "rewound"),
    [
        ([("c", "re b", {})], []),
        ([("c", "re a", {})], ["b"]),
        ([("c", None, {})], ["a", "b"]),
        ([("c", "a line that is not there", {})], []),
        ([("c", "re a", {}), ("d", "re b", {})], ["c"]),
        ([("summary", "re a", {"isCompactSummary": True}), ("c", "summary", {})], []),
        ([("late", "re a", {"type": "progress"}), ("c", "late", {})], []),
    ],
)
def test_only_a_branch_that_the_person_left_is_rewound(turns_in, rest, rewound):
    history = tree(("a", None, {}), ("re a", "a", {}), ("b", "re a", {}), ("re b", "b", {}), *rest)
    assert [text for text, mark in prompts(turns_in(history)) if mark == "rewound"] == rewound


def test_each_codex_rollback_takes_back_the_latest_prompts_that_still_stand(turns_in):
    back = codex_line("event_msg", type="thread_rolled_back", num_turns=1)
    a, b, c, d = (codex_item("UserMessage", text) for text in "abcd")
    turns = turns_in(jsonl(codex_header(), a, b, c, back, back, d))
    assert prompts(turns) == [("a", None), ("b", "rewound"), ("c", "rewound"), ("d", None)]


@pytest.mark.parametrize(
    ("start", "day"),
    [
        ({"turn_id": TURN_ID}, "2025-08-19"),
        ({"turn_id": "external-import-turn-1", "started_at": 1750000000}, "2025-06-15"),
        ({"turn_id": "3"}, "2025-01-05"),
    ],
)
def test_a_copied_codex_turn_keeps_its_date(turns_in, start, day):
    headers = [codex_header(id="s2", forked_from_id="s1"), codex_header(timestamp="2025-01-05T09:00:00Z")]
    copied = [codex_line("event_msg", type="task_started", **start), codex_item("UserMessage", RULE)]
    own = codex_item("UserMessage", DECISION) | {"timestamp": "2026-03-02T09:00:30Z"}
    assert [str(turn.said_at.date()) for turn in turns_in(jsonl(*headers, *copied, own))] == [day, "2026-03-02"]


def test_a_yes_to_a_form_adopts_what_was_asked(turns_in):
    asked = {
        "question": "Should we use Redis for sessions?",
        "options": [{"label": "Yes (Recommended)"}, {"label": "No"}],
    }
    call = claude_line([{"type": "tool_use", "id": "c1", "name": "AskUserQuestion"}], "assistant")
    form = {"questions": [asked], "answers": {asked["question"]: "Yes (Recommended)"}}
    memory = in_memory()
    memory.ingest(
        turns_in(jsonl(call, claude_line([{"type": "tool_result", "tool_use_id": "c1"}], toolUseResult=form)))
    )
    assert [each.statement for each in memory.list(all_projects=True)] == ["Use Redis for sessions."]
