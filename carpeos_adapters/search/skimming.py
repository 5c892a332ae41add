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
        return unit(np.einsum("ti,ij->tj", self.word_sums(texts, weights["rarity"]), weights["matrix"]))

    def word_sums(self, texts: Sequence[str], rarity: Floats) -> Floats:
        """For each text, each model's sum, end to end. `rarity` weighs the English model's tokens."""
        english = np.array(_word_sums(self._english, texts, rarity))
        multilingual = np.zeros_like(english)
        foreign = [position for position, text in enumerate(texts) if language_of(text) != "english"]
        if foreign and self._multilingual:
            multilingual[foreign] = _word_sums(self._multilingual, [texts[position] for position in foreign])
        return np.hstack([english, multilingual])


def _word_sums(model: LocalModel, texts: Sequence[str], rarity: Floats | None = None) -> list[Floats]:
    sums = []
    for tokens in model.split(texts):
        ids, counts = np.unique(tokens[1:-1], return_counts=True)
        weights = np.sqrt(counts, dtype=np.float32) * (1 if rarity is None else rarity[ids])
        sums.append(unit(np.einsum("t,ti", weights, model.word_vectors(ids))))
    return sums
