"""The properties of a `Memory`, whatever its adapters."""

from datetime import timedelta
from pathlib import Path

import attrs
from hypothesis import strategies as st

from carpeos import codec
from carpeos.app.claiming import ClaimRequest
from carpeos.conformance import story
from carpeos.conformance.device import NOW, Device, Parts
from carpeos.conformance.model import Decision
from carpeos.conformance.properties import expect, expect_equal, expect_error, expect_no_trace, requirement
from carpeos.conformance.replay import answers, exchange, scrambled
from carpeos.conformance.story import Correct, Decide, Propose, Reimport, Reread, Say, Step, Story
from carpeos.domain.events import PersonsAct
from carpeos.domain.turn import Speaker, Turn
from carpeos.errors import NotFound, Unauthorized, UpgradeNeeded

_seeds = st.integers(0, 1000)
_skews = st.sampled_from([timedelta(0), timedelta(hours=-5), timedelta(hours=5)])
_LATER_ID = f"evt_{1:024x}"


def _told(parts: Parts, folder: Path, steps: list[Step], name: str = "first") -> Story:
    return Story(Device(parts, folder, name)).play(steps)


@requirement("STATUS-1", steps=story.histories, seed=_seeds)
def order_repetition_and_batching_never_change_the_state(
    parts: Parts, folder: Path, steps: list[Step], seed: int
) -> None:
    first, second = _told(parts, folder, steps).device, Device(parts, folder, "second")
    wanted = answers(first)
    for batch in scrambled(first.entries(), seed):
        second.receive(batch)
    expect_equal(answers(second), wanted, "The answers of the second device")


@requirement(
    "STATUS-2", steps=story.histories, tail=st.lists(story.sayings | story.corrections, min_size=1, max_size=3)
)
def snapshot_plus_tail_equals_replay(parts: Parts, folder: Path, steps: list[Step], tail: list[Step]) -> None:
    ahead, behind = _told(parts, folder, steps), Device(parts, folder, "behind")
    ahead.device.records()
    behind.receive(ahead.device.entries())
    answers(behind)
    behind.memory.close()
    ahead.play(tail).device.records()
    behind.receive(ahead.device.entries())
    behind.restart()
    replayed = Device(parts, folder, "replayed")
    replayed.receive(behind.entries())
    expect_equal(answers(behind), answers(replayed), "The answers from a snapshot")


@requirement("STATUS-2", steps=story.histories)
def deleting_every_projection_changes_no_answer(parts: Parts, folder: Path, steps: list[Step]) -> None:
    device = _told(parts, folder, steps).device
    wanted = answers(device)
    device.lose_projections()
    expect_equal(answers(device), wanted, "The answers")


@requirement("STATUS-7", steps=st.lists(story.sayings, min_size=3, max_size=7), apart=st.integers(0, 3))
def the_last_word_stands_in_any_order_of_arrival(parts: Parts, folder: Path, steps: list[Step], apart: int) -> None:
    """Some turns reach another device first, which forms its memories without knowing of the rest."""
    told, other = _told(parts, folder, steps[:apart]), Device(parts, folder, "other")
    first, told.device = told.device, other
    for step in steps[apart:]:
        told.play([step]).device.records()
    exchange(first, other)
    for device in (first, other):
        told.device = device
        told.expect_agreement()


@requirement("STATUS-9", skew=_skews)
def decisions_made_apart_conflict_whatever_the_clocks_say(parts: Parts, folder: Path, skew: timedelta) -> None:
    told, other = _told(parts, folder, [Propose()]), Device(parts, folder, "other", now=NOW + skew)
    exchange(told.device, other)
    told.play([Decide("accepted", 0)])
    claim = other.memory.decide_claim(other.records()[0].id, "rejected")
    exchange(told.device, other)
    expect_equal([each.memory.get(claim.id).status for each in (told.device, other)], ["conflicted"] * 2, "The claim")
    other.memory.decide_claim(claim.id, "accepted")
    exchange(told.device, other)
    told.expect_agreement()


@requirement("ID-4", steps=st.lists(story.sayings, min_size=1, max_size=4), line_end=st.sampled_from(["\n", "\r\n"]))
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


@requirement("POLICY-5", steps=st.lists(story.sayings | story.automatic_steps, max_size=6), said=story.sayings)
def nothing_automatic_accepts_or_supersedes(parts: Parts, folder: Path, steps: list[Step], said: Say) -> None:
    told = _told(parts, folder, [said, *steps])
    agent, memory = told.device.open(via="mcp"), told.record_of(said.decision.text, said.decision.project)
    request = ClaimRequest(statement=memory.statement, quote=memory.source.quote, confidence=1.0)
    claim = agent.propose_claim(request).claim
    with expect_error(Unauthorized, "when an agent accepts a claim"):
        agent.decide_claim(claim.id)
    with expect_error(Unauthorized, "when an agent retracts a memory"):
        agent.retract(memory.id, reason="The agent thinks so.")
    with expect_error(Unauthorized, "when an agent erases a memory"):
        agent.erase(agent.plan_erasure(memory.id))
    expect_equal([each for _, each in told.device.log.events() if isinstance(each, PersonsAct)], [], "People's acts")
    expect_equal({each.status for each in told.device.records() if each.kind == "claim"}, {"draft"}, "The claims")


@requirement("POLICY-1", decision=story.decisions, speaker=st.sampled_from(["assistant", "tool"]))
def only_a_persons_words_are_promoted(parts: Parts, folder: Path, decision: Decision, speaker: Speaker) -> None:
    told = _told(parts, folder, [Say(decision, 1, "hook", speaker)])
    told.device.open(via="mcp").capture(decision.text, speaker="human")
    expect_equal(told.play([Reread(200)]).facts(), set(), "The memories")


@requirement("POLICY-6", steps=st.lists(story.sayings, min_size=1, max_size=3), erase=st.booleans(), skew=_skews)
def nothing_revives_what_was_retracted_or_erased(
    parts: Parts, folder: Path, steps: list[Step], erase: bool, skew: timedelta
) -> None:
    """Not an import, not a later policy, and not a device that formed the same memories while it was offline."""
    told, offline = _told(parts, folder, steps), Story(Device(parts, folder, "offline", now=NOW + skew))
    offline.play([*steps, Reread(201)])
    told.play([Correct("erase" if erase else "retract", 0), Reimport(), Reread(200)]).expect_agreement()
    exchange(told.device, offline.device)
    for device in (told.device, offline.device):
        told.device = device
        told.play([Reimport(), Reread(202)]).expect_agreement()


@requirement("ERASE-4", said=story.sayings, retracted=st.booleans(), offline=st.booleans())
def erased_words_are_left_nowhere(parts: Parts, folder: Path, said: Say, retracted: bool, offline: bool) -> None:
    """The other device either got the words from this one, or took them in by itself and passes them on late."""
    before: list[Step] = [said, Correct("retract", 0)] if retracted else [said]
    told, other = _told(parts, folder, before), _told(parts, folder, before if offline else [], "other").device
    if not offline:
        exchange(told.device, other)
    for device in (told.device, other):
        answers(device)
    told.play([Correct("erase", 0), Reimport()])
    exchange(other, told.device)
    for device in (told.device, other):
        expect_equal(answers(device)[1][said.decision.choice], [], "What a search finds")
        expect(said.decision.choice not in device.stored_words(), f"the key of {device.name} opens no erased word")


@requirement("RECORD-6", steps=story.histories)
def no_free_text_is_stored_outside_the_protected_values(parts: Parts, folder: Path, steps: list[Step]) -> None:
    told = _told(parts, folder, steps)
    answers(told.device)
    told.device.memory.close()
    bodies = b"".join(told.device.log.vault.open(entry)[0] for entry in told.device.entries())
    for private in {part for turn in told.history for part in (turn.text, turn.session_id, "/code/")}:
        expect(private.encode() not in bodies, f"no record's body holds {private!r}")
        expect_no_trace(folder, private.encode(), f"{private!r} in the clear")


@requirement("ZONE-2", steps=story.histories)
def zones_do_not_leak(parts: Parts, folder: Path, steps: list[Step]) -> None:
    work, home = _told(parts, folder, steps, "work").device, Device(parts, folder, "home", key=bytes(32))
    records, _ = answers(work)
    before, both = work.entries(), home.open(also_reads=[work.memory])
    seen = both.list(status="all", all_projects=True)
    expect_equal(seen, [attrs.evolve(each, zone=work.memory.zone) for each in records], "A zone that is made visible")
    expect_equal(answers(home), answers(Device(parts, folder, "empty")), "The answers of the other zone")
    with expect_error(NotFound, "for an id of another zone"):
        home.memory.get(records[0].id)
    with expect_error(NotFound, "for a write to a zone that is only visible"):
        both.retract(records[0].id, reason="From outside.")
    both.ingest([Turn(text="Never deploy on Fridays.")])
    expect_equal(work.entries(), before, "The log of a zone that is only visible")


@requirement("EVENT-4", steps=story.histories, field=st.recursive(st.none() | st.integers() | st.text(), st.lists))
def unknown_events_and_fields_pass_through_unchanged(
    parts: Parts, folder: Path, steps: list[Step], field: object
) -> None:
    told, reader = _told(parts, folder, steps), Device(parts, folder, "reader")
    wanted, vault = answers(told.device), reader.log.vault
    later = [vault.seal(_LATER_ID, codec.dump_json({"type": "later", "field": field}), b'{"text":"later words"}')]
    for entry in told.device.entries():
        body, words = vault.open(entry)
        later.append(vault.seal(entry.event_id, b'{"later":%b,%b' % (codec.dump_json(field), body[1:]), words))
    reader.receive(later)
    expect_equal(answers(reader), wanted, "The answers")
    reader.memory.erase(reader.memory.plan_erasure(reader.memory.capture("Something to forget.").id))
    expect_equal(reader.entries()[: len(later)], later, "The entries after the log was rewritten")


@requirement("EVENT-5", kind=st.sampled_from(["later", "reading"]))
def a_critical_event_stops_reads(parts: Parts, folder: Path, kind: str) -> None:
    device = Device(parts, folder, "first")
    shared = {"recorded_at": NOW.isoformat(), "actor": {"kind": "policy", "via": "library"}}
    body = {"type": kind, **shared, "policy": "later", "rank": 1, "sightings": [], "critical": True}
    device.receive([device.log.vault.seal(_LATER_ID, codec.dump_json(body), None)])
    with expect_error(UpgradeNeeded, f"for a critical event of type {kind!r}"):
        device.records()
