"""The embedder and the reranker that run on this machine."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from carpeos_adapters.models.onnx.runtime import LocalModel
from carpeos_adapters.models.onnx.spec import ModelSpec
from carpeos_adapters.search.arrays import Floats, unit
from carpeos_adapters.search.language import language_of

# Rotates the multilingual model's vectors onto the English model's. `training/align_embedders.py` fits it.
ALIGNMENT = Path(__file__).with_name("alignment.npy")
MAX_TOKENS = 192


class LocalEmbedder:
    """English is read by a small English model. Other text is also read by a multilingual one, and the two averaged.

    So the large model is never loaded for English, and a query in one language still finds text in another.
    """

    def __init__(self, english: ModelSpec, multilingual: ModelSpec | None = None) -> None:
        self.name = f"{english.name}+{multilingual.name}" if multilingual else english.name
        self._english = LocalModel(english, MAX_TOKENS)
        self._multilingual = LocalModel(multilingual, MAX_TOKENS) if multilingual else None

    def embed(self, texts: Sequence[str], *, as_query: bool = False) -> list[Sequence[float]]:
        vectors = self._english.run(texts, pooled)
        languages = [language_of(text) for text in texts]
        foreign = [position for position, language in enumerate(languages) if language != "english"]
        if foreign and self._multilingual:
            readings = self._multilingual.run([texts[position] for position in foreign], pooled)
            for position, reading in zip(foreign, readings, strict=True):
                # Of Korean or Russian, the English model sees only the letters and any English names.
                trust = 0.4 if languages[position] == "other" else 1.0
                vectors[position] = unit(trust * vectors[position] + np.einsum("i,ij", reading, self._alignment))
        return [vector.tolist() for vector in vectors]

    @cached_property
    def _alignment(self) -> Floats:
        rotation: Floats = np.load(ALIGNMENT).astype(np.float32)
        return rotation


class CrossEncoder:
    """Reads the query together with each text, which is slow and sometimes more exact."""

    def __init__(self, spec: ModelSpec) -> None:
        self._model = LocalModel(spec, MAX_TOKENS)

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        return self._model.run([(query, text) for text in texts], self._verdict)

    def _verdict(self, states: Floats) -> float:
        head = self._model.head
        summary = np.tanh(head["pooler.dense.weight"] @ states[0] + head["pooler.dense.bias"])
        logit = (head["classifier.weight"] @ summary + head["classifier.bias"])[0]
        # Its logits run from about -11 to 11, and the low ones still order the texts.
        return float(1 / (1 + np.exp(-logit / 4)))


def pooled(states: Floats) -> Floats:
    return unit(states.mean(axis=0))
