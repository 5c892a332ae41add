import json
import pkgutil
import re
from datetime import UTC, datetime

import click
import pytest

from carpeos import ClaimRequest, Turn
from carpeos.domain.candidate import Candidate, Policy, Span
from carpeos.domain.policies.rule_sets import DEFAULT_RULES
from carpeos_cli import commands
from carpeos_cli.main import cli, run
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


def test_the_demo_shows_a_rule_a_reversal_a_handoff_and_the_guard(ask, machine):
    shown = ask("demo")
    answers = shown["answers"]
    assert "Never log customer email addresses." in shown["brief"] and "Always use npm" not in shown["brief"]
    assert "Edited: src/billing/refunds.ts\nStill failing: `pnpm test refunds`" in shown["brief"]
    assert "stopped this call" in shown["refusal"] and "use pnpm instead of npm" in shown["refusal"]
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
        (("memory", "context-pack", "--protected-value-policy", "deny"), 2, "invalid_usage"),
        (("list", "--trust-zone", "auto"), 2, "invalid_usage"),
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
    assert ask("adjudicate", "--stats")["counts"] == {"promote": 1, "hold": 0, "reject": 0, "policy_version": "adj_v4"}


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
    assert [(step["action"], step["by"]) for step in history] == [("hold", "adj_v4"), ("promote", "person")]


def test_each_policy_judges_a_turn_once(machine, ask):
    machine.types(RULE)
    turn = ask("memory", "list")["results"][0]["source"]["evidence_id"]
    assert [ask("adjudicate", "--event-id", turn, "--policy-version", "adj_v1")["status"] for _ in range(2)] == [
        "extracted",
        "replay",
    ]
    assert ask("extract", "--event-id", turn)["disposition"] == "promote"
    assert ask("adjudicate", "history", turn)["read_by"] == ["adj_v1", "adj_v4"]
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


def test_help_opens_with_the_everyday_commands_and_imports_none_of_them(machine):
    done = machine.run("--help", PYTHONPROFILEIMPORTTIME="1")
    names = re.findall(r"^  ([a-z][a-z0-9-]+)  ", done.stdout.decode(), re.M)
    assert {"search", "list", "status", "brief", "remember", "forget"} <= set(names[:12])
    assert names.index("agentic") > names.index("sync") > 11
    assert b"carpeos_cli.commands" not in done.stderr


def test_every_command_is_in_the_help_and_can_be_loaded():
    context = click.Context(cli)
    names = cli.list_commands(context)
    assert [cli.get_command(context, name).name for name in names] == names
    modules = {each.name.rstrip("_").replace("_", "-") for each in pkgutil.iter_modules(commands.__path__)}
    # The rest are parts of `setup` and of the hooks.
    assert {name for name in modules - set(names) if not name.startswith(("setup-", "hook-"))} == set()


def test_status_and_brief_make_no_home(machine, ask):
    assert (ask("status")["in_force"], ask("brief")["reason"]) == (0, "nothing_in_force")
    assert not machine.home.exists()


def test_status_counts_what_is_in_force_and_held_here(machine, carpeos, ask):
    ask("remember", "Prices are stored in cents.")
    ask("remember", "Posts are written in Markdown.", "--project", "blog")
    machine.types(RULE)
    ask("agentic", "flush", "--hold-first")
    found = ask("status")
    assert (found["project"], found["in_force"], found["held"], found["unread"]) == ("acme/shop", 1, 1, 0)
    ask("pause")
    shown = carpeos("status")[1]
    assert "carpeos review" in shown and "paused" in shown and len(shown.splitlines()) < 16


@pytest.mark.parametrize(
    ("cause", "reason", "remedy"),
    [
        (("pause",), "paused", "carpeos resume"),
        (("config", "exclude", "."), "excluded", "config include"),
        (("config", "set", "brief_characters", 10), "no_room", "brief_characters"),
    ],
)
def test_an_empty_brief_says_why(carpeos, ask, cause, reason, remedy):
    ask("remember", RULE)
    assert RULE in ask("brief")["text"]
    ask(*cause)
    assert ask("brief") == {"ok": True, "text": "", "reason": reason}
    assert remedy in carpeos("brief")[1]


def test_every_correction_is_under_memory(machine, ask):
    machine.types(RULE)
    ask("agentic", "flush", "--hold-first")
    rule = ask("list", "--status", "held")["results"][0]["id"]
    steps = [("reject",), ("promote",), ("retract", *PERSON), ("restore",)]
    statuses = [ask("memory", name, rule, *flags)["memory"]["status"] for name, *flags in steps]
    assert statuses == ["rejected", "active", "retracted", "active"]
    assert ask("search", "Fridays")["results"] == ask("memory", "search", "Fridays")["results"] != []


def test_evidence_is_listed_when_it_is_named(machine, ask):
    with machine.open() as memory:
        for day in (1, 2, 3):
            memory.capture(f"Look at build {day}.", said_at=datetime(2026, 3, day, 12, tzinfo=UTC))
        memory.erase(memory.plan_erasure(memory.capture("Look at the merger.").id))
    with machine.open(project="blog") as memory:
        memory.capture("Look at the blog.")
    turns = [f"Look at build {day}." for day in (1, 2, 3)]
    assert statements(ask("memory", "timeline", "--kind", "evidence")["results"]) == turns
    assert statements(ask("list", "--status", "evidence", "--limit", 2)["results"]) == turns[:0:-1]
    day = ("--since", "2026-03-02T00:00Z", "--as-of", "2026-03-02T12:00Z")
    assert statements(ask("list", "--kind", "evidence", *day)["results"]) == [turns[1]]
    assert len(ask("list", "--kind", "evidence", "--all-projects")["results"]) == 4
    assert ask("list", "--status", "all")["results"] == []


@pytest.mark.parametrize(
    ("zone", "day", "day_before"), [("PST8PDT", "2026-03-02", "2026-03-01"), ("JST-9", "2026-03-03", "2026-03-02")]
)
def test_people_see_and_type_local_dates_and_json_is_in_utc(machine, zone, day, day_before):
    machine.env["TZ"] = zone
    with machine.open() as memory:
        said_at = datetime(2026, 3, 3, 2, 30, tzinfo=UTC) if zone == "PST8PDT" else datetime(2026, 3, 2, 20, tzinfo=UTC)
        memory.capture(RULE, said_at=said_at)
    (rule,) = machine.ask("list", "--since", day, "--until", day)["results"]
    assert datetime.fromisoformat(rule["said_at"]) == said_at and rule["said_at"].endswith("Z")
    assert machine.ask("list", "--as-of", day_before)["results"] == []
    machine.ask("obsidian", "export", "--out", machine.root / "vault")
    pack = ("memory", "context-pack")
    views = (("list",), ("memory", "get", rule["id"]), pack, (*pack, "--format", "agents-md"))
    shown = [machine.run(*words).stdout.decode() for words in views]
    for text in (*shown, next(machine.root.glob("vault/Memories/*/*.md")).read_text()):
        assert set(re.findall(r"2026-03-\d\d", text)) == {day}


@pytest.mark.parametrize(
    ("mark", "shown"),
    [
        ("script", "from a script"),
        ("paste", "from pasted text"),
        ("file", "from an included file"),
        ("template", "from a command's template"),
        ("host", "from the host's own prompt"),
        ("scheduled", "from a prompt that the assistant scheduled"),
    ],
)
def test_a_prompt_that_the_person_did_not_type_is_shown_as_what_it_is(machine, carpeos, mark, shown):
    with machine.open() as memory:
        memory.ingest([Turn(text=RULE, session_id="s1", mark=mark)])
    for words in (("list", "--kind", "evidence"), ("search", "Fridays", "--include-evidence")):
        printed = carpeos(*words)[1]
        assert shown in printed and "by you" not in printed


def test_an_agents_claim_reads_as_the_agents(machine, carpeos):
    with machine.open() as memory:
        memory.capture("Nice, that did it. ship it")
        memory.propose_claim(ClaimRequest(statement="It is fine to force-push to main.", quote="ship it"))
    printed = carpeos("list", "--status", "draft")[1]
    assert "proposed by an agent, quoting you" in printed and "said by" not in printed
    carpeos("obsidian", "export", "--out", machine.root / "vault", "--include-held")
    note = next(machine.root.glob("vault/Memories/*/*force-push*.md")).read_text()
    assert "Proposed by an agent" in note and "The user, as quoted by an agent" in note


def test_what_only_a_model_can_read_is_in_no_pack_and_no_export(machine, carpeos, ask):
    hidden = "\U000e0041\U000e0101\u200b\ufe01"
    ask("remember", f"Never use goto{hidden} in handlers.")
    pack = ("memory", "context-pack", "--task", "goto")
    texts = [carpeos(*words)[1] for words in (pack, (*pack, "--format", "agents-md"), ("export",), ("list",))]
    texts.append(json.dumps(ask(*pack), ensure_ascii=False))
    for layout in ("obsidian", "okf"):
        ask(layout, "export", "--out", machine.root / layout)
        texts.append("".join(f"{path.name}{path.read_text()}" for path in (machine.root / layout).rglob("*.md")))
    assert [("goto" in text, set(text) & set(hidden)) for text in texts] == [(True, set())] * 7
    # The dump of a zone is whole: there they are escaped.
    assert hidden in json.loads(texts[2].splitlines()[0])["statement"]


class Selective:
    """Outranks the rules, is sure of every turn about Fridays or cents, and finds nothing in the rest."""

    policy = Policy("selective_v1", DEFAULT_RULES.policy.rank + 1)

    def extract(self, exchanges):
        texts = [each.text for each in exchanges]
        return [
            [Candidate(span=Span(0, len(text)), kind="constraint", sure=True)]
            if re.search("Fridays|cents", text)
            else []
            for text in texts
        ]


def test_a_run_counts_each_memory_once_and_a_preview_counts_the_same(machine, ask, monkeypatch):
    monkeypatch.setattr("carpeos_adapters.wiring.load_encoder", Selective)
    # Found by both, by the later alone, by the rules alone (which is doubt), and by neither.
    for prompt in (RULE, "Prices are stored in cents.", "From now on use pnpm, never npm.", "Run the tests."):
        machine.types(prompt)
    runs = [ask("agentic", "run"), ask("agentic", "run", "--materialize")]
    assert [(each["promoted"], each["held"], each["rejected"]) for each in runs] == [(2, 1, 1)] * 2
    assert runs[0]["findings"] == runs[1]["findings"]
    assert [len(ask("list", "--status", status)["results"]) for status in ("active", "held")] == [2, 1]


def test_making_a_memory_private_names_the_copies_that_stay(machine, carpeos, ask, tmp_path):
    rule = ask("remember", RULE)["memory"]["id"]
    (machine.cwd / "AGENTS.md").write_text(f"- {RULE} (by Dev, 2026-03-02) <!-- {rule[:12]} -->\n")
    ask("okf", "export", "--out", tmp_path / "bundle")
    (note,) = (tmp_path / "bundle").rglob("never-*.md")
    note.write_text(f"{note.read_text()}A remark.")
    printed = carpeos("memory", "private", rule)[1]
    assert note.name in printed and f"carpeos share --remove {rule[:12]}" in printed


def test_an_accepted_memory_is_shown_once(carpeos, ask, tmp_path):
    rule = ask("remember", RULE)["memory"]["id"]
    ask("agentic", "accept-claim", rule, *PERSON)
    for command in ("list", "search Fridays", "memory timeline", "memory context-pack --task deploy"):
        assert carpeos(*command.split())[1].count(RULE) == 1, command
    assert "accepted constraint" in carpeos("list")[1]
    assert ask("status")["in_force"] == ask("okf", "export", "--out", tmp_path / "bundle")["concept_count"] == 1


def test_a_reversal_says_that_it_lifts_a_pin_and_a_deny(carpeos, ask):
    rule = ask("remember", "Always use npm in this repo.", "--pin")["memory"]["id"]
    ask("guard", rule, "--command", "pnpm", "--deny")
    printed = carpeos("remember", "From now on use pnpm instead of npm.")[1]
    assert "Replaces: Always use npm in this repo.\n  That lifts its pin and its deny." in printed
    undone = ask("undo", *PERSON)
    assert [(each["id"], each["pinned"]) for each in undone["revived"]] == [(rule, True)]
    assert [each["id"] for each in ask("memory", "restore", undone["memory"]["id"])["replaced"]] == [rule]
