"""The local embedder, and the choice between it and a remote one. No model is loaded before its first use."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from carpeos.ports import Embedder
from carpeos_adapters.arrays import Floats, unit
from carpeos_adapters.home.settings import switched_off
from carpeos_adapters.models import catalog
from carpeos_adapters.models.onnx.runtime import LocalModel
from carpeos_adapters.models.onnx.spec import ModelSpec
from carpeos_adapters.search.language import language_of
from carpeos_adapters.search.questions import towards_answers
from carpeos_adapters.search.remote_embedder import RemoteEmbedder
from carpeos_adapters.search.skimming import Skimmer

# Rotates the multilingual model's vectors onto the English model's. `training/align_embedders.py` fits it.
ALIGNMENT = Path(__file__).with_name("alignment.npy")
MAX_TOKENS = 192
# Of Korean or Russian, the English model sees only the letters and any English names.
_TRUST_IN_OTHER_SCRIPTS = 0.4


class LocalEmbedder:
    """English is read by a small English model. Other text is also read by a multilingual one, and the two averaged.

    So the large model is never loaded for English, and a query in one language still finds text in another.
    `skimmer` estimates the same vectors far more cheaply.
    """

    def __init__(self, english: ModelSpec, multilingual: ModelSpec | None = None) -> None:
        self.name = f"{english.name}+{multilingual.name}" if multilingual else english.name
        self._english = LocalModel(english, MAX_TOKENS)
        self._multilingual = LocalModel(multilingual, MAX_TOKENS) if multilingual else None
        self.skimmer = Skimmer(self._english, self._multilingual)

    def embed(self, texts: Sequence[str], *, as_query: bool = False) -> list[Sequence[float]]:
        vectors = self._english.run(texts, pooled)
        languages = [language_of(text) for text in texts]
        foreign = [position for position, language in enumerate(languages) if language != "english"]
        if foreign and self._multilingual:
            readings = self._multilingual.run([texts[position] for position in foreign], pooled)
            for position, reading in zip(foreign, readings, strict=True):
                trust = _TRUST_IN_OTHER_SCRIPTS if languages[position] == "other" else 1.0
                vectors[position] = unit(trust * vectors[position] + np.einsum("i,ij", reading, self._alignment))
        return [vector.tolist() for vector in (map(towards_answers, vectors, languages) if as_query else vectors)]

    @cached_property
    def _alignment(self) -> Floats:
        rotation: Floats = np.load(ALIGNMENT).astype(np.float32)
        return rotation


def pooled(states: Floats) -> Floats:
    return unit(states.mean(axis=0))


def open_embedder(model: str | None = None, api_base: str | None = None) -> Embedder | None:
    """The litellm model of that name, else the local one, which is None until it is downloaded."""
    if model and not switched_off("CARPEOS_AGENTIC_NETWORK"):
        return RemoteEmbedder(model, api_base)
    if not catalog.EMBEDDER.is_ready:
        return None
    return LocalEmbedder(
        catalog.EMBEDDER, catalog.MULTILINGUAL_EMBEDDER if catalog.MULTILINGUAL_EMBEDDER.is_ready else None
    )
