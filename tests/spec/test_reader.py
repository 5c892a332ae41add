"""The independent reader opens a home that the real program made."""

import ast
import json
from pathlib import Path

from tests.spec.reader.records import known, make_id, normal, read_zone
from tests.spec.reader.status import memories
from tests.spec.vectors import EVENT_SCHEMA, validator


def test_it_imports_nothing_of_carpeos():
    sources = [path.read_text(encoding="utf-8") for path in Path(__file__).with_name("reader").glob("*.py")]
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert "duckdb" in modules
    assert [name for name in modules if "carpeos" in name or (name.startswith("tests") and ".reader" not in name)] == []


def test_it_reads_a_real_home_as_carpeos_does(machine):
    machine.types("We decided to use MongoDB as the database.")
    machine.types("Hi.\r\n\r\nWe decided to use PostgreSQL as the database.", session="s2")
    machine.types("<pasted_content>\nNever use tabs.\n</pasted_content>\nAlways sign commits.", session="s3")
    with machine.open() as memory:
        memory.capture("A long line of a log.\n" * 300, speaker="tool")
        memory.retract(memory.remember("Never deploy on Fridays.").id, reason="We do now.")
        memory.erase(memory.plan_erasure(memory.remember("The code name is Zanzibarqux.").id))
        memory.decide_claim(memory.remember("請求書は必ず PDF で送る。").id)
        wanted = {each.id: (each.status, each.statement) for each in memory.list(status="all", all_projects=True)}
    zone = machine.home / "zones" / "tz_local_default"
    events = read_zone(zone)
    assert {an_id: each[:2] for an_id, each in memories(list(known(events))).items()} == wanted
    assert {status for status, _ in wanted.values()} >= {"active", "outdated", "retracted", "erased", "accepted"}
    assert {"attribution", "comparison"} <= {event["type"] for event in events}
    assert "Zanzibarqux" not in json.dumps(events)
    validator("keyring").validate(json.loads((zone / "zone.key").read_text()))
    for event in events:
        EVENT_SCHEMA.validate(event)
        if event["type"] == "evidence" and (words := event["words"]):
            session = make_id("ses", words["provider"], words["session_id"])
            assert event["evidence_id"] == make_id("evd", session, event["speaker"], normal(words["text"]))
        elif event["type"] == "observation":
            assert event["observation_id"] == make_id("obs", event["anchor"], *event["span"])
