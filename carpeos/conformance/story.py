"""Things that happen to a memory. Each step is played on a real device and on the model."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import chain
from pathlib import Path
from typing import Literal, Protocol, TypeVar, get_args
from uuid import UUID

import attrs
from hypothesis import strategies as st

from carpeos.app.claims import ClaimRequest
from carpeos.conformance.device import AGENT, NOW, Device, Parts
from carpeos.conformance.model import PROJECTS, TOPICS, Decision, Fact, Model
from carpeos.conformance.properties import expect_equal
from carpeos.domain.candidate import Candidate, Exchange, Policy, Span
from carpeos.domain.claim import Support
from carpeos.domain.policies.rule_sets import RuleSet
from carpeos.domain.record import Record
from carpeos.domain.turn import Speaker, Turn

Route = Literal["hook", "import", "both"]
T = TypeVar("T")


class Story:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.model = Model()
        self.history: list[Turn] = []
        """Every turn so far, as the hosts' transcripts keep it."""

    def play(self, steps: Iterable["Step"]) -> "Story":
        for step in steps:
            step.play(self)
        return self

    def facts(self) -> set[Fact]:
        return {(each.project, each.statement, each.status) for each in self.device.records() if each.statement}

    def expect_agreement(self) -> None:
        expect_equal(sorted(self.facts()), sorted(self.model.facts()), "The memories")

    def record_of(self, statement: str, project: str) -> Record:
        self.expect_agreement()
        return next(each for each in self.device.records() if (each.statement, each.project) == (statement, project))


class Step(Protocol):
    def play(self, story: Story) -> None: ...


def told_on(parts: Parts, folder: Path, steps: Iterable[Step], name: str = "first") -> Story:
    return Story(Device(parts, folder, name)).play(steps)


def turn_of(decision: Decision, said_at: datetime, speaker: Speaker = "human") -> Turn:
    """Each in a session of its own, and with a UUID for its id, as the hosts give."""
    session, turn_id = f"session-{said_at:%j%H%M%S}", str(UUID(int=int(said_at.timestamp())))
    return Turn(
        text=decision.text, speaker=speaker, session_id=session, turn_id=turn_id, said_at=said_at, place=decision.place
    )


def days_ago(days: int, seconds: int = 0) -> datetime:
    return NOW - timedelta(days=days, seconds=seconds)


def deliver(device: Device, turn: Turn, route: Route) -> None:
    if route != "import":
        device.captures.add(turn)
    if route != "hook":
        # A transcript notes a turn a moment after the hook has seen it.
        device.memory.ingest([attrs.evolve(turn, said_at=turn.said_at and turn.said_at + timedelta(milliseconds=5))])


def _pick(choices: Iterable[T], number: int) -> Sequence[T]:
    """One of them, or none when there are none."""
    listed = list(choices)
    return [listed[number % len(listed)]] if listed else []


@attrs.frozen
class Say:
    """Turns arrive in any order, whenever they were said."""

    decision: Decision
    age: int
    route: Route = "import"
    speaker: Speaker = "human"

    def play(self, story: Story) -> None:
        said_at = days_ago(self.age, len(story.history))
        story.history.append(turn_of(self.decision, said_at, self.speaker))
        deliver(story.device, story.history[-1], self.route)
        if self.speaker == "human":
            story.model.said[said_at] = self.decision


@attrs.frozen
class Correct:
    act: Literal["retract", "restore", "erase"]
    which: int

    def play(self, story: Story) -> None:
        memory, model = story.device.memory, story.model
        for decision in _pick(sorted(model.retracted) if self.act == "restore" else model.said.values(), self.which):
            record = story.record_of(decision.text, decision.project)
            if self.act == "retract":
                memory.retract(record.id, reason=f"{decision.choice} was a mistake.")
                model.retracted.add(decision)
            elif self.act == "restore":
                memory.restore(record.id)
                model.retracted.remove(decision)
            else:
                memory.erase(memory.plan_erasure(record.id))
                model.erase(decision)


@attrs.frozen
class Propose:
    def play(self, story: Story) -> None:
        statement = f"Build {len(story.model.claims)} took nine minutes."
        request = ClaimRequest(statement=statement, external=[Support("a build log")], confidence=1.0)
        story.device.open(principal=AGENT).propose_claim(request)
        story.model.claims[statement] = "draft"


@attrs.frozen
class Decide:
    verdict: Literal["accepted", "rejected"]
    which: int

    def play(self, story: Story) -> None:
        for statement in _pick(story.model.claims, self.which):
            story.device.memory.decide_claim(story.record_of(statement, PROJECTS[0]).id, self.verdict)
            story.model.claims[statement] = self.verdict


@attrs.frozen
class Reread:
    """A later policy, which is sure of everything, reads every turn again."""

    rank: int

    def play(self, story: Story) -> None:
        story.device.memory.form(RuleSet(Policy(f"eager_{self.rank}", self.rank), _everything))


@attrs.frozen
class Reimport:
    def play(self, story: Story) -> None:
        story.device.memory.ingest(story.history)


def _everything(exchange: Exchange) -> list[Candidate]:
    return [Candidate(span=Span(0, len(exchange.text)), kind="decision", sure=True)]


_numbers = st.integers(0, 5)
seeds = st.integers(0, 1000)
skews = st.sampled_from([timedelta(0), timedelta(hours=-5), timedelta(hours=5)])
ages = st.integers(1, 9)
routes = st.sampled_from(get_args(Route))
# Most are in one project, so that they meet.
decisions = st.sampled_from(
    [Decision(PROJECTS[0], topic, choice) for topic, choices in TOPICS.items() for choice in choices] * 3
    + [Decision(PROJECTS[1], topic, choice) for topic, choices in TOPICS.items() for choice in choices]
)
sayings = st.builds(Say, decisions, ages, routes)
automatic_steps: st.SearchStrategy[Step] = st.one_of(
    st.builds(Say, decisions, ages, routes, st.sampled_from(["assistant", "tool"])),
    st.builds(Propose),
    st.builds(Reread, st.integers(200, 203)),
    st.builds(Reimport),
)
corrections = st.builds(Correct, st.sampled_from(["retract", "restore", "erase"]), _numbers)
verdicts = st.builds(Decide, st.sampled_from(["accepted", "rejected"]), _numbers)
steps = st.one_of(sayings, corrections, verdicts, automatic_steps)
# Left to chance, few short histories would hold a correction with something to correct.
histories = st.tuples(
    st.lists(sayings, min_size=2, max_size=4),
    st.lists(corrections, min_size=1, max_size=2),
    st.lists(steps, max_size=6),
).map(lambda parts: list(chain(*parts)))

REVERSALS = [
    Say(Decision(PROJECTS[0], topic, choice), age)
    for topic, choices in TOPICS.items()
    for choice, age in zip(choices, (1, 3, 2), strict=False)
]
"""They arrive in another order than they were said in."""
EVENTFUL = [*REVERSALS, Reread(200), Correct("retract", 0), Correct("erase", 3), Propose(), Decide("accepted", 0)]
