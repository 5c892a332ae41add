"""What policies and people have decided about one clause, before it is set beside the others."""

import unicodedata
from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from functools import cached_property, lru_cache

import attrs

from carpeos.domain.attribution import Attribution
from carpeos.domain.candidate import Scope, Verdict
from carpeos.domain.clause import Clause
from carpeos.domain.events import When
from carpeos.domain.ledger import Ledger
from carpeos.domain.observation import STATED, Observation, Wording
from carpeos.domain.project import Projects, scope_key
from carpeos.domain.regexes import lazy_regex
from carpeos.domain.review import Coexistence, Correction, Rescoping, Review, Rewording, unreplaced
from carpeos.domain.supersession import Restoration, Supersession
from carpeos.domain.turn import Place, Reach

_PAUSES = lazy_regex(r"[.,;:!。、，！]+(?=\s|$)|[。、，]")


@attrs.frozen(slots=False)
class Moment:
    ledger: Ledger
    projects: Projects
    as_of: datetime | None
    now: datetime | None = None
    """Without it nothing has expired."""
    is_unmerged: Callable[[Place], bool] = lambda _: False

    def has_passed(self, time: datetime) -> bool:
        return self.as_of is None or time <= self.as_of

    def retraction(self, acts: Collection[Correction]) -> Supersession | None:
        """The latest Supersession among the acts that still holds."""
        made = [act for act in acts if self.has_passed(act.recorded_at)]
        restored = {undone for act in made if isinstance(act, Restoration) for undone in act.replaces}
        holding = [act for act in made if isinstance(act, Supersession) and act.id not in restored]
        return max(holding, key=lambda act: (act.when, act.id), default=None)

    def coexist(self, one: str, other: str) -> bool:
        return frozenset((one, other)) in self._coexisting

    @cached_property
    def _coexisting(self) -> set[frozenset[str]]:
        acts = self.ledger.of_type(Coexistence)
        return {frozenset((one, other)) for act in acts for one in act.targets for other in act.others}


@attrs.define(kw_only=True, eq=False)
class Judgement:
    clause: Clause
    winner: Observation
    ids: tuple[str, ...]
    occasions: list[When]
    words: Wording | None
    """None when erased."""
    wording_id: str
    """The event that holds the statement."""
    verdict: Verdict
    scope: Scope
    reach: Reach | None
    project: str | None
    valid_until: datetime | None
    has_expired: bool
    reviewed: When | None
    is_placed: bool
    """Whether the person has said where it applies, by stating it outright or by correcting it."""
    retraction: Supersession | None = None

    @property
    def statement(self) -> str:
        return self.words.statement if self.words else ""

    @property
    def scope_key(self) -> str | None:
        return scope_key(self.project, self.scope == "personal", self.reach)

    @property
    def stands(self) -> bool:
        return self.words is not None and self.retraction is None and self.verdict == "promote" and not self.has_expired

    @property
    def overturns(self) -> bool:
        """Whether it outdates what was said before and contradicts it."""
        return self.stands or bool(self.winner.revokes and self.words and not (self.retraction or self.reviewed))

    @property
    def twin_key(self) -> str:
        """The same for word-for-word repeats that apply in the same place."""
        if self.words is None:
            return self.clause.id
        return _twin_key(self.scope_key, self.words.statement)

    @property
    def first_twin_key(self) -> str:
        """As it was before the person reworded or rescoped it."""
        if self.words is None or self.winner.words is None:
            return self.clause.id
        return _twin_key(
            scope_key(self.project, self.winner.scope == "personal", self.winner.words.reach),
            self.winner.words.statement,
        )


def _twin_key(key: str | None, statement: str) -> str:
    return f"{key}\n{plain_words(statement)}"


@lru_cache(maxsize=100_000)
def plain_words(statement: str) -> str:
    """The same for word-for-word repeats."""
    return " ".join(_PAUSES.sub(" ", unicodedata.normalize("NFKC", statement).casefold()).split())


def judge_clause(clause: Clause, moment: Moment) -> Judgement:
    ids = tuple(dict.fromkeys(each.observation_id for each in clause.observations))
    acts = moment.ledger.about(ids, Correction)
    # Whoever wrote the words, the person has made them their own by working on them.
    is_adopted = any(isinstance(act, Rewording | Rescoping) for act in acts)
    own = clause if is_adopted else _as_attributed(clause, moment.ledger)
    winner = own.winner
    gone = any(each.words is None or moment.ledger.tombstones.covers(each) for each in clause.observations)
    words = None if gone else winner.words
    end = own.valid_until
    judgement = Judgement(
        clause=clause,
        winner=winner,
        ids=ids,
        occasions=own.occasions,
        words=words,
        wording_id=winner.id,
        verdict=winner.verdict,
        scope=winner.scope,
        reach=words.reach if words else None,
        valid_until=end,
        has_expired=bool(end and moment.now and end < moment.now),
        project=moment.projects.key_of(words.place) if words else None,
        is_placed=winner.policy == STATED.name or any(isinstance(act, Rescoping) for act in acts),
        reviewed=When.of(winner.recorded_at, winner.after) if winner.policy == STATED.name else None,
    )
    if acts:
        _apply_corrections(judgement, acts, moment)
    return judgement


def attributed(observation: Observation, attributions: Iterable[Attribution]) -> tuple[Observation, bool]:
    """The observation with the verdict that its turn's attributions leave it, and whether they disown it."""
    is_in_the_turn = observation.anchor == observation.evidence_id
    doubt = None
    for each in attributions if observation.policy != STATED.name else ():
        is_foreign = is_in_the_turn and any(map(observation.span.overlaps, each.foreign))
        if each.sighting_id == observation.sighting_id or is_foreign:
            words = observation.words
            words = words and attrs.evolve(words, source=attrs.evolve(words.source, speaker=each.speaker))
            return attrs.evolve(observation, verdict="reject", reasons=(each.reason,), revokes=False, words=words), True
        if is_in_the_turn and any(map(observation.span.overlaps, each.doubtful)):
            doubt = each.reason
    if doubt:
        observation = attrs.evolve(observation, revokes=False)
    if doubt and observation.verdict != "reject":
        # What is doubted twice is not worth a review: one pasted specification would fill the queue.
        verdict: Verdict = "hold" if {"unsure", "not_confirmed"}.isdisjoint(observation.reasons) else "reject"
        return attrs.evolve(observation, verdict=verdict, reasons=(doubt, *observation.reasons)), False
    return observation, False


def is_said_in_private(observation: Observation, ledger: Ledger) -> bool:
    """The span of an approval lies in another turn, so any private words in the person's own count."""
    spans = [span for each in ledger.attributions_of(observation.evidence_id) for span in each.private]
    return any(observation.anchor != observation.evidence_id or observation.span.overlaps(span) for span in spans)


def _as_attributed(clause: Clause, ledger: Ledger) -> Clause:
    """Without the sightings that are disowned, unless they all are."""
    turns = {each.evidence_id for each in clause.observations}
    attributions = {turn: found for turn in turns if (found := ledger.attributions_of(turn))}
    if not attributions:
        return clause
    judged = [attributed(each, attributions.get(each.evidence_id, ())) for each in clause.observations]
    return Clause(tuple(each for each, is_disowned in judged if not is_disowned) or tuple(each for each, _ in judged))


def _apply_corrections(judgement: Judgement, acts: list[Correction], moment: Moment) -> None:
    retraction = moment.retraction(acts)
    judgement.retraction = None if retraction and _is_said_again(judgement, retraction.when) else retraction
    if rescopings := unreplaced(act for act in acts if isinstance(act, Rescoping)):
        narrowest = min(rescopings, key=lambda act: (act.scope != "project", act.words is None))
        judgement.scope, judgement.reach = narrowest.scope, narrowest.words
    for rewording in unreplaced(act for act in acts if isinstance(act, Rewording))[:1]:
        if judgement.words and rewording.words:
            judgement.words = attrs.evolve(judgement.words, statement=rewording.words.text)
            judgement.wording_id, judgement.reviewed = rewording.id, rewording.when
    if reviews := unreplaced(act for act in acts if isinstance(act, Review)):
        verdicts, latest = {review.verdict for review in reviews}, max(review.when for review in reviews)
        if verdicts != {"reject"} or not _is_said_again(judgement, latest):
            # Reviews that were made apart and disagree put the memory before the person again.
            judgement.verdict = verdicts.pop() if len(verdicts) == 1 else "hold"
            judgement.reviewed = latest


def _is_said_again(judgement: Judgement, struck_out: When) -> bool:
    return judgement.occasions[0] <= struck_out < judgement.occasions[-1]
