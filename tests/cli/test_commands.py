import json

import pytest

from carpeos_cli.main import run
from tests.support import statements

RULE = "Never deploy on Fridays."
PERSON = ("--decided-by", "human", "--human-confirmed")


@pytest.fixture
def carpeos(machine, monkeypatch, capsys):
    """Runs a command in this process, and gives its exit code and all that it printed."""
    monkeypatch.setenv("HOME", str(machine.user_home))
    monkeypatch.chdir(machine.cwd)

    def call(*arguments):
        with pytest.raises(SystemExit) as stop:
            run([*map(str, arguments)])
        printed = capsys.readouterr()
        return stop.value.code, json.loads(printed.out) if "--json" in arguments else printed.out + printed.err

    return call


@pytest.fixture
def ask(carpeos):
    def call(*arguments):
        status, answer = carpeos(*arguments, "--json")
        assert (status, answer["ok"]) == (0, True), answer
        return answer

    return call


def test_the_demo_finds_the_reversal_and_not_the_suggestion(ask, machine):
    answers = ask("demo")["answers"]
    assert [(each["status"], "pnpm" in each["statement"]) for each in answers["npm"]] == [
        ("active", True),
        ("outdated", False),
    ]
    assert (answers["Redis caching"], machine.home.exists()) == ([], False)


@pytest.mark.parametrize(
    ("arguments", "status", "code"),
    [
        (("memory", "get", "obs_nothing"), 1, "not_found"),
        (("memory", "search", "x", "--limit", "many"), 2, "invalid_usage"),
        (("memory", "search"), 2, "invalid_usage"),
        (("memory", "search", "x", "--as-of", "last week"), 2, "invalid_usage"),
        (("memory", "search", "x" * 5000), 1, "invalid_input"),
        (("remember", "x", "--trust-zone", "../outside"), 2, "invalid_usage"),
        (("remember", " "), 1, "invalid_input"),
        (("adjudicate", "reconcile-policy", "--apply"), 2, "invalid_usage"),
        (("v5", "draft"), 1, "model_unavailable"),
        (("no-such-command",), 2, "invalid_usage"),
    ],
)
def test_errors_have_a_code_and_an_exit_status(carpeos, arguments, status, code):
    exited, answer = carpeos(*arguments, "--json")
    assert (exited, answer["ok"], answer["error"]["code"]) == (status, False, code)


def test_anybodys_text_stays_text_on_a_terminal(carpeos, ask):
    rule = ask("remember", "Use \x1b[2J\x9b1m\u202e and '); DROP TABLE events; -- as input.")["memory"]
    for command in (
        ("search", "DROP TABLE"),
        ("list",),
        ("get", rule["id"]),
        ("trace", rule["id"]),
        ("context-pack", "--task", "DROP"),
    ):
        _, shown = carpeos("memory", *command)
        assert "DROP TABLE" in shown
        assert set(shown).isdisjoint("\x1b\x9b\u202e")


def test_an_ascii_terminal_loses_no_text(machine):
    machine.ask("remember", "ログには個人情報を出力しない。")
    assert statements(machine.ask("memory", "list", PYTHONIOENCODING="ascii")["results"]) == [
        "ログには個人情報を出力しない。"
    ]
    assert machine.run("memory", "list", PYTHONIOENCODING="latin-1").returncode == 0


def test_a_retraction_needs_a_person_and_can_be_undone(carpeos, ask):
    rule = ask("remember", RULE)["memory"]["id"]
    assert carpeos("agentic", "retract", rule)[0] == 2
    assert carpeos("agentic", "retract", rule, "--decided-by", "agent", "--human-confirmed")[0] == 2
    assert (
        ask("agentic", "retract", "--event-id", rule, "--reason", "Wrong.", *PERSON)["memory"]["status"] == "retracted"
    )
    assert ask("memory", "search", "Fridays")["results"] == []
    assert ask("agentic", "restore", rule)["memory"]["status"] == "active"


def test_run_shows_and_stores_only_with_materialize(machine, ask):
    machine.types(RULE)
    assert [ask("agentic", "run", "--once")["promoted"] for _ in range(2)] == [1, 1]
    assert [ask("agentic", "run", "--once", "--materialize")["promoted"] for _ in range(2)] == [1, 0]
    assert ask("agentic", "status")["week"]["promote_rate"] == 1
    assert ask("adjudicate", "--stats")["counts"] == {"promote": 1, "hold": 0, "reject": 0, "policy_version": "adj_v3"}


def test_flush_reaches_every_zone(machine, ask):
    machine.types(RULE)
    machine.types(RULE, "--trust-zone", "tz_work")
    assert ask("agentic", "flush", "--all-zones")["promoted"] == 2


def test_a_held_memory_shows_its_text_and_reason_until_a_person_promotes_it(machine, carpeos, ask):
    machine.types(RULE)
    assert ask("agentic", "flush", "--hold-first")["held"] == 1
    (held,) = ask("adjudicate", "list-held", "--limit", 50)["results"]
    assert (held["statement"], "hold_first" in held["reasons"]) == (RULE, True)
    assert "Held: " in carpeos("agentic", "list-held")[1]
    assert ask("agentic", "promote-held", "--event-id", held["source"]["evidence_id"])["memory"]["status"] == "active"
    history = ask("adjudicate", "history", "--event-id", held["id"])["history"]
    assert [(step["action"], step["by"]) for step in history] == [("hold", "adj_v3"), ("promote", "person")]


def test_each_policy_judges_a_turn_once(machine, ask):
    machine.types(RULE)
    turn = ask("memory", "list")["results"][0]["source"]["evidence_id"]
    assert [ask("adjudicate", "--event-id", turn, "--policy-version", "adj_v1")["status"] for _ in range(2)] == [
        "extracted",
        "replay",
    ]
    assert ask("extract", "--event-id", turn)["disposition"] == "promote"
    assert ask("adjudicate", "history", turn)["read_by"] == ["adj_v1", "adj_v3"]
    assert len(ask("memory", "list", "--status", "all")["results"]) == 1


def test_previewing_policies_makes_no_zone(machine, ask):
    flags = ("--from-policy", "adj_v1", "--to-policy", "adj_v3", "--trust-zone", "tz_synthetic", "--limit", 100)
    assert ask("adjudicate", "reconcile-policy", *flags)["entries"] == []
    assert not machine.home.exists()


def test_a_decision_becomes_a_fact_when_a_person_accepts_it(ask):
    claim = ask("agentic", "draft-claim", ask("remember", RULE)["memory"]["id"])["memory"]
    assert [each["status"] for each in ask("agentic", "list-claims")["results"]] == ["draft"]
    assert ask("agentic", "accept-claim", claim["id"], *PERSON)["memory"]["status"] == "accepted"
    assert statements(ask("memory", "context-pack", "--task", "deploy")["accepted_facts"]) == [RULE]


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_max_characters_bounds_all_that_a_pack_prints(machine, flags):
    with machine.open() as memory:
        for number in range(12):
            memory.remember(f"Never deploy service{number} before its migration has run on staging.")
    printed = machine.run(
        "memory", "context-pack", "--task", "deploy service7", "--max-characters", 600, *flags
    ).stdout.decode()
    assert ("service7" in printed, len(printed) <= 600) == (True, True)


def test_a_rebuild_changes_no_answer(ask):
    ask("remember", RULE)
    before = ask("memory", "search", "deploy", "--include-evidence")
    ask("retrieval", "rebuild")
    assert ask("memory", "search", "deploy", "--include-evidence") == before
    assert ask("verify")["problems"] == []


def test_an_empty_result_says_what_would_help(machine, carpeos, ask):
    machine.types(RULE)
    ask("agentic", "flush", "--hold-first")
    assert "--include-held" in carpeos("memory", "search", "Fridays")[1]
    assert "carpeos project list" in carpeos("memory", "list", "--project", "shpo")[1]
    assert "ends before it starts" in carpeos("memory", "list", "--since", "2026-03-15", "--until", "2026-03-01")[1]
