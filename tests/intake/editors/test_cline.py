import json

from carpeos_adapters.home.importer.sources import find_sources
from tests.intake.editors.samples import (
    SHOP,
    cline_panel,
    cline_session,
    cline_task,
    message,
    millis,
    own_words,
    shown,
    tool_exchange,
)
from tests.intake.samples import DECISION, RULE, read_file, said, save

QUESTION = {"question": "Which database?", "options": ["SQLite", "PostgreSQL"]}
ASKED = ("assistant", "Which database?\n1. SQLite\n2. PostgreSQL")


def test_a_scripts_prompt_is_marked_and_a_subagents_left_out():
    [turn], _ = read_file(cline_session([message(0, "user", RULE)], interactive=False))
    assert turn.mark == "script"
    assert read_file(cline_session([message(0, "user", RULE)], agent="subagent")) == ([], [])


def test_a_workflows_text_is_not_the_persons(tmp_path):
    save(tmp_path / ".clinerules" / "workflows" / "style.md", f"---\nname: style\n---\n{RULE}\n")
    turns, _ = read_file(cline_session([message(0, "user", f"{RULE} {DECISION}")], str(tmp_path)))
    assert [(turn.text, turn.mark) for turn in turns] == [(RULE, "template"), (DECISION, None)]


def test_the_copy_of_a_resumed_task_is_passed_over():
    copy = [
        message(0, "user", f"[read_file] Result: {RULE}"),
        message(1, "user", "Warning: this is a legacy conversation."),
    ]
    assert own_words(read_file(cline_session([*copy, message(2, "user", DECISION)]))[0]) == [DECISION]


def test_an_answer_is_the_persons_in_both_stores():
    session = cline_session(tool_exchange(0, "ask_question", QUESTION, "SQLite"))
    task = cline_task([shown(0, "followup", QUESTION | {"selected": "SQLite"}, "ask")])
    assert said(read_file(session)[0]) == said(read_file(task)[0]) == [ASKED, ("human", "SQLite")]


def test_a_task_that_the_model_wrote_is_not_the_persons():
    summary = f"1. Current Work:\n{RULE}\n2. Key Technical Concepts:\nBilling"
    task = cline_task([shown(0, "text", summary), shown(1, "text", RULE), shown(2, "user_feedback", DECISION)])
    assert own_words(read_file(task)[0]) == [DECISION]


def test_what_the_model_was_sent_is_read_only_where_the_panels_file_is_gone():
    sent = [
        {"role": "user", "content": f"<task>\n{DECISION}\n</task>\n<environment_details>{RULE}</environment_details>"},
        {"role": "assistant", "content": "Noted.<read_file><path>a.md</path></read_file>"},
        {"role": "user", "content": f"[read_file for 'a.md'] Result:\n<feedback>{RULE}</feedback>"},
    ]
    path = cline_task(sent, name="api_conversation_history.json")
    listed = [{"id": str(millis(0)), "cwdOnTaskInitialization": SHOP}]
    save(path.parents[2] / "state" / "taskHistory.json", json.dumps(listed))
    turns, _ = read_file(path)
    assert (said(turns), turns[0].place.path) == ([("human", DECISION), ("assistant", "Noted.")], SHOP)
    assert find_sources([path])[0].path == path
    assert cline_task(cline_panel()) == find_sources([path])[0].path
