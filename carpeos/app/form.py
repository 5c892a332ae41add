"""Formation: an extractor reads pending turns, the gate judges what it proposes, and the outcome is recorded."""

from collections.abc import Sequence

import attrs

from carpeos.app.batches import batches
from carpeos.app.zone import Zone
from carpeos.domain.candidate import Exchange, Finding, Policy
from carpeos.domain.clause import Clause, clauses_of
from carpeos.domain.events import Event
from carpeos.domain.evidence import Evidence, Reading
from carpeos.domain.observation import Observation, observe
from carpeos.domain.policies import gate
from carpeos.errors import ModelUnavailable
from carpeos.ports import Extractor, Progress

_BATCH = 500


@attrs.define
class Formed:
    """What a run changed, or would change. Confirming an earlier policy's verdict is no change."""

    promoted: int = 0
    held: int = 0
    rejected: int = 0
    """Turns in which nothing lasting was found."""
    pending: int = 0
    policy: str | None = None
    observations: list[Observation] = attrs.Factory(list)
    """The promoted and the held."""


@attrs.frozen
class Prompt:
    """A person's turn, and the assistant's turn that it answers."""

    turn: Evidence
    previous: Evidence | None

    @property
    def exchange(self) -> Exchange:
        return Exchange(self.turn.text, self.previous.text if self.previous else None)


def form(
    zone: Zone,
    extractor: Extractor,
    *,
    positions: Sequence[int] | None = None,
    limit: int | None = None,
    materialize: bool = True,
    progress: Progress | None = None,
) -> Formed:
    """Reads the turns at `positions`, by default all that are pending for this extractor."""
    waiting = zone.catalog().unread_by(extractor.policy) if positions is None else positions
    formed = Formed(pending=len(waiting), policy=extractor.policy.name)
    if zone.formation == "off":
        return formed
    chosen, done = waiting[:limit], 0
    for batch in batches(chosen, _BATCH):
        prompts = prompts_at(zone, batch)
        # No lock is held from here until the answers are in: an extractor may be a model or a network call.
        answers = preview(extractor, [prompt.exchange for prompt in prompts])
        judged = [(prompt, found) for prompt, found in zip(prompts, answers, strict=True) if found is not None]
        with zone.store.locked():
            events = _outcome(zone, extractor.policy, judged, formed)
            if materialize:
                zone.commit(events)
                formed.pending -= len(judged)
        done += len(batch)
        if progress:
            progress(done, len(chosen))
    return formed


def prompts_at(zone: Zone, positions: Sequence[int]) -> list[Prompt]:
    with zone.store.locked():
        turns = {at: turn for at, turn in zone.turns(positions).items() if turn.words and turn.speaker == "human"}
        answered = zone.catalog().replies_before(turn.session for turn in turns.values())
        replies = zone.turns([answered[at] for at in turns if at in answered])
    return [Prompt(turn, replies.get(answered.get(at, 0))) for at, turn in turns.items()]


def clauses_in(zone: Zone, prompt: Prompt, also: Sequence[Observation] = ()) -> list[Clause]:
    """What has been found in this very turn: one session can hold many a "yes", each approving something else."""
    observations = [*zone.ledger().about([prompt.turn.evidence_id], Observation), *also]
    return [
        clause
        for clause in clauses_of(each for each in observations if each.evidence_id == prompt.turn.evidence_id)
        if any(each.sighting_id == prompt.turn.sighting_id for each in clause.observations)
    ]


def preview(extractor: Extractor, exchanges: Sequence[Exchange]) -> list[list[Finding] | None]:
    """What the gate makes of an extractor's answers. None where it gave none."""
    answers = extractor.extract(exchanges)
    if len(answers) != len(exchanges):
        raise ModelUnavailable(f"{extractor.policy.name} gave {len(answers)} answers for {len(exchanges)} turns.")
    return [
        None if candidates is None else gate.judge(exchange, candidates) if candidates else []
        for exchange, candidates in zip(exchanges, answers, strict=True)
    ]


def _outcome(zone: Zone, policy: Policy, judged: list[tuple[Prompt, list[Finding]]], formed: Formed) -> list[Event]:
    catalog, tombstones = zone.catalog(), zone.ledger().tombstones
    events: list[Event] = []
    read = []
    for prompt, findings in judged:
        # Another process may have read or erased the turn meanwhile.
        erased = any(turn and tombstones.covers(turn) for turn in (prompt.turn, prompt.previous))
        if not erased and policy not in catalog.readers_of(prompt.turn.sighting_id):
            read.append(prompt.turn.sighting_id)
            events += _dispositions(zone, policy, prompt, findings, formed)
    if read:
        events.append(Reading(**zone.stamp_as_policy(), policy=policy.name, rank=policy.rank, sightings=tuple(read)))
    return events


def _dispositions(
    zone: Zone, policy: Policy, prompt: Prompt, findings: list[Finding], formed: Formed
) -> list[Observation]:
    kept = [finding for finding in findings if finding.verdict != "reject"]
    found = [observe(finding, policy, prompt.turn, prompt.previous, zone.stamp_as_policy()) for finding in kept]
    formed.rejected += not found
    dispositions = []
    for clause in clauses_in(zone, prompt, found):
        others = [each for each in clause.observations if each not in found]
        earlier = Clause(tuple(others)).winner if others else None
        mine = next((each for each in clause.observations if each in found), None)
        if mine is None:
            if earlier and earlier.rank < policy.rank and earlier.verdict != "reject":
                dispositions.append(_overrule(zone, earlier, policy, replaced=any(map(earlier.overlaps, found))))
            continue
        if (
            zone.formation == "hold_first"
            and mine.verdict == "promote"
            and not (earlier and earlier.verdict == "promote")
        ):
            mine = attrs.evolve(mine, verdict="hold", reasons=(*mine.reasons, "hold_first"))
        dispositions.append(mine)
        if earlier is None or (earlier.rank < policy.rank and earlier.verdict != mine.verdict):
            formed.promoted += mine.verdict == "promote"
            formed.held += mine.verdict == "hold"
            formed.observations.append(mine)
    return dispositions


def _overrule(zone: Zone, earlier: Observation, policy: Policy, *, replaced: bool) -> Observation:
    """Two policies disagree on what was promoted: that is doubt, and doubt means hold."""
    return attrs.evolve(
        earlier,
        **zone.stamp_as_policy(),
        policy=policy.name,
        rank=policy.rank,
        verdict="hold" if earlier.verdict == "promote" and not replaced else "reject",
        reasons=("not_confirmed",),
        confidence=None,
    )
