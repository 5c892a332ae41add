import json

from tests.intake.editors.samples import (
    CHAT,
    SHOP,
    antigravity_transcript,
    in_force,
    millis,
    own_words,
    proto,
    step,
    user_step,
    uuid,
    write_database,
)
from tests.intake.samples import DECISION, RULE, jsonl, read_file, said, save

SUMMARIES = "conversation_summaries (conversation_id, workspace_uris, parent_conversation_id)"


def test_the_fullest_of_a_conversations_files_is_read_once(carpeos, user_home):
    antigravity_transcript([user_step(0, DECISION)])
    for name in ("transcript.jsonl", "chunks/transcript/00000000.jsonl"):
        antigravity_transcript([user_step(0, "We decided <truncated 20 bytes>")], name=name)
    report = carpeos(user_home / ".gemini", "--json")
    assert (report["files"], report["turns"], list(in_force())) == (1, 1, [DECISION])


def test_a_subagents_conversation_is_known_by_any_record_of_it():
    steps = [user_step(0, RULE)]
    noted, listed, named = (
        antigravity_transcript(steps, chat=uuid(1), more=proto(5, CHAT.encode())),
        antigravity_transcript(steps, folder=None, chat=uuid(2)),
        antigravity_transcript(steps, folder=None, chat=uuid(3)),
    )
    report = f"Created the following subagents:\n{json.dumps({'conversationId': uuid(3)})}"
    parent = antigravity_transcript([user_step(0, DECISION), step(1, "INVOKE_SUBAGENT", report)], folder=None)
    rows = [(uuid(2), "[]", CHAT), (CHAT, json.dumps([f"file://{SHOP}"]), "")]
    write_database(parent.parents[4] / "conversation_summaries.db", {SUMMARIES: rows})
    assert [read_file(path)[0] for path in (noted, listed, named)] == [[], [], []]
    assert [(turn.text, turn.place.path) for turn in read_file(parent)[0]] == [(DECISION, SHOP)]


def test_the_list_of_typed_prompts_gives_the_folder_and_shows_a_script():
    typed = antigravity_transcript([user_step(0, DECISION)], folder=None)
    scripted = antigravity_transcript([user_step(0, RULE, minute=5)], chat=uuid(1))
    save(typed.parents[4] / "history.jsonl", jsonl({"display": DECISION, "timestamp": millis(0), "workspace": SHOP}))
    [[first], [second]] = (read_file(path)[0] for path in (typed, scripted))
    assert (first.mark, first.place.path, second.mark) == (None, SHOP, "script")


def test_a_rewound_prompt_is_not_the_persons():
    steps = [user_step(0, "Hello."), user_step(2, RULE), step(3, "PLANNER_RESPONSE", "OK."), user_step(2, DECISION, 9)]
    turns, _ = read_file(antigravity_transcript(steps))
    assert (own_words(turns), turns[-1].text, turns[-1].mark) == (["Hello.", DECISION], RULE, "rewound")


def test_an_answer_is_the_persons():
    call = {"name": "ask_question", "args": {"questions": [{"question": "Which?", "options": ["SQLite", "MySQL"]}]}}
    steps = [step(0, "PLANNER_RESPONSE", tool_calls=[call]), step(1, "ASK_QUESTION", "Created At: now\nA1: SQLite")]
    turns, _ = read_file(antigravity_transcript(steps))
    assert said(turns) == [("assistant", "Which?\n1. SQLite\n2. MySQL"), ("human", "SQLite")]
