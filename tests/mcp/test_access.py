"""Pauses, exclusions and zones hold for every tool, in the folder where the agent works."""

import json
import os

import pytest

from carpeos_adapters.home.session_switch import SessionSwitch
from carpeos_adapters.home.settings import Settings
from tests.support import statements

RULE = "Never deploy on Fridays."
BLOG_RULE = "Never deploy Quokkazephyr on Mondays."
PROTOCOLS = pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])


@pytest.fixture
def rule(machine):
    with machine.open() as memory:
        return memory.remember(RULE)


@pytest.fixture
def blog(machine):
    return machine.repository("the blög", "https://example.com/acme/blog.git")


def every_tool(call, record, **common):
    by_id = {"record_id": record.id}
    arguments = {
        "search": {"query": "deploy", "include_evidence": True},
        "get": by_id,
        "context_pack": {"task": "deploy"},
        "trace": by_id,
        "timeline": {},
        "related": by_id,
        "capture": {"payload": "A note."},
        "propose_claim": {"statement": "Releases are careful.", "support": [{"ref_id": record.id}]},
    }
    return [call(tool, **given, **common) for tool, given in arguments.items()]


def assert_refused(call, record, why, code="unauthorized", **common):
    errors = [each.get("error", {}) for each in every_tool(call, record, **common)]
    assert [(each.get("code"), why in each.get("message", "")) for each in errors] == [(code, True)] * 8, errors


def assert_served(call, record, **common):
    assert [each["error"] for each in every_tool(call, record, **common) if "error" in each] == []


def found(call, **arguments):
    return statements(call("search", query="never deploy", **arguments)["results"])


def test_a_pause_holds_from_the_next_call_to_its_end(machine, connect, rule):
    call = connect()
    assert found(call) == [RULE]
    before = machine.open().statistics()
    Settings(machine.home).set_paused(True)
    assert_refused(call, rule, "paused")
    assert call("timeline", kind="evidence")["error"]["code"] == "unauthorized"
    assert machine.open().statistics() == before
    Settings(machine.home).set_paused(False)
    assert_served(call, rule)


@pytest.mark.parametrize(("excluded", "cwd"), [("", ""), ("", "notes/old"), ("notes", "notes/old"), ("..", "")])
def test_an_excluded_folder_gets_and_gives_nothing(machine, connect, rule, blog, excluded, cwd):
    (machine.cwd / "notes/old").mkdir(parents=True)
    call = connect(machine.cwd / cwd)
    assert found(call) == [RULE]
    Settings(machine.home).rule(str(machine.cwd / excluded), exclude=True)
    assert_refused(call, rule, "excluded this folder")
    assert_refused(call, rule, "excluded this folder", project=str(blog))


def test_an_excluded_project_is_out_of_reach_from_another(machine, connect, rule, blog):
    hidden = machine.open(project=blog).remember(BLOG_RULE)
    call = connect()
    assert sorted(found(call, all_projects=True)) == [BLOG_RULE, RULE]
    Settings(machine.home).rule(str(blog), exclude=True)
    for name in ("blog", "acme/blog", str(blog), f"../{blog.name}", str(blog / "drafts")):
        assert_refused(call, hidden, "excluded that project", project=name)
    results = [
        *every_tool(call, hidden),
        *every_tool(call, rule),
        call("get", record_id=hidden.source.evidence_id),
        call("search", query="deploy", all_projects=True, include_evidence=True),
        call("context_pack", task="deploy", all_projects=True),
        call("timeline", all_projects=True),
        call("timeline", all_projects=True, kind="evidence"),
        call("propose_claim", statement="No release starts a week.", quote="on Mondays"),
    ]
    assert RULE in json.dumps(results) and "Quokkazephyr" not in json.dumps(results)
    assert not results[-1]["quote_found"]


def test_a_project_of_another_zone_cannot_be_named(machine, connect, rule, blog):
    call = connect()
    Settings(machine.home).rule(str(blog), zone="tz_work")
    hidden = machine.open(project=blog).remember(BLOG_RULE)
    assert_refused(call, hidden, "another trust zone", project=str(blog))
    assert_refused(connect(blog), rule, "another trust zone", project=str(machine.cwd))
    assert "Quokkazephyr" not in json.dumps([every_tool(call, hidden), every_tool(call, hidden, project="blog")])
    assert call("capture", payload="A note.", project="blog")["error"]["code"] == "not_found"
    both = connect(visible_trust_zones=("tz_work",))
    assert found(both, project=str(blog)) == found(connect(project=str(blog))) == [BLOG_RULE]
    assert both("capture", payload="A note.", project=str(blog))["error"]["code"] == "unauthorized"


def test_a_folder_that_is_given_a_zone_moves_the_running_server(machine, connect, rule):
    call = connect()
    assert found(call) == [RULE]
    Settings(machine.home).rule(str(machine.cwd), zone="tz_work")
    assert found(call) == []
    note = call("capture", payload="A note.")["evidence_id"]
    assert machine.open(trust_zone="tz_work").get(note).statement == "A note."


@pytest.mark.parametrize("content", ["", "{", '{"folder": []}'])
def test_broken_settings_close_every_tool_and_are_named(machine, connect, rule, content):
    call = connect()
    assert found(call) == [RULE]
    (machine.home / "settings.json").write_text(content)
    assert_refused(call, rule, "settings.json")


def test_capture_off_silences_the_server(machine, connect, rule, monkeypatch):
    monkeypatch.setenv("CARPEOS_CAPTURE", "off")
    assert_refused(connect(), rule, "CARPEOS_CAPTURE")


def test_a_session_off_the_record_is_silent_and_others_are_not(machine, connect, rule, monkeypatch):
    SessionSwitch(machine.home, "s1").follow("Off the record: my diagnosis", is_silenced=False)
    assert_refused(connect(meta={"sessionId": "s1"}), rule, "off the record")
    assert found(connect(meta={"sessionId": "s2"})) == [RULE]
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s1")
    call = connect()
    assert_refused(call, rule, "off the record")
    SessionSwitch(machine.home, "s1").follow("Back on the record", is_silenced=False)
    assert found(call) == [RULE]


@PROTOCOLS
def test_the_clients_root_decides_project_zone_and_exclusion(machine, connect, rule, blog, mode):
    Settings(machine.home).rule(str(blog), zone="tz_work")
    hidden, roots = machine.open(project=blog).remember(BLOG_RULE), [machine.cwd]
    call = connect(machine.user_home, roots, mode)
    assert found(call) == [RULE]
    roots[:] = [blog]
    assert found(call) == found(connect(machine.cwd, roots, mode)) == [BLOG_RULE]
    note = call("capture", payload="A note.")["evidence_id"]
    assert machine.open(trust_zone="tz_work").get(note).project == "acme/blog"
    Settings(machine.home).rule(str(blog), exclude=True)
    assert_refused(call, hidden, "excluded this folder")


def test_the_servers_own_folder_counts_when_it_lies_in_a_root(machine, connect, rule, blog):
    (machine.cwd / "diary").mkdir()
    Settings(machine.home).rule(str(machine.cwd / "diary"), exclude=True)
    assert found(connect(machine.cwd, [blog, machine.cwd])) == [RULE]
    assert "error" in connect(machine.cwd / "diary", [machine.cwd])("timeline")


def test_among_several_roots_a_read_says_which_and_a_write_asks(machine, connect, rule, blog):
    call = connect("/", [machine.cwd, blog])
    assert (found(call), "acme/shop" in call("timeline")["note"]) == ([RULE], True)
    assert "`project`" in call("capture", payload="A note.")["error"]["message"]
    Settings(machine.home).rule(str(blog), exclude=True)
    assert_refused(call, rule, "`project`", "invalid_schema")
    assert_served(call, rule, project=str(machine.cwd))


@pytest.mark.parametrize("variable", ["CLAUDE_PROJECT_DIR", "WORKSPACE_FOLDER_PATHS"])
def test_without_roots_the_hosts_variable_tells(machine, connect, rule, blog, monkeypatch, variable):
    monkeypatch.setenv(variable, str(machine.cwd))
    assert (found(connect("/")), found(connect(machine.user_home, [])), found(connect(blog))) == ([RULE], [RULE], [])


def test_with_no_way_to_tell_the_agent_is_asked_for_its_folder(machine, connect, rule, blog):
    call = connect(machine.user_home)
    assert found(call, all_projects=True) == [RULE]
    Settings(machine.home).rule(str(blog), exclude=True)
    assert_refused(call, rule, "`project`", "invalid_schema")
    assert_refused(call, rule, "`project`", "invalid_schema", project="shop")
    assert "error" in call("timeline", all_projects=True)
    assert_refused(call, rule, "excluded", project=str(blog))
    assert_served(call, rule, project=str(machine.cwd))
    for given in ({"project": "shop"}, {"all_projects": True}, {"workspace_root": str(machine.cwd)}):
        assert found(connect("/", **given)) == [RULE]


@pytest.mark.parametrize(
    "client", [{"pid": os.getppid()}, {"pid": 0, "messagingSocketPath": "/run/7.sock"}], ids=["parent", "launcher"]
)
def test_after_clear_it_is_claudes_new_session_that_counts(machine, connect, rule, monkeypatch, client):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "first")
    monkeypatch.setenv("CLAUDE_CODE_MESSAGING_SOCKET", "/run/7.sock")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(machine.root))
    SessionSwitch(machine.home, "private").follow("Off the record: my diagnosis", is_silenced=False)
    (machine.root / "sessions").mkdir()
    (machine.root / "sessions/8.json").write_text(json.dumps({"pid": 0, "sessionId": "private"}))
    call = connect()
    assert found(call) == [RULE]
    (machine.root / "sessions/7.json").write_text(json.dumps(client | {"sessionId": "private"}))
    assert_refused(call, rule, "off the record")


def test_a_variable_that_only_the_hooks_got_silences_the_server_too(machine, connect, rule):
    SessionSwitch(machine.home, "s1").follow("Hello.", is_silenced=True)
    assert_refused(connect(meta={"sessionId": "s1"}), rule, "off the record")
