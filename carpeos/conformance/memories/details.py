"""What a memory has beside its status: labels, a guard, limits and a speaker. And the lessons beside it."""

from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

import attrs
from hypothesis import strategies as st

from carpeos.conformance import story
from carpeos.conformance.device import HERE, NOW, Device, Parts, exchange, scrambled
from carpeos.conformance.properties import expect, expect_equal, expect_no_trace, requirement
from carpeos.conformance.story import Say, told_on
from carpeos.domain.guarding import Guard, Trigger
from carpeos.domain.record import Record
from carpeos.domain.tool_record import Command, Edit
from carpeos.domain.turn import TOOL_RECORD, Mark, Reach, Turn

_NEWEST, _OLDER = story.REVERSALS[:2]
_FAST = timedelta(hours=5)


def _on_two_devices(parts: Parts, folder: Path, skew: timedelta) -> tuple[Device, Device, str]:
    """Both have one memory, and this is its id."""
    first, other = told_on(parts, folder, [_NEWEST]).device, Device(parts, folder, "other", now=NOW + skew)
    exchange(first, other)
    return first, other, first.records()[0].id


def _expect_of_both(one: Device, other: Device, an_id: str, part: Callable[[Record], object], wanted: object) -> None:
    """One of them reads from its snapshots, and the other from the log alone."""
    exchange(one, other)
    one.memory.close()
    one.restart()
    other.lose_projections()
    expect_equal([part(each.memory.get(an_id)) for each in (one, other)], [wanted] * 2, "What the two devices show")


@requirement("STATUS-30", (_FAST,), skew=story.skews)
def of_labels_given_apart_the_one_that_is_set_wins(parts: Parts, folder: Path, skew: timedelta) -> None:
    first, other, an_id = _on_two_devices(parts, folder, skew)
    for device in (first, other):
        device.memory.pin(an_id)
        device.memory.set_private(an_id)
    other.memory.pin(an_id, False)
    other.memory.set_private(an_id, False)
    exchange(first, other)
    first.memory.pin(an_id, False)
    _expect_of_both(first, other, an_id, lambda each: (each.pinned, each.private), (False, True))


@requirement("STATUS-40", (_FAST,), skew=story.skews)
def guards_set_apart_add_up_and_are_erased_with_their_rule(parts: Parts, folder: Path, skew: timedelta) -> None:
    first, other, an_id = _on_two_devices(parts, folder, skew)
    first.memory.guard(an_id, commands=["quokkadb drop"], deny=True)
    other.memory.guard(an_id, commands=["quokkadb drop"], paths=["quokkadb.conf"])
    triggers = (Trigger(kind="command", glob="quokkadb drop", deny=True), Trigger(kind="path", glob="quokkadb.conf"))
    _expect_of_both(first, other, an_id, lambda each: each.guard, Guard(triggers=triggers))
    expect_no_trace(folder, b"quokkadb", "a trigger in the clear")
    first.memory.erase(first.memory.plan_erasure(an_id))
    _expect_of_both(first, other, an_id, lambda each: each.guard, None)
    expect("quokkadb" not in first.stored_words() + other.stored_words(), "no key opens an erased rule's triggers")


@requirement("STATUS-19", reach=st.sampled_from([Reach(branch="quokka"), Reach(path="apps/quokka")]))
def a_limited_rule_outdates_nothing_of_the_projects(parts: Parts, folder: Path, reach: Reach) -> None:
    told = told_on(parts, folder, [_NEWEST, _OLDER])
    first, other = told.device, Device(parts, folder, "other")
    newer, older = (told.record_of(each.decision.text, each.decision.project).id for each in (_NEWEST, _OLDER))
    first.memory.rescope(newer, branch=reach.branch, path=reach.path)
    _expect_of_both(first, other, older, lambda each: each.status, "active")
    expect_equal(other.memory.get(newer).applies_to, reach, "The limit")
    expect_no_trace(folder, b"quokka", "a branch or a path in the clear")


@requirement("STATUS-18", days=st.integers(1, 400))
def a_rule_expires_with_no_event_and_gives_way_to_what_it_outdated(parts: Parts, folder: Path, days: int) -> None:
    device = told_on(parts, folder, [_OLDER]).device
    device.memory.remember(_NEWEST.decision.text, until=NOW + timedelta(days=days))
    expect_equal([each.status for each in device.records()], ["active", "outdated"], "The statuses before its end")
    device.memory.close()
    device.now += timedelta(days=days)
    device.restart()
    expect_equal([each.status for each in device.records()], ["expired", "active"], "The statuses after its end")


@requirement("STATUS-15", skew=story.skews)
def a_rewording_and_two_memories_kept_side_by_side_hold_on_every_device(
    parts: Parts, folder: Path, skew: timedelta
) -> None:
    first, other, newer = _on_two_devices(parts, folder, skew)
    story.Story(other).play([_OLDER])
    (older,) = other.memory.list(status="outdated")
    other.memory.keep_both(newer, older.id)
    other.memory.retract(older.id)
    other.memory.restore(older.id)
    other.memory.promote(older.id)
    first.memory.reword(newer, "We use PostgreSQL as the database.")
    _expect_of_both(first, other, older.id, lambda each: each.status, "active")
    expect_equal(other.memory.get(newer).statement, "We use PostgreSQL as the database.", "The statement")


@requirement("STATUS-13", said=story.sayings, mark=st.sampled_from(["script", "scheduled", "rewound"]))
def a_prompt_that_its_transcript_disowns_is_no_rule(parts: Parts, folder: Path, said: Say, mark: Mark) -> None:
    told, other = told_on(parts, folder, [attrs.evolve(said, route="hook")]), Device(parts, folder, "other")
    exchange(told.device, other)
    marked = attrs.evolve(told.history[0], mark=mark)
    other.memory.ingest([marked])
    an_id, wanted = other.records()[0].id, ("rejected", marked.true_speaker)
    _expect_of_both(told.device, other, an_id, lambda each: (each.status, each.source.speaker), wanted)


@requirement("EVENT-8", seed=story.seeds)
def tool_records_give_every_device_the_lesson_and_no_memory(parts: Parts, folder: Path, seed: int) -> None:
    first, other = Device(parts, folder, "first"), Device(parts, folder, "other")
    failure = Command("pytest", True, f"sqlite3.OperationalError: database is locked\n{_NEWEST.decision.text}")
    turn = Turn(text="", speaker="tool", name=TOOL_RECORD, session_id="work", place=HERE)
    texts = (failure.text, Edit((f"{HERE.path}/conftest.py",)).text, Command("pytest").text)
    first.memory.ingest(
        attrs.evolve(turn, text=text, origin_id=str(number), said_at=story.days_ago(1, -number))
        for number, text in enumerate(texts)
    )
    for batch in scrambled(first.entries(), seed):
        other.receive(batch)
        other.records()
    found = [(each.kind, each.status, each.source.speaker) for each in other.records()]
    expect_equal(found, [("lesson", "unverified", "assistant")], "The records")
    lesson = other.memory.retract(other.records()[0].id)
    _expect_of_both(first, other, lesson.id, lambda each: each.status, "retracted")
