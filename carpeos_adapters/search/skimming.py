"""Estimates the local embedder's vector for a text from its tokens alone, without running a model.

The models' own word vectors are added up, and one matrix takes the sum to where the embedder would have put the text.
`training/fit_skimming.py` fits it. That keeps the subject of a text and loses its grammar, at a small part of the cost.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from carpeos_adapters.arrays import Floats, shipped, unit
from carpeos_adapters.models.onnx.runtime import LocalModel
from carpeos_adapters.search.language import language_of

WEIGHTS = Path(__file__).with_name("skimming.safetensors")


class Skimmer:
    def __init__(self, english: LocalModel, multilingual: LocalModel | None) -> None:
        self._english = english
        self._multilingual = multilingual

    def skim(self, texts: Sequence[str]) -> Floats:
        weights = shipped(WEIGHTS)
        sums = np.array([self.word_sums(text, weights["rarity"]) for text in texts])
        return unit(np.einsum("ti,ij->tj", sums, weights["matrix"]))

    def word_sums(self, text: str, rarity: Floats) -> Floats:
        """One for each model, end to end. `rarity` weighs the English model's tokens."""
        english = _word_sum(self._english, text, rarity)
        if self._multilingual and language_of(text) != "english":
            return np.concatenate([english, _word_sum(self._multilingual, text)])
        return np.concatenate([english, np.zeros_like(english)])


def _word_sum(model: LocalModel, text: str, rarity: Floats | None = None) -> Floats:
    ids, counts = np.unique(model.split(text)[1:-1], return_counts=True)
    weights = np.sqrt(counts, dtype=np.float32) * (1 if rarity is None else rarity[ids])
    return unit(np.einsum("t,ti", weights, model.word_vectors(ids)))
