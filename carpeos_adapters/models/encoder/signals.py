"""What the encoder, the phrase weights and the rules each make of a turn's sentences."""

import math
from collections.abc import Sequence

import attrs

from carpeos.domain.candidate import Candidate, Exchange, Span
from carpeos.domain.policies.rule_sets import RULE_SETS
from carpeos.domain.policies.text.sentences import sentences
from carpeos_adapters.models.encoder.blend import Readout, Sentence
from carpeos_adapters.models.encoder.scoring import logits_of
from carpeos_adapters.models.encoder.text import MAX_TOKENS, phrase_logit, shown
from carpeos_adapters.models.onnx.runtime import LocalModel
from carpeos_adapters.models.onnx.spec import ModelSpec

MOST_SENTENCES = 60
"""A longer turn is a paste or a specification. What the person adds to it stands at its start or its end."""
_ORDINARY_LOGIT = -2.0
"""Neighbours count by how far they score above this, so a sentence that has none neither gains nor loses."""
_HOPELESS_PHRASES, SKIPPED_LOGIT = -2.0, -4.5
"""The encoder could hardly lift a sentence with such phrases to a promotion, so it is spared about three in four."""


@attrs.frozen
class _Skimmed:
    """A sentence after the cheap signals."""

    span: Span
    text: str
    shown: str
    phrase_logit: float
    ruled: Candidate | None

    @property
    def is_hopeless(self) -> bool:
        return self.ruled is None and self.phrase_logit < _HOPELESS_PHRASES


class SignalReader:
    def __init__(self, spec: ModelSpec) -> None:
        self.model = LocalModel(spec, MAX_TOKENS)

    def read(self, exchanges: Sequence[Exchange]) -> list[Readout]:
        """Raises ModelUnavailable when the prepared files are missing or damaged."""
        proposed = RULE_SETS["adj_v3"].extract(exchanges)
        turns = [self._skim(exchange.text, found) for exchange, found in zip(exchanges, proposed, strict=True)]
        doubtful = (skimmed.shown for turn in turns for skimmed in turn if not skimmed.is_hopeless)
        logits = logits_of(self.model, doubtful)
        return [
            Readout(sentences=_weighed(turn, logits), approvals=tuple(c for c in found if c.proposal is not None))
            for turn, found in zip(turns, proposed, strict=True)
        ]

    def _skim(self, text: str, proposed: list[Candidate]) -> list[_Skimmed]:
        turn = []
        for span in _ends(sentences(text)):
            plain = shown(span.of(text))
            ruled = next((c for c in proposed if c.proposal is None and c.span.overlaps(span)), None)
            turn.append(_Skimmed(span, span.of(text), plain, phrase_logit(plain, self.model.head["phrases"]), ruled))
        return turn


def _ends(spans: list[Span]) -> list[Span]:
    half = MOST_SENTENCES // 2
    return spans if len(spans) <= MOST_SENTENCES else spans[:half] + spans[-half:]


def _weighed(turn: list[_Skimmed], logits: dict[str, float]) -> tuple[Sentence, ...]:
    encoded = [SKIPPED_LOGIT if skimmed.is_hopeless else logits[skimmed.shown] for skimmed in turn]
    excess, found = sum(logit - _ORDINARY_LOGIT for logit in encoded), []
    for skimmed, logit in zip(turn, encoded, strict=True):
        neighbours = (excess - (logit - _ORDINARY_LOGIT)) / max(len(turn) - 1, 1)
        sure, unsure = (skimmed.ruled.sure, not skimmed.ruled.sure) if skimmed.ruled else (False, False)
        signals = (logit, skimmed.phrase_logit, neighbours, sure, unsure, math.log(len(turn)), 1.0)
        found.append(Sentence(span=skimmed.span, text=skimmed.text, ruled=skimmed.ruled, signals=signals))
    return tuple(found)
