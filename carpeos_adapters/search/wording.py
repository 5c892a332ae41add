"""How much the sentences of a prompt are worded like a rule or a decision, by the encoder's phrase weights."""

from functools import cache

import numpy as np

from carpeos.domain.policies.text.sentences import sentences
from carpeos_adapters.arrays import Floats
from carpeos_adapters.models import catalog
from carpeos_adapters.models.encoder.text import phrase_logit, shown

# Few rules have a logit under the first of these, and few tasks one over the second.
_ORDINARY, _RULE_LIKE = -3, 1


def rule_likeness(text: str) -> dict[str, float]:
    """From 0 to 1, for each sentence that the person wrote. That leaves out pastes, code and logs."""
    logits = {span.of(text): phrase_logit(shown(span.of(text)), _weights()) for span in sentences(text)}
    return {sentence: float(np.interp(logit, (_ORDINARY, _RULE_LIKE), (0, 1))) for sentence, logit in logits.items()}


@cache
def _weights() -> Floats:
    """From the package, since the encoder need not have been prepared."""
    with np.load(catalog.WEIGHTS) as weights:
        by_phrase: Floats = weights["phrases"].astype(np.float32)
    return by_phrase
