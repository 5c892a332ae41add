"""Runs a prepared model through onnxruntime. Uses no network."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from carpeos.errors import ModelUnavailable
from carpeos_adapters.models.onnx.spec import GRAPH, HEAD, WORDS, ModelSpec

if TYPE_CHECKING:
    from carpeos_adapters.models.onnx.tokenizer import Splitter, Tokens

Result = TypeVar("Result")
MAX_THREADS = 4
_LONGEST_CAUSE = 200


class LocalModel:
    """Each part loads on first use. Every method raises ModelUnavailable if the model cannot be run."""

    def __init__(self, spec: ModelSpec, max_tokens: int) -> None:
        self._folder = spec.folder
        self._max_tokens = max_tokens

    def run(self, texts: Sequence[str], reduce: Callable[[NDArray[np.float32]], Result]) -> list[Result]:
        """For each text, `reduce` of its last layer's states, which are [tokens, width]."""
        if not texts:
            return []
        with self._explained():
            session = self._session

        def one(ids: Tokens) -> Result:
            inputs = {"words": self.word_vectors(ids)[None], "types": np.zeros_like(ids)[None]}
            with self._explained():
                states = session.run(None, inputs)[0][0]
            return reduce(states)

        tokens = self.split(texts)
        if len(texts) < MAX_THREADS:
            return [one(ids) for ids in tokens]
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1)) as pool:
            return list(pool.map(one, tokens))

    def split(self, texts: Sequence[str]) -> list[Tokens]:
        """For each text, the ids of its tokens, between a start mark and an end mark."""
        with self._explained():
            return self._splitter.split(texts)

    def word_vectors(self, ids: Tokens) -> NDArray[np.float32]:
        """What the first layer is given for those tokens, [tokens, width]."""
        with self._explained():
            rows = self._words[ids]
            vectors: NDArray[np.float32] = rows["codes"] * rows["scale"][:, None]
        return vectors

    @cached_property
    def head(self) -> dict[str, NDArray[np.float32]]:
        """The checkpoint's tensors that are not part of the encoder."""
        with self._explained(), np.load(self._folder / HEAD) as tensors:
            return dict(tensors)

    @cached_property
    def _splitter(self) -> Splitter:
        from carpeos_adapters.models.onnx.tokenizer import Splitter

        return Splitter(self._folder, self._max_tokens)

    @cached_property
    def _words(self) -> NDArray[Any]:
        # The word table is most of a model, and a text touches only a few rows of it.
        return np.asarray(np.load(self._folder / WORDS, mmap_mode="r"))

    @cached_property
    def _session(self) -> Any:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4
        return onnxruntime.InferenceSession(str(self._folder / GRAPH), options, ["CPUExecutionProvider"])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The errors of onnxruntime and tokenizers have no narrower base class.
            cause = str(error).partition("\n")[0][:_LONGEST_CAUSE].rstrip(".")
            raise ModelUnavailable(
                f"The model in {self._folder} does not load ({type(error).__name__}: {cause}). "
                "Run `carpeos model download`; if that does not help, install CarpeOS again."
            ) from error


def load_failure(spec: ModelSpec) -> str | None:
    """Why a prepared model does not work, found by running it."""
    model = LocalModel(spec, max_tokens=16)
    try:
        model.run(["test"], lambda _: None)
        _ = model.head
    except ModelUnavailable as error:
        return str(error)
    return None
