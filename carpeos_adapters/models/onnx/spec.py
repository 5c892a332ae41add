"""What a local model is made from, and where it is kept once prepared. Imports nothing heavy."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from carpeos_adapters.models.onnx.checkpoint import Checkpoint

GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"
HEAD = "head.npz"
WORDS = "words.npy"


@cache
def can_run_models() -> bool:
    return find_spec("onnxruntime") is not None


def models_folder() -> Path:
    """Outside every home, so that all the homes on a machine share it."""
    if named := os.environ.get("CARPEOS_MODELS"):
        return Path(named).expanduser()
    if hub_home := os.environ.get("HF_HOME"):
        return Path(hub_home).expanduser() / "carpeos"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "huggingface" / "carpeos"


@attrs.frozen(kw_only=True)
class ModelSpec:
    name: str
    """The prepared folder's name. It must change whenever the prepared files would."""
    purpose: str
    repository: str
    """A Hugging Face repository with a BERT-family `config.json`, `tokenizer.json` and `model.safetensors`."""
    revision: str = "main"
    adjust: Callable[[Checkpoint], Checkpoint] | None = None
    """Applied before conversion, for instance to merge trained tensors in."""

    @property
    def folder(self) -> Path:
        return models_folder() / self.name

    @property
    def is_ready(self) -> bool:
        return can_run_models() and all((self.folder / name).is_file() for name in (GRAPH, TOKENIZER, HEAD, WORDS))
