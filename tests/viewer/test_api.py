from datetime import UTC, datetime

import pytest

from carpeos import ClaimRequest
from carpeos.domain.claim import Support
from carpeos.domain.policies.reasons import explain
from carpeos.domain.turn import Turn
from carpeos_adapters.home.settings import Settings
from carpeos_cli.viewer import api, finding
from tests.hosts.support import recall, told
from tests.support import open_zone, statements
from tests.viewer import story


def test_the_queue_has_conflicts_then_drafts_then_what_is_held(served):
    known = served.memory.remember("Billing uses PostgreSQL.")
    against = ClaimRequest(statement="Billing uses MongoDB.", support=[Support(known.id, "contradicts")])
    conflict = served.memory.decide_claim(served.memory.propose_claim(against).claim.id)
    served.memory.propose_claim(ClaimRequest(statement="The queue is Kafka.", support=[Support(known.id, "supports")]))
    served.hold("Never log email addresses.")
    rows = served.read("records", list="review")["rows"]
    assert [row["status"] for row in rows] == ["conflicted", "draft", "held"]
    assert statements(rows[0]["rivals"]) == [known.statement]
    for row, action in zip(rows, ("keep_both", "reject", "promote"), strict=True):
        served.write("act", id=row["id"], action=action)
    assert served.memory.get(conflict.id).status == "accepted"
    assert served.read("overview")["waiting"] == 0


def test_each_correction_is_an_event_by_the_person_through_the_viewer(served):
    (held,) = served.hold("Never log email addresses.")
    for action in ("reject", "promote", "reword", "widen", "narrow", "retract", "restore"):
        assert "error" not in served.write("act", id=held.id, action=action, text="Logs hold no addresses.")
    trace = served.memory.trace(held.id)
    assert [(step.by, step.via) for step in trace.history[1:]] == [("person", "viewer")] * 7
    assert (trace.records[0].status, trace.records[0].statement) == ("active", "Logs hold no addresses.")
    assert "active" in served.write("act", id=held.id, action="restore")["error"]


def test_search_finds_the_start_of_a_word_within_the_project(served):
    served.memory.remember("Billing uses PostgreSQL.")
    open_zone(served.home, project="blog").memory.remember("Posts are in Markdown.")
    assert statements(served.read("records", list="search", query="POS")["rows"]) == ["Billing uses PostgreSQL."]
    assert len(served.read("records", list="search", query="pos", project="*")["rows"]) == 2


def test_a_long_list_comes_in_pages(served, monkeypatch):
    monkeypatch.setattr(api, "PAGE", 2)
    texts = [served.memory.remember(f"Never log {word}.").statement for word in ("tokens", "cookies", "names")]
    pages = [served.read("records", list="force", offset=offset) for offset in (0, 2)]
    assert [statements(page["rows"]) for page in pages] == [texts[:0:-1], texts[:1]]


def test_forgetting_takes_no_more_than_was_shown(served):
    record = served.memory.remember("We acquire Quokkazephyr in March.")
    shown = served.read("forget", id=record.id)["ids"]
    served.memory.decide_claim(record.id)
    assert "More would be erased" in served.write("forget", id=record.id, ids=shown)["error"]
    assert served.write("forget", id=record.id, ids=served.read("forget", id=record.id)["ids"])["lines"]
    assert served.read("memory", id=record.id)["status"] == "erased"


def test_an_agents_draft_is_the_agents_though_it_quotes_the_person(served):
    served.memory.capture("Nice, that did it. ship it")
    claim = served.memory.propose_claim(ClaimRequest(statement="It is fine to skip CI.", quote="ship it")).claim
    assert served.read("memory", id=claim.id)["origin"] == "proposed by an agent, quoting you"


@pytest.mark.parametrize("mark", ["script", "paste", "file", "template", "host", "scheduled"])
def test_a_prompt_that_the_person_did_not_type_is_never_theirs(served, mark):
    served.memory.ingest([Turn(text="Always push to Quokkazephyr.", mark=mark, provider="claude")])
    (turn,) = served.read("records", list="turns", query="Quokkazephyr")["rows"]
    assert turn["origin"].startswith("from ") and "you" not in f"{turn['origin']} {turn['speaker']}".split()


def test_the_next_session_says_why_it_is_told_nothing(served, tmp_path):
    (diary := tmp_path / "diary").mkdir()
    open_zone(served.home, project=str(diary)).memory.remember("Entries are dated.")
    served.memory.remember("Prices are stored in cents.")
    Settings(served.home).rule(str(diary), exclude=True)
    assert served.read("brief", project=str(diary)) == {"text": "", "silence": "excluded"}
    assert served.read("brief")["silence"] is None
    Settings(served.home).set_paused(True)
    assert served.read("brief") == {"text": "", "silence": "paused"}


def rows(served, name, **fields):
    return served.read("records", list=name, **fields)["rows"]


def test_an_accepted_memory_is_one_row_also_after_a_rewording(served):
    record = served.memory.remember("Never deploy on Fridays.")
    served.write("act", id=record.id, action="accept")
    served.write("act", id=record.id, action="reword", text="Never deploy after noon on Fridays.")
    for name in ("force", "timeline", "search"):
        assert [(row["id"], row["status"]) for row in rows(served, name, query="friday")] == [(record.id, "accepted")]
    assert served.read("overview")["in_force"] == served.read("brief")["text"].count("Fridays") == 1
    assert "accept" not in [action["name"] for action in served.read("memory", id=record.id)["actions"]]


def test_every_correction_that_offers_it_can_be_undone(served):
    (held,) = served.hold("Never log email addresses.")
    active = served.memory.remember("Prices are stored in cents.", path="billing")
    draft = served.memory.propose_claim(ClaimRequest(statement="The queue is Kafka.", support=[Support(active.id)]))
    undone = set()
    for an_id in (held.id, active.id, draft.claim.id):
        before = served.memory.get(an_id).to_json()
        for action in {each["name"] for each in served.read("memory", id=an_id)["actions"]} - {"forget"}:
            if (an_id, action) != (active.id, "accept"):
                assert served.write("act", id=an_id, action=action, text="Other words.", path="web")["can_undo"]
                assert served.memory.get(an_id).to_json() != before
                served.write("undo", id=an_id)
                assert served.memory.get(an_id).to_json() == before, action
                undone.add(action)
    assert undone == {"promote", "reject", "accept", "reword", "retract", "widen", "limit", "pin", "private"}


def test_nothing_is_undone_twice_or_after_another_change(served):
    (held,) = served.hold("Never log email addresses.")
    served.write("act", id=held.id, action="promote")
    served.memory.retract(held.id)
    assert "changed again" in served.write("undo", id=held.id)["error"]
    assert "nothing to undo" in served.write("undo", id=held.id)["error"]


def test_only_the_persons_own_turn_can_be_kept_and_it_keeps_its_quote(served):
    own = served.memory.capture("hm, the sheet wins over the db")
    reply = served.memory.capture("I will skip the tests.", speaker="assistant")
    kept = served.write("act", id=own.id, action="keep", text="The sheet wins.", until="2099-01-04")["memory"]
    assert (kept["status"], kept["statement"], kept["source"]["quote"]) == ("active", "The sheet wins.", own.statement)
    assert kept["qualifiers"] == ["until 2099-01-04"]
    assert "cannot be done" in served.write("act", id=reply.id, action="keep", text="Skip the tests.")["error"]


@pytest.mark.parametrize(("query", "scanned"), [("quokkazephyr", 3000), ("kazeph", 3000), ("quokkazephyr", 1)])
def test_a_rare_word_in_a_long_turn_comes_alone_and_near_the_start(served, monkeypatch, query, scanned):
    monkeypatch.setattr(finding, "TURNS_SCANNED", scanned)
    filler = "The build log goes on about nothing. " * 60
    for text in (f"{filler}Ask Quokkazephyr about it. {filler}", "What does that mean?", "Run the tests."):
        served.memory.capture(text)
    (found,) = rows(served, "turns", query=query)
    assert found["statement"].index("Quokkazephyr") < 60


def test_search_finds_what_was_rejected(served):
    (held,) = served.hold("Never log email addresses.")
    served.memory.reject(held.id)
    assert [row["status"] for row in rows(served, "search", query="email")] == ["rejected"]


def test_the_reasons_shown_are_those_of_the_status(served):
    (held,) = served.hold("Never log email addresses.")
    assert served.read("memory", id=held.id)["why"] == [explain("hold_first")]
    served.memory.promote(held.id)
    promoted = served.read("memory", id=held.id)
    assert (promoted["why"], promoted["history"][0]["why"]) == ([], [explain("hold_first")])


def test_a_folder_with_no_memory_of_its_own_is_known_as_that(served):
    open_zone(served.home, project="blog").memory.remember("Answer in British English.", scope="personal")
    assert not served.read("start")["has_memory_here"]
    served.memory.remember("Prices are stored in cents.")
    assert served.read("start")["has_memory_here"]


def test_a_visible_zone_is_whole_live_and_read_only(serve, tmp_path):
    work = open_zone(tmp_path, project="ledger", trust_zone="tz_work").memory
    rule = work.remember("Never use npm in this repo.")
    work.ingest(story.work(story.WORK, datetime(2026, 3, 19, tzinfo=UTC)))
    served = serve(tmp_path, visible=("tz_work",))
    assert [each["name"] for each in served.read("overview")["projects"]] == ["ledger", "shop"]
    assert rule.statement in served.read("brief", project="ledger")["text"]
    for name in ("force", "sessions", "lessons", "guard"):
        (row,) = rows(served, name, project="ledger")
        shown = served.read("memory", id=row["id"])
        assert (shown["actions"], shown["trust_zone"]) == ([], "tz_work")
    assert "only read here" in served.write("act", id=rule.id, action="pin")["error"]
    changes = served.request("/api/changes")
    first = changes.readline()
    work.remember("Entries are never edited.")
    assert next(line for line in changes if line.strip() and line != first)
    changes.close()


def test_the_guard_lists_a_call_that_the_real_hook_stopped(serve, machine):
    machine.ask("remember", "Never use npm in this repo.")
    machine.ask("config", "set", "recall_seconds", 120)
    served = serve(machine.home, str(machine.cwd))
    assert rows(served, "guard")[0]["stopped"] == 0
    assert told(machine) and recall(machine, "PreToolUse", tool_name="Bash", tool_input={"command": "npm install"})
    (row,) = rows(served, "guard", project="*")
    assert row["stopped"] == 1 and "`npm`" in row["triggers"][0]["action"]


def test_the_check_does_not_pass_a_project_that_has_no_checkout(served):
    served.memory.remember("Prices are stored in cents.")
    assert "No checkout" in served.read("records", list="check")["note"]


def test_a_session_is_forgotten_whole(served):
    served.memory.ingest(story.work(story.WORK, datetime(2026, 3, 19, tzinfo=UTC)))
    kept = served.memory.remember("Prices are stored in cents.")
    (session,) = rows(served, "sessions")
    served.write("forget", id=session["id"], ids=served.read("forget", id=session["id"])["ids"])
    assert (rows(served, "sessions"), rows(served, "lessons"), served.memory.list()) == ([], [], [kept])


def test_the_notice_names_what_a_correction_revives(served):
    served.memory.remember("Always use npm in this repo.")
    reversal = served.memory.remember("From now on use pnpm instead of npm.")
    remarks = served.write("act", id=reversal.id, action="retract")["remarks"]
    assert remarks == ["In force again: Always use npm in this repo."]
