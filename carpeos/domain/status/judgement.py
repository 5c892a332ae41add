"""What policies and people have decided about one clause, before it is set beside the others."""

import re
import unicodedata
from collections.abc import Collection
from datetime import datetime
from functools import cached_property, lru_cache

import attrs

from carpeos.domain.candidate import Scope, Verdict
from carpeos.domain.clause import Clause
from carpeos.domain.ledger import Ledger
from carpeos.domain.observation import STATED, Observation, Wording
from carpeos.domain.project import Projects
from carpeos.domain.review import Coexistence, Correction, Rescoping, Review, Rewording, unreplaced
from carpeos.domain.supersession import Restoration, Supersession
from carpeos.domain.view import PERSONAL

_PAUSES = re.compile(r"[.,;:!。、，！]+(?=\s|$)|[。、，]")


@attrs.frozen(slots=False)
class Moment:
    ledger: Ledger
    projects: Projects
    as_of: datetime | None

    def has_passed(self, time: datetime) -> bool:
        return self.as_of is None or time <= self.as_of

    def retraction(self, acts: Collection[Correction]) -> Supersession | None:
        """The latest Supersession among the acts that still holds."""
        made = [act for act in acts if self.has_passed(act.recorded_at)]
        restored = {undone for act in made if isinstance(act, Restoration) for undone in act.replaces}
        holding = [act for act in made if isinstance(act, Supersession) and act.id not in restored]
        return holding[-1] if holding else None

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
    occasions: list[datetime]
    words: Wording | None
    """None when erased."""
    verdict: Verdict
    scope: Scope
    project: str | None
    reviewed_at: datetime | None
    retraction: Supersession | None

    @property
    def scope_key(self) -> str | None:
        return PERSONAL if self.scope == "personal" else self.project

    @property
    def stands(self) -> bool:
        return self.words is not None and self.retraction is None and self.verdict == "promote"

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
        return _twin_key(PERSONAL if self.winner.scope == "personal" else self.project, self.winner.words.statement)


@lru_cache(maxsize=100_000)
def _twin_key(scope_key: str | None, statement: str) -> str:
    plain = _PAUSES.sub(" ", unicodedata.normalize("NFKC", statement).casefold())
    return f"{scope_key}\n{' '.join(plain.split())}"


def judge_clause(clause: Clause, moment: Moment) -> Judgement:
    winner = clause.winner
    ids = tuple(dict.fromkeys(each.observation_id for each in clause.observations))
    gone = any(each.words is None or moment.ledger.tombstones.covers(each) for each in clause.observations)
    words = None if gone else winner.words
    judgement = Judgement(
        clause=clause,
        winner=winner,
        ids=ids,
        occasions=clause.occasions,
        words=words,
        verdict=winner.verdict,
        scope=winner.scope,
        project=moment.projects.key_of(words.place) if words else None,
        reviewed_at=winner.recorded_at if winner.policy == STATED.name else None,
        retraction=None,
    )
    if acts := moment.ledger.about(ids, Correction):
        _apply_corrections(judgement, acts, moment)
    return judgement


def _apply_corrections(judgement: Judgement, acts: list[Correction], moment: Moment) -> None:
    judgement.retraction = moment.retraction(acts)
    if scopes := {act.scope for act in unreplaced(act for act in acts if isinstance(act, Rescoping))}:
        judgement.scope = "project" if "project" in scopes else "personal"
    for rewording in unreplaced(act for act in acts if isinstance(act, Rewording))[:1]:
        if judgement.words and rewording.words:
            judgement.words = attrs.evolve(judgement.words, statement=rewording.words.text)
            judgement.reviewed_at = rewording.recorded_at
    if reviews := unreplaced(act for act in acts if isinstance(act, Review)):
        verdicts = {review.verdict for review in reviews}
        # Reviews that were made apart and disagree put the memory before the person again.
        judgement.verdict = verdicts.pop() if len(verdicts) == 1 else "hold"
        judgement.reviewed_at = max(review.recorded_at for review in reviews)
