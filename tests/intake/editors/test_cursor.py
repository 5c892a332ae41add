import json
import os
import re
from datetime import timedelta

import attrs
import pytest

from carpeos_adapters.home.settings import Settings
from carpeos_adapters.wiring import open_memory
from tests.intake.editors.samples import (
    CHAT,
    SHOP,
    START,
    bubble,
    composer,
    cursor_chat,
    cursor_database,
    cursor_transcript,
    in_force,
    millis,
    own_words,
    query,
    state_database,
    transcript_line,
    user_folder,
    uuid,
)
from tests.intake.samples import DECISION, GENERIC, RULE, hook, read_file, save

OTHER_CHAT = uuid(99)
EARLIER_CHOICE = "We decided to use MySQL for billing."


def capture(prompt, generation_id):
    fields = {"conversation_id": CHAT, "generation_id": generation_id, "workspace_roots": [SHOP], "prompt": prompt}
    [turn] = hook("cursor", hook_event_name="beforeSubmitPrompt", **fields)
    with open_memory() as memory:
        memory.ingest([attrs.evolve(turn, said_at=START + timedelta(seconds=1))])
    return turn


@pytest.mark.parametrize("root", [".config", "Library/Application Support", "AppData/Roaming"])
def test_the_editors_chats_are_found_on_each_system_and_go_to_their_own_projects(carpeos, root):
    cursor_database(cursor_chat() | composer([bubble(9, RULE)], "/code/blog", OTHER_CHAT), root)
    assert "said by you in Cursor" in carpeos()
    assert {text: each.project for text, each in in_force().items()} == {DECISION: "shop", RULE: "blog"}


def test_an_older_chat_is_placed_by_the_window_that_lists_it():
    window = user_folder("Cursor") / "workspaceStorage" / "w1"
    state_database(window, settings={"composer.composerData": {"allComposers": [{"composerId": CHAT}]}})
    save(window / "workspace.json", json.dumps({"folder": "file:///c%3A/My%20Code/shop"}))
    old = {"composerId": CHAT, "createdAt": millis(0), "conversation": [{"type": 1, "bubbleId": "a", "text": DECISION}]}
    [turn], _ = read_file(cursor_database({f"composerData:{CHAT}": old}))
    assert (turn.text, turn.place.path, turn.said_at) == (DECISION, "C:\\My Code\\shop", START)


def test_subagents_and_cursors_own_prompts_are_not_the_persons():
    notice = "Briefly inform the user about the task result."
    parent = composer([bubble(0, DECISION), bubble(1, RULE, isSimulatedMsg=True)], subagentComposerIds=[OTHER_CHAT])
    child = composer([bubble(2, RULE)], chat=uuid(98), subagentInfo={"parentComposerId": CHAT})
    assert own_words(read_file(cursor_database(parent | child | composer([bubble(3, RULE)], chat=OTHER_CHAT)))[0]) == [
        DECISION
    ]
    assert read_file(cursor_transcript([query(RULE)], name=f"{CHAT}/subagents/{uuid(5)}")) == ([], [])
    lines = [
        query(notice),
        transcript_line(f"<system_notification>x</system_notification><user_query>{RULE}</user_query>"),
    ]
    assert own_words(read_file(cursor_transcript(lines, name=uuid(6)))[0]) == []
    assert capture(notice, uuid(7)).mark == "host"


def test_a_prompt_that_was_edited_away_leaves_force_and_can_be_said_anew(carpeos):
    first, replacement = bubble(0, RULE), bubble(1, DECISION)
    cursor_database(composer([first], hidden=[replacement]))
    carpeos()
    assert list(in_force()) == [RULE]
    cursor_database(composer([replacement], hidden=[first]))
    carpeos()
    assert list(in_force()) == [DECISION]
    cursor_database(composer([replacement, bubble(2, RULE)], hidden=[first]))
    carpeos()
    assert set(in_force()) == {DECISION, RULE}


def test_a_bad_record_is_named_and_the_rest_is_read():
    values = composer([bubble(0, RULE), bubble(1, DECISION)]) | {f"bubbleId:{CHAT}:{uuid(0)}": b'{"half'}
    turns, problems = read_file(cursor_database(values | {f"composerData:{OTHER_CHAT}": b"\xff"}))
    assert own_words(turns) == [DECISION]
    assert [OTHER_CHAT in problems[0].reason, uuid(0) in problems[1].reason] == [True, True]


@pytest.mark.parametrize("stores", [["editor"], ["transcript"], ["editor", "transcript"]])
def test_a_turn_that_the_hooks_captured_or_both_stores_have_is_stored_once(carpeos, stores):
    capture(DECISION, "another-id")
    if "editor" in stores:
        cursor_database(composer([bubble(0, DECISION), bubble(1, "Noted.", 2)]))
    if "transcript" in stores:
        cursor_transcript([query(DECISION), transcript_line("Noted, thanks.", "assistant")])
    report = carpeos("--json")
    assert (report["turns"], report["human_turns"]) == (1, 0)
    assert in_force()[DECISION].said_at == START + timedelta(seconds=1)


def test_an_undated_turn_outdates_nothing_and_keeps_its_time(carpeos, tmp_path):
    carpeos(save(tmp_path / "dated.jsonl", GENERIC))
    cursor_transcript([query(EARLIER_CHOICE), query(RULE)])
    assert "said by you in Cursor · undated" in carpeos()
    before = in_force()
    assert set(before) == {DECISION, RULE}
    path = cursor_transcript([query(EARLIER_CHOICE), query(RULE), query("Thanks.")])
    os.utime(path, (2e9, 2e9))
    assert carpeos("--json")["turns"] == 1
    assert in_force()[RULE].said_at == before[RULE].said_at


@pytest.mark.parametrize("time", [None, "Monday, Mar 2, 2026, 9:00 AM (UTC)"])
def test_a_turn_that_a_pause_could_hold_is_left_out(carpeos, user_home, time):
    pause = {"from": START.timestamp() + 10, "until": START.timestamp() + 50}
    Settings(str(user_home / ".carpeos")).save({"pauses": [pause]})
    os.utime(cursor_transcript([query(DECISION, time)]), (pause["until"], pause["until"]))
    assert carpeos("--json")["excluded"] == 1


@pytest.mark.parametrize("twin", [None, "my/shop.v2", "my-shop_v2/가게"])
def test_a_projects_name_gives_its_folder_only_if_one_folder_fits(tmp_path, twin):
    for name in filter(None, ("my-shop_v2", twin)):
        (tmp_path / name).mkdir(parents=True)
    name = re.sub(r"[\W_]+", "-", str(tmp_path / "my-shop_v2")).strip("-")
    [turn], _ = read_file(cursor_transcript([query(DECISION)], folder=None, project=name))
    assert turn.place.path == (f"(no folder) {CHAT}" if twin else str(tmp_path / "my-shop_v2"))


@pytest.mark.parametrize(
    ("typed_in", "seconds_later", "mark"),
    [(None, 0, "script"), (f"chats/0a1b/{CHAT}", 5, None), (".", 5, None), (".", -5, "script")],
)
def test_a_chat_of_the_cli_into_which_nothing_was_typed_is_a_scripts(user_home, typed_in, seconds_later, mark):
    meta = {"createdAtMs": START.timestamp() * 1000, "cwd": "/code/blog"}
    save(user_home / f".cursor/chats/0a1b/{CHAT}/meta.json", json.dumps(meta))
    if typed_in:
        path = save(user_home / ".cursor" / typed_in / "prompt_history.json", json.dumps([DECISION]))
        os.utime(path, (START.timestamp() + seconds_later,) * 2)
    [turn], _ = read_file(cursor_transcript([query(DECISION)], folder=None))
    assert (turn.mark, turn.place.path) == (mark, "/code/blog")
