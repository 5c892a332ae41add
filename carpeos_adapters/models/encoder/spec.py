"""The model that the offline encoder is made from. Imports nothing heavy."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from carpeos_adapters.models.onnx.spec import ModelSpec

if TYPE_CHECKING:
    from carpeos_adapters.models.onnx.checkpoint import Checkpoint

WEIGHTS = Path(__file__).with_name("weights.npz")
WEIGHTS_DIGEST = "911d3ceb"
"""The start of the file's SHA-256. It names the prepared model, so that new weights are never run from an old copy."""


def _with_trained_weights(base: Checkpoint) -> Checkpoint:
    from carpeos_adapters.models.encoder.weights import merged

    return merged(base, WEIGHTS)


ENCODER = ModelSpec(
    name=f"formation-int8-{WEIGHTS_DIGEST}",
    purpose="forming memories",
    repository="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    adjust=_with_trained_weights,
)
