"""Runs a prepared model through onnxruntime. Uses no network."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from carpeos.errors import ModelUnavailable
from carpeos_adapters.models.spec import GRAPH, HEAD, TOKENIZER, ModelSpec

Result = TypeVar("Result")
Text = str | tuple[str, str]
MAX_THREADS = 4
# No token is this long, so clipping first spares the tokenizer a huge text and changes nothing.
CHARACTERS_PER_TOKEN = 16


class LocalModel:
    """Loads on first use, and raises ModelUnavailable then if its files are missing or damaged."""

    def __init__(self, spec: ModelSpec, max_tokens: int) -> None:
        self._folder = spec.folder
        self._max_tokens = max_tokens

    def run(self, texts: Sequence[Text], reduce: Callable[[NDArray[np.float32]], Result]) -> list[Result]:
        """For each text or pair, `reduce` of its last layer's states, which are [tokens, width]."""
        tokenizer, session = self._engine

        def one(text: Text) -> Result:
            parts = (text,) if isinstance(text, str) else text
            encoding = tokenizer.encode(*map(self._readable, parts))
            inputs = {"ids": np.array([encoding.ids], np.int64), "types": np.array([encoding.type_ids], np.int64)}
            return reduce(session.run(None, inputs)[0][0])

        if len(texts) < MAX_THREADS:
            return [one(text) for text in texts]
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1)) as pool:
            return list(pool.map(one, texts))

    @cached_property
    def head(self) -> dict[str, NDArray[np.float32]]:
        """The checkpoint's tensors that are not part of the encoder."""
        try:
            with np.load(self._folder / HEAD) as tensors:
                return dict(tensors)
        except (OSError, ValueError, EOFError, BadZipFile) as error:
            raise self._unavailable() from error

    @cached_property
    def _engine(self) -> tuple[Any, Any]:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4
        try:
            tokenizer = Tokenizer.from_file(str(self._folder / TOKENIZER))
            session = onnxruntime.InferenceSession(str(self._folder / GRAPH), options, ["CPUExecutionProvider"])
        except Exception as error:  # Neither library's errors have a narrower base class.
            raise self._unavailable() from error
        tokenizer.no_padding()
        tokenizer.enable_truncation(self._max_tokens)
        return tokenizer, session

    def _readable(self, text: str) -> str:
        # The tokenizer refuses lone surrogates.
        return text[: self._max_tokens * CHARACTERS_PER_TOKEN].encode(errors="replace").decode()

    def _unavailable(self) -> ModelUnavailable:
        return ModelUnavailable(
            f"The model in {self._folder} is missing or damaged. Run `carpeos model download --force`."
        )
