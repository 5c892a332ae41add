from datetime import timedelta

import pytest

from carpeos.ports import Selection
from tests.search.support import EVIDENCE, MARCH, document, documents, found


def test_only_selected_memories_are_returned(index):
    index.update("memories", "1", documents("redis is active", "redis is retracted"))
    assert found(index, "redis", Selection(memories=frozenset({"redis is active"}))) == ["redis is active"]


def test_evidence_is_narrowed_by_place_and_by_inclusive_times(index):
    days = [MARCH + timedelta(days=n) for n in range(4)]
    index.update("evidence", "1", [document(str(n), "redis", said_at=day, place="here") for n, day in enumerate(days)])
    index.update("evidence", "2", [document("far", "redis", said_at=days[1], place="there")])
    selection = Selection(evidence=True, places=frozenset({"here"}), since=days[1], until=days[2])
    assert found(index, "redis", selection) == ["2", "1"]
    assert found(index, "redis", Selection(evidence=True, places=frozenset())) == []


def test_another_project_does_not_change_the_scores(index):
    here = Selection(evidence=True, places=frozenset({"here"}))
    index.update("evidence", "1", documents("redis cache", "redis queue", place="here"))
    before = index.search("redis cache", here, 5)
    index.update("evidence", "2", documents(*(f"cache {n}" for n in range(50)), place="there"))
    assert index.search("redis cache", here, 5) == before


def test_a_memory_outranks_a_turn_with_the_same_words(index):
    index.update("evidence", "1", [document("turn", "use redis")])
    index.update("memories", "1", [document("memory", "use redis")])
    matches = index.search("redis", Selection(memories=frozenset({"memory"}), evidence=True), 5)
    assert [(match.shelf, match.id) for match in matches] == [("memories", "memory"), ("evidence", "turn")]
    assert 1 > matches[0].score > matches[1].score > 0


def test_being_held_lifts_a_turn_only_on_its_own_subject(index):
    index.update("evidence", "1", documents("use redis", "fix redis", "use pnpm"))
    for turn in ("use redis", "fix redis"):
        matches = found(index, "redis", Selection(evidence=True, held=frozenset({turn, "use pnpm"})))
        assert (matches[0], len(matches)) == (turn, 2)


def test_the_answer_to_a_matching_question_is_found_across_other_sessions(index):
    index.update("evidence", "1", documents("Which queue should we use?", session="one", speaker="assistant"))
    index.update("evidence", "2", documents("Fix the header.", session="two"))
    index.update("evidence", "3", documents("RabbitMQ.", "Now fix the footer.", session="one"))
    assert set(found(index, "queue")) == {"Which queue should we use?", "RabbitMQ."}


def test_a_named_speaker_comes_first(index):
    index.update("evidence", "1", [document(name, "I prefer tabs", name=name) for name in ("Ana", "Bo", "Cy")])
    assert found(index, "what does Bo prefer?")[0] == "Bo"


@pytest.mark.parametrize(
    ("when", "days"),
    [("in March", {0, 18}), ("on 2 March 2026", {0}), ("March 20th", {18}), ("2026-04", {40}), ("2026年3月2日", {0})],
)
def test_a_named_date_comes_first(index, when, days):
    turns = [document(str(n), "deploy the worker queue", said_at=MARCH + timedelta(days=n)) for n in (0, 18, 40, 90)]
    index.update("evidence", "1", turns)
    assert int(found(index, f"deploy the worker queue {when}")[0]) in days


@pytest.mark.parametrize("query", ["may we deploy", "deploy 2026-13-45", "deploy 0000-01-01", "deploy 9999-12-31"])
def test_what_only_looks_like_a_date_is_no_hint(index, query):
    turns = [document(str(n), query, said_at=MARCH + timedelta(days=n)) for n in (70, 100)]
    index.update("evidence", "1", turns)
    assert found(index, query) == ["100", "70"]


def test_a_large_limit_is_filled(index):
    index.update("evidence", "1", documents(*(f"ticket {n}" for n in range(500))))
    assert len(index.search("ticket", EVIDENCE, 400)) == 400
