import json
import shutil
from contextlib import nullcontext
from datetime import UTC, datetime

import pytest

from carpeos.app.author import Principal
from carpeos_adapters.home.importer.run import MAX_LISTED_SKIPS, import_sources
from carpeos_adapters.home.importer.sources import find_sources
from carpeos_adapters.home.importer.zones import Destinations
from carpeos_adapters.wiring import Outlook, open_memory
from tests.intake.samples import CLAUDE, CODEX, DECISION, GENERIC, RULE, TURN_ID, claude_line, hook, jsonl, save
from tests.support import open_zone


@pytest.fixture
def home(user_home):
    return user_home / ".carpeos"


def statements(zone=None):
    with open_memory(trust_zone=zone) as memory:
        return [record.statement for record in memory.list(all_projects=True)]


def test_it_ends_by_showing_the_decisions_with_who_said_them_and_when(carpeos, tmp_path):
    shown = carpeos(save(tmp_path / "s1.jsonl", CLAUDE + '{"half'))
    assert "s1.jsonl:4: not valid JSON" in shown
    assert "2 new turns, 1 of them yours" in shown
    assert DECISION in shown
    assert "said by you in Claude Code · 2026-03-02" in shown


def test_with_no_path_it_reads_the_hosts_own_history(carpeos, user_home, tmp_path, monkeypatch):
    assert "No history found" in carpeos()
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    save(user_home / ".claude" / "projects" / "-code-shop" / "s1.jsonl", CLAUDE)
    save(tmp_path / "codex" / "sessions" / "2026" / "rollout-1.jsonl", CODEX)
    report = carpeos("--json")
    assert (report["files"], report["turns"], report["human_turns"], report["skipped"]) == (2, 4, 2, [])


def test_a_hook_its_transcript_and_a_fork_are_one_memory(carpeos, tmp_path):
    with open_memory() as memory:
        fields = {"session_id": "s1", "prompt_id": TURN_ID, "cwd": "/code/shop", "prompt": DECISION}
        memory.ingest(hook(hook_event_name="UserPromptSubmit", **fields))
    paths = save(tmp_path / "s1.jsonl", CLAUDE), save(tmp_path / "s2.jsonl", CLAUDE.replace('"s1"', '"s2"'))
    report = carpeos(*paths, "--json")
    assert (report["turns"], report["human_turns"], report["duplicates"]) == (1, 0, 3)
    assert statements() == [DECISION]


def test_an_unchanged_file_is_not_read_again_and_a_grown_one_is(carpeos, tmp_path):
    path = save(tmp_path / "s1.jsonl", CLAUDE)
    carpeos(path)
    report = carpeos(path, "--json")
    assert (report["unchanged_files"], report["turns"], report["duplicates"], report["memories"]) == (1, 0, 2, [])
    report = carpeos(save(path, CLAUDE + jsonl(claude_line(RULE, minute=2))), "--json")
    assert (report["unchanged_files"], report["turns"], report["duplicates"]) == (0, 1, 2)


def test_receipts_hide_nothing_that_a_restored_store_lacks(carpeos, tmp_path, home):
    carpeos(save(tmp_path / "first.jsonl", GENERIC))
    shutil.copytree(home, tmp_path / "backup", ignore=shutil.ignore_patterns("imports-*"))
    path = save(tmp_path / "s1.jsonl", CLAUDE)
    carpeos(path)
    shutil.copytree(tmp_path / "backup", home, dirs_exist_ok=True)
    with open_memory() as memory:
        for number in range(10):
            memory.capture(f"The log grows past where it was, {number}.")
    assert carpeos(path, "--json")["turns"] == 2


def test_an_interrupted_import_goes_on_where_it_stopped(carpeos, tmp_path, monkeypatch):
    monkeypatch.setattr("carpeos_adapters.home.importer.run._BATCH", 200)
    for name in "abc":
        save(tmp_path / f"{name}.jsonl", jsonl(*({"speaker": "tool", "text": f"{name} {n}"} for n in range(120))))

    def stop_in_the_last_file(done, total):
        if done > total * 0.8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        router = Destinations(open_zone().storage, Outlook(), Principal("person"))
        import_sources(find_sources([tmp_path]), router, lambda _: nullcontext(stop_in_the_last_file))
    report = carpeos(tmp_path, "--json")
    assert (report["unchanged_files"], report["turns"], report["duplicates"]) == (1, 160, 200)


def test_folder_rules_exclude_a_project_or_send_it_to_its_zone(carpeos, tmp_path, home):
    rules = [{"path": "/code/shop", "zone": "tz_work"}, {"path": "/diary", "exclude": True}]
    save(home / "settings.json", json.dumps({"folders": rules}))
    path = save(tmp_path / "turns.jsonl", GENERIC + jsonl({"cwd": "/diary/2026", "text": RULE}))
    report = carpeos(path, "--json")
    assert (report["trust_zones"], report["excluded"]) == ({"tz_work": 2}, 1)
    assert (statements(), statements("tz_work")) == ([], [DECISION])
    assert carpeos(path, "--trust-zone", "tz_other", "--json")["trust_zones"] == {"tz_other": 2}


def test_what_was_said_during_a_pause_stays_out(carpeos, tmp_path, home):
    start = datetime(2026, 3, 2, 9, 2, tzinfo=UTC).timestamp()
    save(home / "settings.json", json.dumps({"pauses": [{"from": start, "until": start + 120}]}))
    report = carpeos(save(tmp_path / "s1.jsonl", CLAUDE + jsonl(claude_line(RULE, minute=3))), "--json")
    assert (report["excluded"], statements()) == (1, [DECISION])


def test_a_changed_rule_or_a_deleted_zone_makes_it_read_again(carpeos, tmp_path, home):
    path = save(tmp_path / "turns.jsonl", GENERIC)
    carpeos(path)
    save(home / "settings.json", json.dumps({"folders": [{"path": "/code", "zone": "tz_work"}]}))
    assert carpeos(path, "--json")["trust_zones"] == {"tz_work": 2}
    shutil.rmtree(home / "zones" / "tz_work")
    assert carpeos(path, "--json")["trust_zones"] == {"tz_work": 2}


def test_one_wrong_file_stops_it_before_anything_is_made(carpeos, tmp_path, home):
    report = carpeos(save(tmp_path / "s1.jsonl", CLAUDE), "missing.jsonl", "--json", status=1)
    assert report["error"]["code"] == "not_found"
    assert not home.exists()


@pytest.mark.parametrize("bad", [1, MAX_LISTED_SKIPS + 5])
def test_bad_lines_are_reported_each_time_and_listed_up_to_a_limit(carpeos, tmp_path, bad):
    path = save(tmp_path / "turns.jsonl", GENERIC + "oops\n" * bad)
    for _ in range(2):
        report = carpeos(path, "--json")
        assert (len(report["skipped"]), report["skipped_count"]) == (min(bad, MAX_LISTED_SKIPS), bad)
        assert (report["skipped"][0]["path"], report["skipped"][0]["line"]) == (str(path), 3)


def test_a_named_file_is_read_past_a_long_run_of_bad_lines(carpeos, tmp_path):
    report = carpeos(save(tmp_path / "turns.jsonl", "oops\n" * 150 + GENERIC), "--json")
    assert (report["turns"], report["skipped_count"]) == (2, 150)


def test_turns_that_all_lack_their_text_are_reported_by_line(carpeos, tmp_path):
    path = save(tmp_path / "turns.jsonl", jsonl({"speaker": "human", "txt": RULE}))
    assert "turns.jsonl:1: `text` is missing" in carpeos(path)


def test_secrets_are_masked_and_no_path_is_readable_in_the_home(carpeos, tmp_path, home):
    text = "Always deploy with DB_PASSWORD=swordfish set."
    carpeos(save(tmp_path / "wombatworks.jsonl", jsonl({"text": text})))
    assert statements() == ["Always deploy with DB_PASSWORD=[secret] set."]
    assert not any(b"wombatworks" in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.models
def test_a_long_history_leaves_its_embedding_for_later_and_says_so(carpeos, tmp_path, monkeypatch):
    monkeypatch.setattr("carpeos_adapters.home.importer.run._EMBEDDING_SECONDS", 0)
    path = tmp_path / "turns.jsonl"
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in (RULE, "Look at the cart.", "Run it again.")))
    assert "3 older turns can be found by their words alone" in carpeos(path)
