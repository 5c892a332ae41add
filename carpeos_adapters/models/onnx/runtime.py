"""Runs a prepared model through onnxruntime. Uses no network."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from carpeos.errors import ModelUnavailable
from carpeos_adapters.models.onnx.spec import GRAPH, HEAD, WORDS, ModelSpec

if TYPE_CHECKING:
    from carpeos_adapters.models.onnx.tokenizer import Splitter

    Engine = tuple[Splitter, NDArray[Any], Any]

Result = TypeVar("Result")
MAX_THREADS = 4
_LONGEST_CAUSE = 200


class LocalModel:
    """Loads on first use, and raises ModelUnavailable then if it cannot be run."""

    def __init__(self, spec: ModelSpec, max_tokens: int) -> None:
        self._folder = spec.folder
        self._max_tokens = max_tokens

    def run(self, texts: Sequence[str], reduce: Callable[[NDArray[np.float32]], Result]) -> list[Result]:
        """For each text, `reduce` of its last layer's states, which are [tokens, width]."""
        if not texts:
            return []
        engine = self._engine

        def one(text: str) -> Result:
            return reduce(_states(engine, text))

        if len(texts) < MAX_THREADS:
            return [one(text) for text in texts]
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1)) as pool:
            return list(pool.map(one, texts))

    @cached_property
    def head(self) -> dict[str, NDArray[np.float32]]:
        """The checkpoint's tensors that are not part of the encoder."""
        from zipfile import BadZipFile

        try:
            with np.load(self._folder / HEAD) as tensors:
                return dict(tensors)
        except (OSError, ValueError, EOFError, BadZipFile) as error:
            raise self._unavailable(error) from error

    @cached_property
    def _engine(self) -> Engine:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime

            from carpeos_adapters.models.onnx.tokenizer import Splitter

            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            options.log_severity_level = 4
            splitter = Splitter(self._folder, self._max_tokens)
            # The word table is most of a model, and a text touches only a few rows of it.
            words = np.asarray(np.load(self._folder / WORDS, mmap_mode="r"))
            session = onnxruntime.InferenceSession(str(self._folder / GRAPH), options, ["CPUExecutionProvider"])
            engine = splitter, words, session
            _states(engine, "test")  # A model that loads may yet fail to run.
        except Exception as error:  # The errors of onnxruntime and tokenizers have no narrower base class.
            raise self._unavailable(error) from error
        return engine

    def _unavailable(self, error: Exception) -> ModelUnavailable:
        cause = str(error).partition("\n")[0][:_LONGEST_CAUSE].rstrip(".")
        return ModelUnavailable(
            f"The model in {self._folder} does not load ({type(error).__name__}: {cause}). "
            "Run `carpeos model download`; if that does not help, install CarpeOS again."
        )


def load_failure(spec: ModelSpec) -> str | None:
    """Why a prepared model does not work, found by running it."""
    model = LocalModel(spec, max_tokens=16)
    try:
        model.run(["test"], lambda _: None)
        _ = model.head
    except ModelUnavailable as error:
        return str(error)
    return None


def _states(engine: Engine, text: str) -> NDArray[np.float32]:
    splitter, words, session = engine
    ids = splitter.split(text)
    rows = words[ids]
    inputs = {"words": (rows["codes"] * rows["scale"][:, None])[None], "types": np.zeros_like(ids)[None]}
    states: NDArray[np.float32] = session.run(None, inputs)[0][0]
    return states
