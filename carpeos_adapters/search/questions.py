"""Moves a query's vector towards those of its likely answers.

The model puts a question near other questions and requests on its subject. "Should I start the server?" is answered
by "I always have it running", which it puts further off. `training/fit_questions.py` learns that step, as one matrix.
"""

from functools import cache
from pathlib import Path

import numpy as np

from carpeos_adapters.arrays import Floats, unit

WEIGHTS = Path(__file__).with_name("questions.npy")
"""The direction of the mean training question, and then the rows of the matrix."""
# The step was learned on questions about software. It fades out between these cosines with their mean.
_UNLIKE, _ALIKE = 0.1, 0.3


def towards_answers(query: Floats) -> Floats:
    weights = _weights()
    share = np.interp(np.vecdot(query, weights[0]), (_UNLIKE, _ALIKE), (0, 1))
    return unit(query + np.float32(share) * np.einsum("i,ij", query, weights[1:]))


@cache
def _weights() -> Floats:
    weights: Floats = np.load(WEIGHTS).astype(np.float32)
    return weights
