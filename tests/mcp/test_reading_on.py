"""Leads, and reading on from them, as an agent's client sees it."""

import json

import pytest

from carpeos import Place, Turn
from tests.core.talk import day
from tests.support import statements

HOSTS_ID = "0b5e7a52-1c1d-4f0e-9a77-5d2c8e6f4a10"
DEBUGGING = (
    "checkout fails with P2024, timed out fetching a connection",
    "I will raise the pool size.",
    "still failing",
    "Then it is not the pool.",
    "keep digging",
    "Root cause: a call to the tax service inside the transaction.",
)


def talk(machine, *texts, session=HOSTS_ID, **fields):
    """The person and the assistant take turns."""
    with machine.open() as memory:
        memory.ingest(
            Turn(text=text, speaker=("human", "assistant")[n % 2], session_id=session, said_at=day(n / 1000), **fields)
            for n, text in enumerate(texts)
        )


def test_an_agent_reads_on_from_a_lead_to_the_fix(machine, connect):
    talk(machine, *DEBUGGING)
    call = connect()
    found = call("search", query="P2024")
    (lead,) = found["leads"]
    assert (found["results"], lead["statement"], lead["unconfirmed"]) == ([], DEBUGGING[0], True)
    turns = call("get", record_id=lead["id"], after=5)["turns"]
    assert statements(turns) == list(DEBUGGING)
    assert [turn.get("unverified", False) for turn in turns] == [False, True] * 3


def test_the_prompt_that_the_agent_is_answering_is_no_lead(machine, connect):
    talk(machine, DEBUGGING[0])
    assert connect(meta={"sessionId": HOSTS_ID})("search", query="P2024")["leads"] == []
    assert connect(meta={"sessionId": "another"})("search", query="P2024")["leads"]


def test_a_long_session_is_read_whole_by_following_read_on(machine, connect):
    said = [text for n in range(30) for text in ("go on", f"Step {n} is done. " + "All is well. " * 40 + "End.")]
    talk(machine, *said)
    call, read = connect(), []
    arguments = {"record_id": HOSTS_ID[:8]}
    while arguments:
        result = call("get", **arguments)
        assert len(json.dumps(result, separators=(",", ":"))) < 10_000
        read += statements(result["turns"])
        arguments = result.get("read_on", {}).get("later", {}).get("memory_get")
    assert read == said
    assert statements(call("get", record_id=HOSTS_ID, before=2)["turns"]) == said[-2:]


@pytest.mark.parametrize("size", [1000, 3000])
def test_reading_on_keeps_to_a_budget(machine, connect, size):
    talk(machine, "the log is long. " * 900, "It is. " * 900)
    result = connect()("get", record_id=HOSTS_ID, context_budget={"max_characters": size})
    assert len(json.dumps(result, separators=(",", ":"))) <= size
    assert result["turns"][0]["clipped"]


def test_retracted_words_are_marked_whoever_repeats_them(machine, connect):
    talk(machine, "Never deploy on Fridays. Now fix the upload.", "Noted: no deploys on Fridays. The upload is fixed.")
    with machine.open() as memory:
        rule = memory.retract(memory.list()[0].id)
    call = connect()
    turns = call("get", record_id=rule.id, after=1)["turns"]
    assert [turn["not_in_force"] for turn in turns] == [
        [{"status": "retracted", "words": words, "id": rule.id}]
        for words in ("Never deploy on Fridays.", "Noted: no deploys on Fridays.")
    ]
    assert call("get", record_id=turns[0]["id"])["memory"]["not_in_force"] == turns[0]["not_in_force"]


def test_an_excluded_folders_session_cannot_be_read(machine, connect):
    other = machine.repository("payroll")
    talk(machine, *DEBUGGING, place=Place(path=str(other)))
    call = connect()
    assert call("get", record_id=HOSTS_ID)["turns"]
    assert call("get", record_id=HOSTS_ID, project="shop")["error"]["code"] == "not_found"
    machine.ask("config", "exclude", other)
    assert call("get", record_id=HOSTS_ID)["error"]["code"] == "not_found"
    assert call("search", query="P2024", all_projects=True)["leads"] == []


@pytest.mark.parametrize("policy", ["metadata_only", "deny"])
def test_leads_and_turns_are_protected_values(machine, connect, policy):
    talk(machine, *DEBUGGING)
    call, visibility = connect(), {"protected_value_policy": policy}
    assert call("search", query="P2024", visibility=visibility)["leads"] == []
    assert call("get", record_id=HOSTS_ID, visibility=visibility)["error"]["code"] == "protected_value_denied"


def test_no_words_are_given_twice(machine, connect):
    rules = [f"Never rename the {name} table." for name in "ant bee cat dog eel fox gnu hen owl pig ram yak".split()]
    talk(machine, *(text for rule in rules for text in (rule, "Fine.")), DEBUGGING[0])
    call = connect()
    pack = call("context_pack", task="add refunds")
    assert sorted(statements(pack["observations"])) == rules
    assert len(json.dumps(pack, separators=(",", ":"))) < 3000
    turn = call("get", record_id=call("search", query="P2024")["leads"][0]["id"])
    assert json.dumps(turn).count("P2024") == 1
