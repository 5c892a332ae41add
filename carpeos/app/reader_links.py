"""What a reader's notes say about other memories, and the comparisons that record it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs

from carpeos.app.author import Author
from carpeos.app.reader_request import Request, RequestTurn
from carpeos.domain.candidate import Candidate, Finding, Policy
from carpeos.domain.events import Event
from carpeos.domain.guarding import Trigger
from carpeos.domain.observation import Observation, observation_id_of
from carpeos.domain.policies.reader_notes import Verified, findings_in
from carpeos.domain.policies.reader_triggers import narrow_triggers
from carpeos.domain.policies.wording import drawn_from, lifts_a_safeguard
from carpeos.domain.project import Projects, scope_key
from carpeos.domain.relation import Bearing, Comparison
from carpeos.domain.status.judgement import Judgement
from carpeos.domain.status.view import View

# Two policies that disagree about a reversal leave both memories in force, and the pair before the person.
_SECOND_OPINION: dict[Bearing, Bearing] = {"contradicts": "unsure", "resembles": "unrelated"}


class _End(NamedTuple):
    """One of the two memories of a comparison."""

    id: str
    wording: str
    statement: str
    scope_key: str

    @classmethod
    def of(cls, each: Judgement) -> "_End":
        return cls(each.clause.id, each.wording_id, each.statement, each.scope_key or "")


class Links:
    def __init__(self, request: Request, answers: dict[int, list[Verified]], may_revoke: bool) -> None:
        self._request, self._answers = request, answers
        self._turns = {turn.shown.number: turn for turn in request.turns}
        self.findings = {
            number: findings_in(
                self._turns[number].prompt.exchange, notes, self._reversals(number) if may_revoke else ()
            )
            for number, notes in answers.items()
        }

    def with_comparisons(
        self, events: Sequence[Event], policy: Policy, author: Author, projects: Projects
    ) -> Iterator[Event]:
        """The events, each observation with its triggers and the turns that it draws on, and then the comparisons."""
        observed = {(each.sighting_id, each.observation_id): each for each in events if isinstance(each, Observation)}
        ends = {label: _End.of(row.judgements[0]) for label, row in self._request.memories.items()}
        sources: dict[str, set[str]] = {}
        triggers: dict[str, tuple[Trigger, ...]] = {}
        comparisons: dict[frozenset[str], Comparison] = {}
        for number, notes in sorted(self._answers.items()):
            turn = self._turns[number]
            for each in notes:
                finding = self._finding(number, each.candidate)
                an_id = finding and observation_id_of(finding, turn.prompt.turn, turn.prompt.previous)
                observation = observed.get((turn.prompt.turn.sighting_id, an_id or ""))
                if observation is None or observation.words is None:
                    continue
                words = observation.words
                sources.setdefault(observation.observation_id, set()).update(self._sources(turn, each, words.statement))
                triggers[observation.observation_id] = narrow_triggers(each.note, words.statement, words.source.quote)
                key = scope_key(projects.key_of(words.place), observation.scope == "personal", words.reach) or ""
                own = _End(observation.observation_id, observation.id, words.statement, key)
                for other, verdict in _bearings(each, ends, words.source.quote):
                    if other.statement != own.statement and projects.are_nested(key, other.scope_key):
                        comparisons[frozenset((own.id, other.id))] = _comparison(other, own, verdict, policy, author)
                ends.setdefault(each.note.label, own)
        for event in events:
            if isinstance(event, Observation) and event.words:
                draws_on = sorted(sources.get(event.observation_id, ())) if event.worded_by else ()
                words = attrs.evolve(event.words, triggers=triggers.get(event.observation_id, ()))
                yield attrs.evolve(event, draws_on=tuple(draws_on), words=words)
            else:
                yield event
        yield from comparisons.values()

    def _finding(self, number: int, candidate: Candidate) -> Finding | None:
        return next((each for each in self.findings[number] if each.span.overlaps(candidate.span)), None)

    def _reversals(self, number: int) -> Iterator[Candidate]:
        """What holds only for a while reverses nothing for good."""
        earlier = {each.note.label for at, notes in self._answers.items() if at < number for each in notes}
        for note, candidate, _ in self._answers[number]:
            replaced = [self._request.memories[label] for label in note.replaces if label in self._request.memories]
            if candidate.sure and not candidate.valid_until and (replaced or earlier.intersection(note.replaces)):
                yield candidate

    def _sources(self, turn: RequestTurn, found: Verified, statement: str) -> Iterator[str]:
        """The other turns that words of the statement come from, so that forgetting one of them takes it along."""
        prompts = [self._turns[number].prompt for number in found.cited]
        for other in filter(None, (turn.prompt.previous, *(one for p in prompts for one in (p.turn, p.previous)))):
            if drawn_from(statement, other.text, turn.prompt.turn.text):
                yield other.evidence_id


def doubts_on_rules(
    view: View, request: Request, events: Sequence[Event], policy: Policy, author: Author
) -> list[Comparison]:
    """For each link that a lower policy has made between two memories which the reader saw side by side."""
    new = {each.id for each in events if isinstance(each, Observation)}
    seen = new | {row.judgements[0].wording_id for row in request.memories.values()}
    return [
        _comparison(_End.of(link.one), _End.of(link.other), _SECOND_OPINION[link.verdict], policy, author)
        for link in view.links
        if link.rank < policy.rank and link.verdict in _SECOND_OPINION
        if (wordings := {link.one.wording_id, link.other.wording_id}) <= seen and wordings & new
    ]


def _bearings(found: Verified, ends: dict[str, _End], quote: str) -> Iterator[tuple[_End, Bearing]]:
    """Only on memories that were shown, or noted earlier in the reply."""
    for label in filter(None, found.note.repeats):
        if label in ends:
            yield ends[label], "repeats"
    for label in filter(None, found.note.replaces):
        if label in ends:
            yield ends[label], "unsure" if lifts_a_safeguard(ends[label].statement, quote) else "contradicts"


def _comparison(first: _End, second: _End, verdict: Bearing, policy: Policy, author: Author) -> Comparison:
    return Comparison(
        **author.as_policy(),
        first=first.id,
        second=second.id,
        wordings=(first.wording, second.wording),
        verdict=verdict,
        policy=policy.name,
        rank=policy.rank,
    )
