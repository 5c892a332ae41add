"""Formation: an extractor reads pending turns, the gate judges what it proposes, and the outcome is recorded."""

from collections.abc import Mapping, Sequence
from typing import Literal

import attrs

from carpeos.app.attribute import attributions_for, withdrawals_for
from carpeos.app.author import Author
from carpeos.app.batches import batches
from carpeos.app.zone import Zone
from carpeos.domain.candidate import Exchange, Finding, Policy
from carpeos.domain.clause import Clause, clauses_of
from carpeos.domain.events import Event
from carpeos.domain.evidence import Evidence, Reading
from carpeos.domain.observation import Observation, observe
from carpeos.domain.policies import gate
from carpeos.domain.policies.requests import requests_to_remember, takes_back_the_last
from carpeos.domain.policies.rule_sets import DEFAULT_RULES
from carpeos.domain.status.judgement import attributed
from carpeos.errors import ModelUnavailable
from carpeos.ports import Extractor, Progress

Formation = Literal["on", "hold_first", "off"]
Verdicts = Mapping[str, Sequence[Observation]]
"""By the turn that they are about, oldest first."""
TRIPPED_BY_TEXT = (ArithmeticError, LookupError, RecursionError, ValueError)
_BATCH = 500


@attrs.define
class Formed:
    """What a run changed, or would change. Confirming an earlier policy's verdict is no change."""

    promoted: int = 0
    held: int = 0
    pending: int = 0
    policy: str | None = None
    observations: list[Observation] = attrs.Factory(list)
    """The promoted and the held."""
    overruled: list[Observation] = attrs.Factory(list)
    """The new verdicts on what an earlier policy found and this one did not."""
    fruitless: set[str] = attrs.Factory(set)
    """The sightings in which nothing lasting was found."""
    failure: ModelUnavailable | None = None
    """Why a reader left turns waiting."""

    @property
    def rejected(self) -> int:
        """Turns in which nothing lasting was found."""
        return len(self.fruitless)

    def add(self, observation: Observation) -> None:
        if observation.verdict != "reject":
            self.promoted += observation.verdict == "promote"
            self.held += observation.verdict == "hold"
            self.observations.append(observation)

    @classmethod
    def total(cls, runs: Sequence["Formed"]) -> "Formed":
        """What several runs come to: a clause that more than one judged counts once, with its last verdict."""
        total = cls(fruitless=set[str]().union(*(run.fruitless for run in runs)))
        for verdicts in _verdicts_by_turn(runs).values():
            for clause in clauses_of(verdicts):
                total.add(next(each for each in reversed(verdicts) if each in clause.observations))
        total.fruitless -= {each.sighting_id for each in total.observations}
        return total


def _verdicts_by_turn(runs: Sequence[Formed]) -> Verdicts:
    by_turn: dict[str, list[Observation]] = {}
    for run in runs:
        for each in (*run.overruled, *run.observations):
            by_turn.setdefault(each.evidence_id, []).append(each)
    return by_turn


@attrs.frozen
class Prompt:
    """A person's turn, and the assistant's turn that it answers."""

    turn: Evidence
    previous: Evidence | None

    @property
    def exchange(self) -> Exchange:
        turn = self.turn
        return Exchange(turn.text, self.previous.text if self.previous else None, turn.said_at.astimezone(), turn.place)


@attrs.frozen
class Former:
    _zone: Zone
    _author: Author
    mode: Formation

    def form(
        self,
        extractor: Extractor,
        *,
        positions: Sequence[int] | None = None,
        limit: int | None = None,
        materialize: bool = True,
        after: Sequence[Formed] = (),
        progress: Progress | None = None,
    ) -> Formed:
        """Reads the turns at `positions`, by default all that are pending for this extractor.

        `after` are runs that stored nothing, and whose verdicts count as if they had.
        """
        zone = self._zone
        waiting = zone.catalog().unread_by(extractor.policy) if positions is None else positions
        formed = Formed(pending=len(waiting), policy=extractor.policy.name)
        if self.mode == "off":
            return formed
        chosen, done = waiting[:limit], 0
        for batch in batches(chosen, _BATCH):
            prompts = prompts_at(zone, batch)
            # No lock is held from here until the answers are in: an extractor may be a model or a network call.
            answers = _answers(extractor, [prompt.exchange for prompt in prompts])
            judged = [(prompt, found) for prompt, found in zip(prompts, answers, strict=True) if found is not None]
            with zone.store.locked():
                disowned = disowned_among(zone, batch) if len(prompts) < len(batch) else []
                events = self.outcome(extractor.policy, judged, disowned, after, formed)
                if materialize:
                    zone.commit(events)
                    formed.pending -= len(judged) + len(disowned)
            done += len(batch)
            if progress:
                progress(done, len(chosen))
        return formed

    def observe(self, finding: Finding, policy: Policy, prompt: Prompt) -> Observation:
        return observe(finding, policy, prompt.turn, prompt.previous, self._author.as_policy())

    def outcome(
        self,
        policy: Policy,
        judged: list[tuple[Prompt, list[Finding]]],
        disowned: list[str],
        after: Sequence[Formed],
        formed: Formed,
    ) -> list[Event]:
        """The events that record a policy's findings. Call it, and commit them, under the store's lock."""
        unstored = _verdicts_by_turn(after)
        catalog, tombstones = self._zone.catalog(), self._zone.ledger().tombstones
        events: list[Event] = []
        read = []
        for prompt, findings in judged:
            # Another process may have read or erased the turn meanwhile.
            erased = any(turn and tombstones.covers(turn) for turn in (prompt.turn, prompt.previous))
            if not erased and policy not in catalog.readers_of(prompt.turn.sighting_id):
                read.append(prompt.turn.sighting_id)
                events += self._verdicts(policy, prompt, findings, unstored, formed)
        return [*events, *self._reading(policy, [*read, *disowned])]

    def _reading(self, policy: Policy, sightings: list[str]) -> list[Reading]:
        if not sightings:
            return []
        stamp, read = self._author.as_policy(), tuple(sightings)
        return [
            Reading(
                **stamp,
                policy=policy.name,
                rank=policy.rank,
                lane=policy.lane,
                model=policy.model,
                gate=gate.VERSION,
                sightings=read,
            )
        ]

    def _verdicts(
        self, policy: Policy, prompt: Prompt, findings: list[Finding], unstored: Verdicts, formed: Formed
    ) -> list[Event]:
        ledger = self._zone.ledger()
        found = [
            self.observe(finding, policy, prompt)
            for finding in findings
            if finding.verdict != "reject" or finding.revokes
        ]
        attributions = attributions_for(prompt.turn, ledger, self._author) if found else []
        if takes_back_the_last(prompt.exchange):
            attributions += withdrawals_for(prompt.turn, self._zone, self._author)
        if not found:
            formed.fruitless.add(prompt.turn.sighting_id)
        events: list[Event] = [*attributions]
        for clause in clauses_in(self._zone, prompt, [*unstored.get(prompt.turn.evidence_id, ()), *found]):
            others = [each for each in clause.observations if each not in found and each.lane == policy.lane]
            earlier = Clause(tuple(others)).winner if others else None
            mine = next((each for each in clause.observations if each in found), None)
            if mine is None:
                if earlier and earlier.rank < policy.rank and earlier.verdict != "reject":
                    overruled = self._overrule(earlier, policy, replaced=any(map(earlier.overlaps, found)))
                    events.append(overruled)
                    formed.overruled.append(overruled)
                continue
            if (
                self.mode == "hold_first"
                and mine.verdict == "promote"
                and not (earlier and earlier.verdict == "promote")
            ):
                mine = attrs.evolve(mine, verdict="hold", reasons=(*mine.reasons, "hold_first"))
            events.append(attrs.evolve(mine, revokes=False) if self.mode == "hold_first" else mine)
            if earlier is None or (earlier.rank < policy.rank and earlier.verdict != mine.verdict):
                formed.add(attributed(mine, [*ledger.attributions_of(mine.evidence_id), *attributions])[0])
        return events

    def _overrule(self, earlier: Observation, policy: Policy, *, replaced: bool) -> Observation:
        """Two policies disagree on what was promoted: that is doubt, and doubt means hold."""
        return attrs.evolve(
            earlier,
            **self._author.as_policy(),
            policy=policy.name,
            rank=policy.rank,
            verdict="hold" if earlier.verdict == "promote" and not replaced else "reject",
            reasons=("not_confirmed",),
            confidence=None,
            revokes=False,
        )


def disowned_among(zone: Zone, positions: Sequence[int]) -> list[str]:
    """Sightings that were stored as the person's and are not, so that there is nothing in them to read."""
    return [turn.sighting_id for turn in zone.turns(positions).values() if turn.speaker != "human"]


def prompts_at(zone: Zone, positions: Sequence[int]) -> list[Prompt]:
    return list(prompts_by_position(zone, positions).values())


def prompts_by_position(zone: Zone, positions: Sequence[int]) -> dict[int, Prompt]:
    with zone.store.locked():
        turns = {at: turn for at, turn in zone.turns(positions).items() if turn.words and turn.speaker == "human"}
        answered = zone.catalog().replies_before(turn.session for turn in turns.values())
        replies = zone.turns([answered[at] for at in turns if at in answered])
    return {at: Prompt(turn, replies.get(answered.get(at, 0))) for at, turn in turns.items()}


def clauses_in(zone: Zone, prompt: Prompt, also: Sequence[Observation] = ()) -> list[Clause]:
    """What has been found in this very turn: one session can hold many a "yes", each approving something else."""
    observations = [*zone.ledger().about([prompt.turn.evidence_id], Observation), *also]
    return [
        clause
        for clause in clauses_of(each for each in observations if each.evidence_id == prompt.turn.evidence_id)
        if any(each.sighting_id == prompt.turn.sighting_id for each in clause.observations)
    ]


def _answers(extractor: Extractor, exchanges: Sequence[Exchange]) -> list[list[Finding] | None]:
    """A turn that trips the rules or the gate stays as evidence, or it would fail every later run."""
    try:
        return preview(extractor, exchanges)
    except TRIPPED_BY_TEXT:
        sound = [each for each in exchanges if not _trips_the_rules(each)]
        if len(sound) == len(exchanges):
            raise
    answers = dict(zip(sound, preview(extractor, sound), strict=True))
    return [answers.get(each, []) for each in exchanges]


def _trips_the_rules(exchange: Exchange) -> bool:
    try:
        preview(DEFAULT_RULES, [exchange])
    except TRIPPED_BY_TEXT:
        return True
    return False


def preview(extractor: Extractor, exchanges: Sequence[Exchange]) -> list[list[Finding] | None]:
    """What the gate makes of an extractor's answers. None where it gave none."""
    answers = extractor.extract(exchanges)
    if len(answers) != len(exchanges):
        raise ModelUnavailable(f"{extractor.policy.name} gave {len(answers)} answers for {len(exchanges)} turns.")
    # What the person asks to have remembered is, whether or not this extractor saw the point of it.
    return [
        None if candidates is None else gate.judge(exchange, [*candidates, *requests_to_remember(exchange)])
        for exchange, candidates in zip(exchanges, answers, strict=True)
    ]
