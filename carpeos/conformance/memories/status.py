"""How memory follows from the set of events."""

from datetime import timedelta
from pathlib import Path

import attrs
from hypothesis import strategies as st

from carpeos.conformance import story
from carpeos.conformance.device import NOW, Device, Parts, answers, exchange, scrambled
from carpeos.conformance.model import PROJECTS, Model
from carpeos.conformance.properties import expect, expect_equal, requirement
from carpeos.conformance.story import Decide, Propose, Say, Step, told_on


@requirement("STATUS-1", (story.EVENTFUL, 0), steps=story.histories, seed=story.seeds)
def order_repetition_and_batching_never_change_the_state(
    parts: Parts, folder: Path, steps: list[Step], seed: int
) -> None:
    first, second = told_on(parts, folder, steps).device, Device(parts, folder, "second")
    wanted = answers(first)
    for batch in scrambled(first.entries(), seed):
        second.receive(batch)
    expect_equal(answers(second), wanted, "The answers of the second device")


@requirement(
    "STATUS-2",
    (story.EVENTFUL, story.REVERSALS[1:2]),
    steps=story.histories,
    tail=st.lists(story.sayings | story.corrections, min_size=1, max_size=3),
)
def snapshot_plus_tail_equals_replay(parts: Parts, folder: Path, steps: list[Step], tail: list[Step]) -> None:
    ahead, behind = told_on(parts, folder, steps), Device(parts, folder, "behind")
    ahead.device.records()
    behind.receive(ahead.device.entries())
    answers(behind)
    behind.memory.close()
    ahead.play(tail).device.records()
    behind.receive(ahead.device.entries())
    behind.restart()
    from_snapshots = answers(behind)
    behind.lose_projections()
    expect_equal(from_snapshots, answers(behind), "The answers from a snapshot, against those from the log alone")


@requirement(
    "STATUS-7", (story.REVERSALS, 1), steps=st.lists(story.sayings, min_size=3, max_size=7), apart=st.integers(0, 3)
)
def the_last_word_stands_in_any_order_of_arrival(parts: Parts, folder: Path, steps: list[Step], apart: int) -> None:
    """Some turns reach another device first, which forms its memories without knowing of the rest."""
    told, other = told_on(parts, folder, steps[:apart]), Device(parts, folder, "other")
    first, told.device = told.device, other
    for step in steps[apart:]:
        told.play([step]).device.records()
    exchange(first, other)
    for device in (first, other):
        told.device = device
        told.expect_agreement()


@requirement(
    "STATUS-7",
    ([*story.REVERSALS[:2], attrs.evolve(story.REVERSALS[1], age=0)],),
    steps=st.lists(story.sayings, min_size=3, max_size=7),
)
def the_last_word_stands_within_one_session(parts: Parts, folder: Path, steps: list[Say]) -> None:
    """The same words twice in a session are one turn, seen twice."""
    device, model = Device(parts, folder, "first"), Model()
    for number, step in enumerate(steps):
        decision, said_at = attrs.evolve(step.decision, project=PROJECTS[0]), story.days_ago(step.age, number)
        turn = attrs.evolve(story.turn_of(decision, said_at), session_id="one", turn_id=str(number))
        story.deliver(device, turn, step.route)
        model.said[said_at] = decision
        in_force = {statement for _, statement, status in model.facts() if status == "active"}
        expect_equal({each.statement for each in device.memory.list()}, in_force, "What is in force")


@requirement("STATUS-9", (timedelta(hours=-5),), skew=story.skews)
def decisions_made_apart_conflict_whatever_the_clocks_say(parts: Parts, folder: Path, skew: timedelta) -> None:
    told, other = told_on(parts, folder, [Propose()]), Device(parts, folder, "other", now=NOW + skew)
    exchange(told.device, other)
    told.play([Decide("accepted", 0)])
    claim = other.memory.decide_claim(other.records()[0].id, "rejected")
    exchange(told.device, other)
    expect_equal([each.memory.get(claim.id).status for each in (told.device, other)], ["conflicted"] * 2, "The claim")
    other.memory.decide_claim(claim.id, "accepted")
    exchange(told.device, other)
    told.expect_agreement()


@requirement(
    "ID-4",
    (story.REVERSALS[:2], "\r\n"),
    steps=st.lists(story.sayings, min_size=1, max_size=4),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def hook_import_or_both_give_the_same_memories(parts: Parts, folder: Path, steps: list[Say], line_end: str) -> None:
    """A hook and a transcript may also disagree on line ends."""
    gaps: dict[story.Route, str] = {"hook": line_end * 2, "import": "\n\n"}
    outcomes = []
    for route in (*gaps, "both"):
        device = Device(parts, folder, route)
        for number, step in enumerate(steps):
            turn = story.turn_of(step.decision, story.days_ago(step.age, number))
            for way, gap in gaps.items():
                if route in (way, "both"):
                    story.deliver(device, attrs.evolve(turn, text=f"Thanks.{gap}{turn.text}"), way)
        records = [(each.id, each.statement, each.status, len(each.confirmed_at)) for each in device.records()]
        outcomes.append((records, device.memory.statistics().turns))
    expect(outcomes[0][0], "a plain decision becomes a memory")
    expect_equal(outcomes[1:], outcomes[:1] * 2, "The memories from an import, and from both")
