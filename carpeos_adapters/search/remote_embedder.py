"""Any embedding model that litellm reaches."""

import time
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from carpeos.errors import ModelUnavailable
from carpeos_adapters.arrays import Floats, unit

_BATCH = 64
# In seconds, for each of litellm's three attempts.
_QUERY_TIMEOUT, _BATCH_TIMEOUT = 5, 60
_PAUSE_AFTER_FAILURE = 30
# Some models give any two texts a cosine of 0.7. Taking out what these have in common puts unrelated texts near 0.
_UNRELATED = (
    "The river froze early that winter.",
    "Add two eggs and whisk until smooth.",
    "Who won the final on Saturday?",
    "Interest rates rose by a quarter point.",
    "She tuned the violin before the concert.",
    "Turn left after the second bridge.",
    "The treaty was signed by both kings.",
    "Moss grows on the shaded side of a trunk.",
    "How far away is the nearest star?",
    "My neighbour is painting his fence.",
    "The jury could not agree.",
    "These shoes are a size too small.",
    "Whales sing to find each other.",
    "The compiler reported a missing bracket.",
    "Please send the form back by post.",
    "A triangle has three sides.",
)


class RemoteEmbedder:
    """Raises ModelUnavailable on any failure, and for a while after it, so a dead server delays one search only."""

    def __init__(self, model: str, api_base: str | None = None) -> None:
        self.name = f"litellm:{model}@{api_base or ''}"
        self._model = model
        self._api_base = api_base
        self._retry_at = 0.0

    def embed(self, texts: Sequence[str], *, as_query: bool = False) -> list[Sequence[float]]:
        vectors: list[Sequence[float]] = []
        for start in range(0, len(texts), _BATCH):
            common = self._common
            batch = self._request(texts[start : start + _BATCH], _QUERY_TIMEOUT if as_query else _BATCH_TIMEOUT)
            vectors += unit(batch - common).tolist()
        return vectors

    @cached_property
    def _common(self) -> Floats:
        mean: Floats = self._request(_UNRELATED, _QUERY_TIMEOUT).mean(axis=0)
        return mean

    def _request(self, texts: Sequence[str], timeout: float) -> Floats:
        from carpeos_adapters.models.llm.litellm import import_litellm

        if time.monotonic() < self._retry_at:
            raise ModelUnavailable(f"The embedder {self._model} failed a moment ago.")
        # Providers refuse an empty text, and JSON a lone surrogate.
        inputs = [text.encode(errors="replace").decode() or "." for text in texts]
        litellm = import_litellm()
        try:
            reply = litellm.embedding(self._model, inputs, api_base=self._api_base, timeout=timeout)
            rows = sorted(reply.data, key=lambda row: row["index"])
            return unit(np.array([rows[position]["embedding"] for position in range(len(texts))], np.float32))
        except Exception as error:  # Each provider has errors of its own, and their messages may quote the text.
            self._retry_at = time.monotonic() + _PAUSE_AFTER_FAILURE
            raise ModelUnavailable(
                f"The embedder {self._model} failed ({type(error).__name__}). Check its name, address and key."
            ) from error
