"""The default offline extractor. Cheap to import: the model loads at the first `extract`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from carpeos.domain.candidate import Candidate, Exchange, Policy
from carpeos.domain.policies.weighed_signs import propose_unmistakable
from carpeos.ports import Extractor
from carpeos_adapters.models.catalog import ENCODER
from carpeos_adapters.models.encoder.blend import Blend
from carpeos_adapters.models.onnx.spec import ModelSpec

if TYPE_CHECKING:
    from carpeos_adapters.models.encoder.signals import SignalReader


def load_encoder(folder: Path | None = None) -> Extractor | None:
    """None when the model has not been prepared in `folder`, by default the machine's folder of models."""
    spec = ENCODER if folder is None else attrs.evolve(ENCODER, name=str(folder.absolute() / ENCODER.name))
    return _Encoder(spec) if spec.is_ready else None


class _Encoder:
    policy = Policy("agentic_v2", 202, model=ENCODER.name)

    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec

    def extract(self, exchanges: Sequence[Exchange]) -> list[list[Candidate]]:
        if not exchanges:
            return []
        blend = Blend.shipped()
        readouts = zip(exchanges, self._reader.read(exchanges), strict=True)
        return [[*blend.candidates(readout), *propose_unmistakable(exchange)] for exchange, readout in readouts]

    @cached_property
    def _reader(self) -> SignalReader:
        from carpeos_adapters.models.encoder.signals import SignalReader

        return SignalReader(self._spec)
