"""A trained model's score for a sentence."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from carpeos_adapters.models.onnx.runtime import LocalModel


def logits_of(model: LocalModel, sentences: Iterable[str]) -> dict[str, float]:
    """Each token gets a score and a weight, so one clause can carry a long sentence."""

    def pooled(states: NDArray[np.float32]) -> float:
        scores, attention = (states @ model.head["head"]).T
        return float(np.average(scores, weights=np.exp(attention - attention.max())))

    distinct = list(dict.fromkeys(sentences))
    return dict(zip(distinct, model.run(distinct, pooled), strict=True))
