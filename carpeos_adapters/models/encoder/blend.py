"""Weighs a sentence's signals into one probability, and turns that into a candidate. Imports nothing heavy."""

import json
import math
from pathlib import Path

import attrs

from carpeos.domain.candidate import Candidate, Span
from carpeos.domain.policies.text.kinds import kind_of

SIGNALS = ("encoder", "phrases", "neighbours", "rules_sure", "rules_unsure", "log_sentences", "bias")
SECOND_SIGNALS = ("blend", "rescorer", "bias")
REASON = "encoder"
_DECLARING = frozenset({"standing", "decided", "absolute", "rule", "preferred", "changed", "moving", "settling"})
_SENTENCES_OF_A_SHORT_TURN = 2
SHIPPED = Path(__file__).with_name("blend.json")
"""Apart from the encoder's weights, so that a new blend works with the model that a machine has already prepared."""


@attrs.frozen(kw_only=True)
class Sentence:
    span: Span
    text: str
    ruled: Candidate | None
    """What the rules proposed in it."""
    signals: tuple[float, ...]
    """In the order of `SIGNALS`."""
    rescored: float | None = None
    """The rescorer's logit, if it has read the sentence."""


@attrs.frozen(kw_only=True)
class Readout:
    """All that was read in one turn."""

    sentences: tuple[Sentence, ...]
    approvals: tuple[Candidate, ...] = ()


@attrs.frozen(kw_only=True)
class Blend:
    weights: tuple[float, ...]
    second_weights: tuple[float, ...]
    """In the order of `SECOND_SIGNALS`, for a sentence that was rescored."""
    likely: float
    """From this probability on, a sentence is worth rescoring."""
    sure: float
    declared: float
    """It is enough for a short turn that says of itself that it settles something, as "we decided" does."""
    possible: float
    """Below this probability a sentence is not even held, unless the rules were sure of it."""

    @classmethod
    def shipped(cls) -> "Blend":
        stored = json.loads(SHIPPED.read_text(encoding="utf-8"))
        return cls(
            weights=tuple(stored["weights"][name] for name in SIGNALS),
            second_weights=tuple(stored["second_weights"][name] for name in SECOND_SIGNALS),
            **stored["thresholds"],
        )

    def first_logit(self, sentence: Sentence) -> float:
        return _weighed(self.weights, sentence.signals)

    def probability(self, sentence: Sentence) -> float:
        logit = self.first_logit(sentence)
        if sentence.rescored is not None:
            logit = _weighed(self.second_weights, (logit, sentence.rescored, 1.0))
        return (1 + math.tanh(logit / 2)) / 2

    def candidates(self, readout: Readout) -> list[Candidate]:
        """Approvals pass as the rules found them: their meaning is in the turn before, which the model never sees."""
        is_short = len(readout.sentences) <= _SENTENCES_OF_A_SHORT_TURN
        found = (self._candidate(sentence, is_in_a_short_turn=is_short) for sentence in readout.sentences)
        return [*readout.approvals, *filter(None, found)]

    def _candidate(self, sentence: Sentence, *, is_in_a_short_turn: bool) -> Candidate | None:
        probability, ruled = self.probability(sentence), sentence.ruled
        is_declared = is_in_a_short_turn and ruled and ruled.sure and not _DECLARING.isdisjoint(ruled.reasons)
        is_sure = probability >= (self.declared if is_declared else self.sure)
        if probability < self.possible and not (ruled and ruled.sure):
            return None
        found = ruled or Candidate(span=sentence.span, kind=kind_of(sentence.text), sure=False)
        reasons = (REASON, *found.reasons) if is_sure or probability >= self.possible else found.reasons
        return attrs.evolve(found, sure=is_sure, confidence=round(probability, 3), reasons=reasons)


def _weighed(weights: tuple[float, ...], signals: tuple[float, ...]) -> float:
    return sum(weight * signal for weight, signal in zip(weights, signals, strict=True))
