"""Weighs a sentence's signals into one probability, and turns that into a candidate. Imports nothing heavy."""

import json
import math
from pathlib import Path

import attrs

from carpeos.domain.candidate import Candidate, Span
from carpeos.domain.policies.text.kinds import kind_of

SIGNALS = ("encoder", "phrases", "neighbours", "rules_sure", "rules_unsure", "log_sentences", "bias")
REASON = "encoder"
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


@attrs.frozen(kw_only=True)
class Readout:
    """All that was read in one turn."""

    sentences: tuple[Sentence, ...]
    approvals: tuple[Candidate, ...] = ()


@attrs.frozen(kw_only=True)
class Blend:
    weights: tuple[float, ...]
    sure: float
    possible: float
    """Below this probability a sentence is not even held, unless the rules were sure of it."""

    @classmethod
    def shipped(cls) -> "Blend":
        stored = json.loads(SHIPPED.read_text(encoding="utf-8"))
        weights = tuple(stored["weights"][name] for name in SIGNALS)
        return cls(weights=weights, sure=stored["sure"], possible=stored["possible"])

    def probability(self, sentence: Sentence) -> float:
        logit = sum(weight * signal for weight, signal in zip(self.weights, sentence.signals, strict=True))
        return (1 + math.tanh(logit / 2)) / 2

    def candidates(self, readout: Readout) -> list[Candidate]:
        """Approvals pass as the rules found them: their meaning is in the turn before, which the model never sees."""
        return [*readout.approvals, *filter(None, map(self._candidate, readout.sentences))]

    def _candidate(self, sentence: Sentence) -> Candidate | None:
        probability, ruled = self.probability(sentence), sentence.ruled
        if probability < self.possible and not (ruled and ruled.sure):
            return None
        found = ruled or Candidate(span=sentence.span, kind=kind_of(sentence.text), sure=False)
        reasons = (REASON, *found.reasons) if probability >= self.possible else found.reasons
        return attrs.evolve(found, sure=probability >= self.sure, confidence=round(probability, 3), reasons=reasons)
