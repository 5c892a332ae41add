"""Moves a query's vector towards those of its likely answers.

The model puts a question near other questions and requests on its subject. "Should I start the server?" is answered
by "I always have it running", which it puts further off. Two steps make up for that: a learned matrix, and the answers
to the example questions that the query is most like. `training/fit_questions.py` makes the weights of both.
"""

from pathlib import Path

import numpy as np

from carpeos_adapters.arrays import Floats, shipped, unit
from carpeos_adapters.search.language import LANGUAGE_LIKENESS

WEIGHTS = Path(__file__).with_name("questions.safetensors")
MATRIX_STEP, EXAMPLES_STEP = 1.15, 0.75
# The steps were learned on questions about software. They fade out between these cosines with the closest example.
_UNLIKE, _ALIKE = 0.3, 0.45
# An example at this cosine gets half of the weight, if it is the only one near. Closer ones soon get it all.
_NEAR, _TEMPERATURE = 0.5, 0.05


def towards_answers(query: Floats, language: str) -> Floats:
    weights = shipped(WEIGHTS)
    cosines = np.vecdot(weights["questions"], query) * weights["question_scales"] - LANGUAGE_LIKENESS[language]
    odds = np.exp((cosines - _NEAR) / _TEMPERATURE)
    answer = np.einsum("n,ni", odds * weights["answer_scales"], weights["answers"]) / (1 + odds.sum())
    step = MATRIX_STEP * np.einsum("i,ij", query, weights["matrix"]) + EXAMPLES_STEP * answer
    return unit(query + np.float32(np.interp(cosines.max(), (_UNLIKE, _ALIKE), (0, 1))) * step)
