import pytest

from carpeos import ClaimRequest
from carpeos.domain.claim import Support
from carpeos.domain.turn import Turn
from carpeos_adapters.home.settings import Settings
from carpeos_cli.viewer import api
from tests.support import open_zone, statements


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
    assert served.read("records", list="search", query="pos", project="*")["total"] == 2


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
