"""What the encoder, the phrase weights and the rules each make of a turn's sentences."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from carpeos.domain.candidate import Exchange, Span
from carpeos.domain.language.asides import without_fillers
from carpeos.domain.language.clauses import sentences
from carpeos.domain.policies import RULE_SETS
from carpeos_adapters.extraction.encoder_blend import Readout, Sentence
from carpeos_adapters.extraction.encoder_text import MAX_TOKENS, phrases, plain
from carpeos_adapters.models.runtime import LocalModel
from carpeos_adapters.models.spec import ModelSpec

MOST_SENTENCES = 60
"""A longer turn is a paste or a specification. What the person adds to it stands at its start or its end."""
_ORDINARY_LOGIT = -2.0
"""Neighbours count by how far they score above this, so a sentence that has none neither gains nor loses."""


class SignalReader:
    def __init__(self, spec: ModelSpec) -> None:
        self.model = LocalModel(spec, MAX_TOKENS)

    def read(self, exchanges: Sequence[Exchange]) -> list[Readout]:
        """Raises ModelUnavailable when the prepared files are missing or damaged."""
        head = self.model.head["head"]
        turns = [{span: _shown(span.of(e.text)) for span in _ends(sentences(e.text))} for e in exchanges]
        distinct = list(dict.fromkeys(text for turn in turns for text in turn.values()))
        logits = self.model.run(distinct, lambda states: _pooled(states @ head))
        learned = {text: (logit, self._phrase_logit(text)) for text, logit in zip(distinct, logits, strict=True)}
        return [
            _readout(exchange, {span: learned[text] for span, text in turn.items()})
            for exchange, turn in zip(exchanges, turns, strict=True)
        ]

    def _phrase_logit(self, text: str) -> float:
        buckets = phrases(text)
        return float(self.model.head["phrases"][buckets].sum()) / math.sqrt(len(buckets))


def _shown(sentence: str) -> str:
    """The encoder learned to distrust an opening "also" or "and", which says nothing about what follows."""
    text = plain(sentence)
    return without_fillers(text) or text


def _ends(spans: list[Span]) -> list[Span]:
    half = MOST_SENTENCES // 2
    return spans if len(spans) <= MOST_SENTENCES else spans[:half] + spans[-half:]


def _pooled(tokens: NDArray[np.float32]) -> float:
    scores, attention = tokens.T
    return float(np.average(scores, weights=np.exp(attention - attention.max())))


def _readout(exchange: Exchange, learned: dict[Span, tuple[float, float]]) -> Readout:
    proposed, found = list(RULE_SETS["adj_v3"].propose(exchange)), []
    excess = sum(encoder - _ORDINARY_LOGIT for encoder, _ in learned.values())
    for span, logits in learned.items():
        neighbours = (excess - (logits[0] - _ORDINARY_LOGIT)) / max(len(learned) - 1, 1)
        ruled = next((c for c in proposed if c.proposal is None and c.span.overlaps(span)), None)
        sure, unsure = (ruled.sure, not ruled.sure) if ruled else (False, False)
        signals = (*logits, neighbours, sure, unsure, math.log(len(learned)), 1.0)
        found.append(Sentence(span=span, text=span.of(exchange.text), ruled=ruled, signals=signals))
    return Readout(sentences=tuple(found), approvals=tuple(c for c in proposed if c.proposal is not None))
