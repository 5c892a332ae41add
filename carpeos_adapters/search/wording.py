"""How much the sentences of a prompt are worded like a rule or a decision, by the encoder's phrase weights."""

import math
from functools import cache

import numpy as np

from carpeos.domain.policies.text.sentences import sentences
from carpeos_adapters.arrays import Floats
from carpeos_adapters.models import catalog
from carpeos_adapters.models.encoder.text import phrases, shown

# Hardly a rule has a logit under the first, and hardly a task one over the second.
_ORDINARY, _RULE_LIKE = -3, 1


def rule_likeness(text: str) -> dict[str, float]:
    """From 0 to 1, for each sentence that the person wrote. That leaves out pastes, code and logs."""
    own = (span.of(text) for span in sentences(text))
    return {sentence: float(np.interp(_logit(sentence), (_ORDINARY, _RULE_LIKE), (0, 1))) for sentence in own}


def _logit(sentence: str) -> float:
    buckets = phrases(shown(sentence))
    return float(_weights()[buckets].sum()) / math.sqrt(len(buckets))


@cache
def _weights() -> Floats:
    """From the package, since the encoder need not have been prepared."""
    with np.load(catalog.WEIGHTS) as weights:
        by_phrase: Floats = weights["phrases"].astype(np.float32)
    return by_phrase
