"""A fork of a session that was silenced, or is off the record."""

import json
import time
from datetime import UTC, datetime

import pytest

from carpeos_adapters.home.session_switch import SessionSwitch
from carpeos_adapters.hosts.payload import Payload
from carpeos_adapters.hosts.registry import HOSTS
from tests.hosts.support import recall
from tests.intake.samples import (
    DECISION,
    RULE,
    claude_line,
    codex_header,
    codex_line,
    jsonl,
    read_file,
    save,
    text_block,
)

PARENT = "0198c0de-0000-7000-8000-000000000001"
FORK = "0198c0df-0000-7000-8000-000000000002"
REPLIED_AT = datetime(2026, 3, 2, 9, 1, tzinfo=UTC).timestamp()
SIGNS = {
    "claude": {"forkedFrom": {"sessionId": PARENT}},
    "qwen": {"forkedFrom": {"sessionId": PARENT}},
    "codex": codex_header(id=FORK, forked_from_id=PARENT),
    "grok": {"params": {"sessionId": FORK, "_meta": {"eventId": f"{PARENT}-3"}}},
    "copilot": {"type": "session.info", "data": {"message": f'Forked from "a (b)" ({PARENT}) as "a" ({FORK}).'}},
    "pi": {"type": "session", "parentSession": f"/sessions/--my_shop--/2026-03-02T09-00-00-000Z_{PARENT}.jsonl"},
}


def parents(host, received_at=0, **fields):
    return HOSTS[host].parents_of(Payload({"session_id": FORK, **fields}, {}, received_at))


@pytest.mark.parametrize("host", SIGNS)
def test_a_forks_transcript_names_its_parent_and_a_quote_does_not(host, tmp_path):
    assert parents(host, transcript_path=str(save(tmp_path / "fork", jsonl(SIGNS[host])))) == {PARENT}
    quote = claude_line(json.dumps(SIGNS[host]))
    assert parents(host, transcript_path=str(save(tmp_path / "other", jsonl(quote)))) == set()


def test_before_claude_has_written_the_fork_the_time_of_the_last_reply_shows_the_parent():
    for name, minute in ((PARENT, 1), ("earlier", 0), ("later", 2)):
        save(HOSTS["claude"].folder / f"projects/shop/{name}.jsonl", jsonl(claude_line("Yes.", "assistant", minute)))
    assert parents("claude", REPLIED_AT + 601.5, source="fork", seconds_since_last_response=600) == {PARENT}
    assert parents("claude", REPLIED_AT + 601.5, source="resume", seconds_since_last_response=600) == set()


def test_a_fork_made_off_the_record_stays_off_until_the_person_ends_that(patient):
    patient.types("Off the record: the merger is in May.", session=PARENT)
    transcript = save(patient.root / "fork.jsonl", jsonl(SIGNS["claude"]))
    recall(patient, session=FORK, source="fork", transcript_path=str(transcript))
    patient.types(RULE, session=FORK)
    patient.types(f"Back on the record. {DECISION}", session=FORK)
    assert [turn.statement for turn in patient.open().transcript(FORK).turns] == [f"Back on the record. {DECISION}"]


def test_the_variable_silences_the_copies_alone_and_a_later_request_is_the_parents_own(tmp_path):
    def switch(session):
        return SessionSwitch(str(tmp_path), session)

    said_at = time.time()
    switch(PARENT).follow(RULE, is_silenced=True)
    switch(FORK).inherit([switch(PARENT)])
    switch(PARENT).follow("Off the record.", is_silenced=False)
    switch(FORK).inherit([switch(PARENT)])
    assert (switch(FORK).was_off_between(said_at, time.time()), switch(FORK).is_off) == (True, False)


def claude_fork(**sign):
    lines = [claude_line(RULE), claude_line("Yes.", "assistant", 1, **sign), claude_line(DECISION, minute=2)]
    return jsonl(*(line | {"sessionId": FORK} for line in lines))


def codex_fork():
    def prompt(text, turn_id):
        item = {"type": "UserMessage", "content": [text_block(text)]}
        return codex_line("event_msg", type="item_completed", turn_id=turn_id, item=item)

    return jsonl(
        SIGNS["codex"],
        prompt(RULE, PARENT.replace("-0000-", "-1111-")),
        prompt(DECISION, FORK.replace("-0000-", "-1111-")),
    )


@pytest.mark.parametrize(
    "fork",
    [claude_fork(requestSessionId=PARENT), claude_fork(**SIGNS["claude"]), codex_fork()],
    ids=["flag", "branch", "codex"],
)
def test_an_import_leaves_out_the_copies_from_a_silenced_session(machine, fork, monkeypatch):
    path = save(machine.root / "fork.jsonl", fork)
    assert [turn.session_id for turn in read_file(path)[0] if turn.speaker == "human"] == [PARENT, FORK]
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: 1e9)
        SessionSwitch(str(machine.home), PARENT).follow(RULE, is_silenced=True)
    assert [each["statement"] for each in machine.ask("import", path)["memories"]] == [DECISION]
