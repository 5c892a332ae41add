"""What only a person can do, and what nothing undoes."""

from datetime import timedelta
from pathlib import Path

import attrs
from hypothesis import strategies as st

from carpeos.app.claims import ClaimRequest
from carpeos.conformance import story
from carpeos.conformance.device import AGENT, NOW, Device, Parts, answers, exchange
from carpeos.conformance.model import Decision
from carpeos.conformance.properties import expect, expect_equal, expect_error, requirement
from carpeos.conformance.story import Correct, Propose, Reimport, Reread, Say, Step, Story, told_on
from carpeos.domain.events import PersonsAct
from carpeos.domain.turn import Speaker
from carpeos.errors import Unauthorized


@requirement("POLICY-5", steps=st.lists(story.sayings | story.automatic_steps, max_size=6), said=story.sayings)
def nothing_automatic_accepts_or_supersedes(parts: Parts, folder: Path, steps: list[Step], said: Say) -> None:
    told = told_on(parts, folder, [said, Propose(), *steps])
    agent, memory = told.device.open(principal=AGENT), told.record_of(said.decision.text, said.decision.project)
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
def only_what_a_person_said_is_promoted(parts: Parts, folder: Path, decision: Decision, speaker: Speaker) -> None:
    told = told_on(parts, folder, [Say(decision, 1, "hook", speaker)])
    told.device.open(principal=AGENT).capture(decision.text, speaker="human")
    expect_equal(told.play([Reread(200)]).facts(), set(), "The memories")


@requirement(
    "POLICY-6",
    (story.REVERSALS[:2], False, timedelta(hours=5)),
    steps=st.lists(story.sayings, min_size=1, max_size=3),
    erase=st.booleans(),
    skew=story.skews,
)
def nothing_revives_what_was_retracted_or_erased(
    parts: Parts, folder: Path, steps: list[Step], erase: bool, skew: timedelta
) -> None:
    """Not an import, not a later policy, and not a device that formed the same memories while it was offline."""
    told, offline = told_on(parts, folder, steps), Story(Device(parts, folder, "offline", now=NOW + skew))
    offline.play([*steps, Reread(201)])
    told.play([Correct("erase" if erase else "retract", 0), Reimport(), Reread(200)]).expect_agreement()
    exchange(told.device, offline.device)
    for device in (told.device, offline.device):
        told.device = device
        told.play([Reimport(), Reread(202)]).expect_agreement()


@requirement(
    "POLICY-6",
    (story.REVERSALS[0].decision, True, True),
    decision=story.decisions,
    reworded=st.booleans(),
    rescoped=st.booleans(),
)
def older_history_revives_nothing_that_was_retracted(
    parts: Parts, folder: Path, decision: Decision, reworded: bool, rescoped: bool
) -> None:
    told = told_on(parts, folder, [Say(decision, 1)])
    memory, record = told.device.memory, told.record_of(decision.text, decision.project)
    if reworded:
        memory.reword(record.id, f"It is {decision.choice} for us.")
    if rescoped:
        memory.rescope(record.id, "personal")
    memory.retract(record.id, reason="A mistake.")
    expect_equal({status for *_, status in told.play([Say(decision, 2)]).facts()}, {"retracted"}, "The statuses")


@requirement("ERASE-1", decision=story.decisions, route=story.routes)
def a_forked_session_brings_back_nothing_erased(
    parts: Parts, folder: Path, decision: Decision, route: story.Route
) -> None:
    told = told_on(parts, folder, [Say(decision, 1, route), Correct("erase", 0)])
    (turn,) = told.history
    told.device.memory.ingest([attrs.evolve(turn, session_id="fork", origin_id=turn.turn_id)])
    told.expect_agreement()


@requirement(
    "ERASE-4", (story.REVERSALS[0], True, True), said=story.sayings, retracted=st.booleans(), offline=st.booleans()
)
def erased_words_are_left_nowhere(parts: Parts, folder: Path, said: Say, retracted: bool, offline: bool) -> None:
    """The other device either got the words from this one, or took them in by itself and passes them on late."""
    before: list[Step] = [said, Correct("retract", 0)] if retracted else [said]
    told, other = told_on(parts, folder, before), told_on(parts, folder, before if offline else [], "other").device
    if not offline:
        exchange(told.device, other)
    for device in (told.device, other):
        answers(device)
    told.play([Correct("erase", 0), Reimport()])
    exchange(other, told.device)
    for device in (told.device, other):
        expect_equal(answers(device)[1][said.decision.choice], [], "What a search finds")
        expect(said.decision.choice not in device.stored_words(), f"the key of {device.name} opens no erased word")
