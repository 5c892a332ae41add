import json

import pytest

from carpeos_adapters.home.settings import Settings
from carpeos_adapters.transcripts import lines
from carpeos_adapters.transcripts.workspaces import path_of
from tests.intake.editors.samples import CHAT, SHOP, in_force, own_words, request, vscode_chat, whole_chat
from tests.intake.samples import DECISION, RULE, hook, read_file, save


def test_an_older_whole_chat_of_insiders_is_read_and_its_later_log_wins(carpeos):
    reference = {"kind": "inlineReference", "inlineReference": {"path": f"{SHOP}/billing.py"}}
    first = request(0, f"@workspace /fix {DECISION}", {"value": "See "}, reference, {"value": "."})
    first["message"]["parts"] = [{"kind": "agent"}, {"kind": "subcommand"}, {"kind": "text"}]
    where = {"editor": "Code - Insiders", "root": "AppData/Roaming"}
    turns, _ = read_file(vscode_chat(whole_chat(first), **where))
    assert [turn.text for turn in turns] == [DECISION, "See `billing.py`."]
    vscode_chat([{"kind": 0, "v": whole_chat(first, request(1, RULE))}], **where)
    report = carpeos("--json")
    assert (report["files"], report["human_turns"]) == (1, 2)


def test_buttons_notices_and_undone_requests_are_not_the_persons():
    marks = [{"confirmation": "Continue"}, {"isSystemInitiated": True}, {"shouldBeRemovedOnSend": {"requestId": "r"}}]
    chat = whole_chat(request(0, DECISION), *(request(1 + number, RULE, **mark) for number, mark in enumerate(marks)))
    assert own_words(read_file(vscode_chat(chat))[0]) == [DECISION]


def test_an_edited_request_leaves_force_and_a_retried_one_stays(carpeos):
    log = [{"kind": 0, "v": whole_chat(request(0, DECISION), request(1, RULE))}]
    vscode_chat(log)
    assert "said by you in VS Code" in carpeos()
    vscode_chat([*log, {"kind": 2, "k": ["requests"], "v": [request(2, DECISION)], "i": 0}])
    carpeos()
    assert list(in_force()) == [DECISION]


def test_a_change_that_cannot_be_made_is_named_and_the_rest_is_read():
    bad, good = {"kind": 1, "k": ["requests", 7, "result"]}, {"kind": 2, "k": ["requests"], "v": [request(0, DECISION)]}
    turns, problems = read_file(vscode_chat([{"kind": 0, "v": whole_chat()}, bad, {"kind": 9}, good]))
    assert (own_words(turns), [each.line for each in problems]) == ([DECISION], [2])


def test_a_chat_on_one_line_may_be_longer_than_the_limit_for_a_line():
    bulky = request(0, DECISION, result={"metadata": "a file " * (lines.MAX_LINE // 6)})
    assert own_words(read_file(vscode_chat([{"kind": 0, "v": whole_chat(bulky)}]))[0]) == [DECISION]


def test_a_rule_for_any_folder_of_a_window_holds(carpeos, tmp_path, user_home):
    workspace = save(tmp_path / "all.code-workspace", '{"folders": [{"path": "shop"}, {"path": "keys"}, // both\n]}')
    window = vscode_chat(whole_chat(request(0, DECISION)), folder=None).parent.parent
    save(window / "workspace.json", json.dumps({"workspace": workspace.as_uri()}))
    settings = Settings(str(user_home / ".carpeos"))
    settings.save({"folders": [{"path": str(tmp_path / "keys"), "exclude": True}]})
    assert carpeos("--json")["excluded"] == 1
    settings.save({"folders": []})
    carpeos()
    assert in_force()[DECISION].project == "shop"


def test_it_is_known_when_it_runs_claude_codes_hooks():
    transcript = f"C:\\Code\\User\\workspaceStorage\\w1\\GitHub.copilot-chat\\transcripts\\{CHAT}.jsonl"
    [turn] = hook(hook_event_name="UserPromptSubmit", session_id=CHAT, prompt=DECISION, transcript_path=transcript)
    assert (turn.provider, turn.session_id) == ("vscode", CHAT)


@pytest.mark.parametrize(
    ("location", "path"),
    [
        ("file:///code/my%20shop%23", "/code/my shop#"),
        ("file://C:/code/shop", "C:\\code\\shop"),
        ("file://server/share", "//server/share"),
        ({"scheme": "file", "path": "/c:/code/shop"}, "C:\\code\\shop"),
        ("vscode-remote://wsl%2Bubuntu/code/shop", SHOP),
        (f"vscode-remote://dev-container%2B{json.dumps({'hostPath': SHOP}).encode().hex()}/workspaces/shop", SHOP),
        ("vscode-vfs://github/acme/shop", None),
        ({"scheme": "untitled", "path": "/Untitled-1"}, None),
        ("shop", None),
    ],
)
def test_where_a_window_was_open(location, path):
    assert path_of(location) == path
