"""The local models that CarpeOS uses. Cheap to import."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from carpeos.errors import ModelUnavailable
from carpeos_adapters.models.onnx.spec import ModelSpec, can_run_models

if TYPE_CHECKING:
    from carpeos_adapters.models.onnx.checkpoint import Checkpoint

WEIGHTS = Path(__file__).with_name("encoder") / "weights.npz"
WEIGHTS_DIGEST = "32432163"
"""The start of the file's SHA-256. It names the prepared model, so that new weights are never run from an old copy."""
RESCORER_WEIGHTS = WEIGHTS.with_name("rescorer.npz")
RESCORER_DIGEST = "29d209cc"


def _trained(weights: Path, base: Checkpoint) -> Checkpoint:
    from carpeos_adapters.models.encoder.weights import merged

    return merged(base, weights)


ENCODER = ModelSpec(
    name=f"formation-int8-{WEIGHTS_DIGEST}",
    purpose="forming memories",
    repository="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    adjust=partial(_trained, WEIGHTS),
)
RESCORER = ModelSpec(
    name=f"rescorer-int8-{RESCORER_DIGEST}",
    purpose="a closer look at likely memories in English",
    repository="FacebookAI/roberta-base",
    revision="e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    adjust=partial(_trained, RESCORER_WEIGHTS),
)
EMBEDDER = ModelSpec(
    name="all-minilm-l6-int8-1",
    purpose="search by meaning",
    repository="sentence-transformers/all-MiniLM-L6-v2",
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
)
MULTILINGUAL_EMBEDDER = ModelSpec(
    name="multilingual-minilm-l12-int8-1",
    purpose="search in languages other than English",
    repository="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)
MODELS = (ENCODER, EMBEDDER, MULTILINGUAL_EMBEDDER, RESCORER)


def missing() -> list[str]:
    """The names of the models that `download_all` has yet to prepare."""
    return [spec.name for spec in MODELS if not spec.is_ready]


def failures() -> dict[str, str]:
    """Why each prepared model that does not work fails, by its name. It runs them all, which takes about a second."""
    from carpeos_adapters.models.onnx.runtime import load_failure

    return {spec.name: failure for spec in MODELS if spec.is_ready and (failure := load_failure(spec))}


def download_all(
    source: Path | None = None,
    *,
    force: bool = False,
    progress_bar: bool = False,
    announce: Callable[[ModelSpec], None] | None = None,
) -> list[str]:
    """Prepare each missing or broken model, from Hugging Face or a source folder, and return their names.

    One model's failure does not stop the others: ModelUnavailable is raised at the end.
    """
    if not can_run_models():
        raise ModelUnavailable("onnxruntime has no release for this Python. Install CarpeOS on Python 3.11 to 3.14.")
    from carpeos_adapters.models.onnx.prepare import prepare

    prepared, errors = [], []
    wanted = {*missing(), *failures()}
    for spec in MODELS:
        if spec.name not in wanted and not force:
            continue
        if announce:
            announce(spec)
        try:
            prepare(spec, source, progress_bar=progress_bar)
            prepared.append(spec.name)
        except ModelUnavailable as error:
            errors.append(str(error))
    if prepared:
        errors += failures().values()
    if errors:
        raise ModelUnavailable("\n".join(errors))
    return prepared
