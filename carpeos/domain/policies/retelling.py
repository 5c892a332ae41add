"""An instruction that the person gives in several sessions is meant to last, though no one turn says so."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations

import attrs

from carpeos.domain import ids
from carpeos.domain.candidate import Finding, Policy, Span
from carpeos.domain.events import When
from carpeos.domain.evidence import Evidence
from carpeos.domain.policies import signs
from carpeos.domain.policies.authorship import borrowed_in
from carpeos.domain.policies.pair_rules import PairRules
from carpeos.domain.policies.text.asides import ERRAND
from carpeos.domain.policies.text.instructions import FRAME, Instruction, Sense, instructions_in
from carpeos.domain.policies.text.kinds import kind_of
from carpeos.domain.policies.text.sentences import sentences
from carpeos.domain.policies.text.tokens import content, mentioning
from carpeos.domain.relation import Bearing

RETOLD = Policy("retold_v1", 110, lane="retold")
_SESSIONS = 3
_SHARED_BY_A_TEMPLATE = 0.5
_LONGEST_RETYPED = 70
"""In bytes. Nobody types more than this twice alike, so it was copied."""


@attrs.frozen(eq=False)
class Telling:
    """One occasion of an instruction."""

    turn: Evidence
    instruction: Instruction
    rest: frozenset[str]
    """What else the turn is about."""

    span: Span
    """In the normalised text, as an Observation's is."""

    @property
    def observation_id(self) -> str:
        return ids.observation_id(self.turn.evidence_id, self.span)

    @property
    def finding(self) -> Finding:
        span, statement = self.instruction.span, self.instruction.statement
        kind = kind_of(statement.removeprefix(FRAME))
        kind = "preference" if kind == "decision" and statement.startswith(FRAME) else kind
        return Finding(span=span, kind=kind, statement=statement, verdict="promote", reasons=("retold",))

    def is_resent(self, earlier: "Telling") -> bool:
        """The same prompt again, the same task again, or a template with something else filled in."""
        words = self.instruction.statement.removeprefix(FRAME)
        if self.instruction.statement == earlier.instruction.statement and len(words.encode()) > _LONGEST_RETYPED:
            return True
        if self.rest and earlier.rest:
            return len(self.rest & earlier.rest) > _SHARED_BY_A_TEMPLATE * min(len(self.rest), len(earlier.rest))
        return _letters(self.turn.text) == _letters(earlier.turn.text)


def tellings_in(turn: Evidence) -> dict[str, Telling]:
    """By subject. What stands in a paste or in a script's prompt is none."""
    text, tellings = turn.text, dict[str, Telling]()
    if not (found := instructions_in(text)):
        return tellings
    borrowed = borrowed_in(text)
    not_typed = (*borrowed.foreign, *borrowed.doubtful) if borrowed else ()
    about = {token.form for each in sentences(text) for token in content(each.of(text))} - {"forgot", "forget"}
    for each in found:
        if not any(map(each.span.overlaps, not_typed)):
            rest = frozenset(about - {token.form for token in content(each.span.of(text))})
            tellings.setdefault(each.subject, Telling(turn, each, rest, ids.normalised_span(text, each.span)))
    return tellings


def retold(tellings: Iterable[Telling], overturned: Collection[When] = ()) -> Iterator[list[Telling]]:
    """Of one subject's tellings in one project: those that first make a habit, and then each that confirms it.

    The count starts again when the person says the opposite, and at each time in `overturned`.
    """
    runs: dict[Sense, list[Telling]] = defaultdict(list)
    for telling in sorted(tellings, key=lambda each: (each.turn.when, each.turn.sighting_id)):
        sense = telling.instruction.sense
        for other in [each for each in runs if (each == "ban") != (sense == "ban")]:
            del runs[other]
        run = runs[sense]
        if run and any(run[-1].turn.when < when <= telling.turn.when for when in overturned):
            run.clear()
        if any(each.turn.session == telling.turn.session or telling.is_resent(each) for each in run):
            continue
        was_a_habit = _is_a_habit(run)
        run.append(telling)
        if _is_a_habit(run):
            yield [telling] if was_a_habit else list(run)


def _is_a_habit(run: Sequence[Telling]) -> bool:
    """A task comes up again until it is done. A chore is told apart by coming along with different tasks."""
    if len(run) < 2:
        return False
    sense, insistent = run[0].instruction.sense, sum(each.instruction.is_insistent for each in run)
    if sense in ("way", "ban"):
        return len(run) >= _SESSIONS or insistent > 0
    extras = sum(each.instruction.is_an_extra for each in run)
    along = sum(bool(each.rest) or each.instruction.is_an_extra for each in run)
    return len(run) >= _SESSIONS and (along > 1 if sense == "chore" else along >= _SESSIONS and extras > 1)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))


@lru_cache(maxsize=4096)
def gist_of(statement: str) -> tuple[str, Sense] | None:
    """The subject and the sense of a statement that is one instruction, with no more than a task before it."""
    words = statement.removeprefix(FRAME)
    found = instructions_in(words)
    if not found or content(words[found[-1].span.end :]):
        return None
    before = words[: found[-1].span.start]
    is_whole = not content(before) or (ERRAND.opens(before) and not signs.found_in(before))
    return (found[-1].subject, found[-1].sense) if is_whole else None


class SameInstruction:
    """The relation judge that makes one memory of an instruction's wordings."""

    policy = Policy("same_instruction_v1", 110)

    def shortlist(self, statements: Sequence[str], fresh: Collection[str]) -> list[tuple[str, str]]:
        """Only where one of the wordings is a retold order: all else is for the other judges."""
        framed = [text for text in statements if text.startswith(FRAME)]
        habits = set(filter(None, map(gist_of, framed)))
        habits &= set(map(gist_of, fresh if habits else ()))
        if not habits:
            return []
        alike = defaultdict(list)
        others = mentioning(statements, {word for subject, _ in habits for word in subject.split()})
        for text in dict.fromkeys((*framed, *fresh, *others)):
            if gist_of(text) in habits:
                alike[gist_of(text)].append(text)
        pairs = (pair for texts in alike.values() for pair in combinations(sorted(texts), 2))
        return [pair for pair in pairs if pair[0] in fresh or pair[1] in fresh]

    def compare(self, pairs: Sequence[tuple[str, str]]) -> list[Bearing]:
        """A judge is also shown the links of those below it, and this one has nothing to add to them."""
        return [
            "repeats" if verdict != "contradicts" and _are_one_habit(*pair) else verdict
            for pair, verdict in zip(pairs, PairRules().compare(pairs), strict=True)
        ]


def _are_one_habit(one: str, other: str) -> bool:
    is_retold = one.startswith(FRAME) or other.startswith(FRAME)
    return is_retold and gist_of(one) is not None and gist_of(one) == gist_of(other)
