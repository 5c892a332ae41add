"""The default offline extractor. Cheap to import: the models load at the first `extract`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from carpeos.domain.candidate import Candidate, Exchange, Policy
from carpeos.domain.policies.weighed_signs import propose_unmistakable
from carpeos.ports import Extractor
from carpeos_adapters.models.catalog import ENCODER, RESCORER
from carpeos_adapters.models.encoder.blend import Blend
from carpeos_adapters.models.onnx.spec import ModelSpec

if TYPE_CHECKING:
    from carpeos_adapters.models.encoder.rescoring import Rescorer
    from carpeos_adapters.models.encoder.signals import SignalReader

_ALONE = Policy("agentic_v2", 202, model=ENCODER.name)
_RESCORED = Policy("agentic_v3", 203, model=f"{ENCODER.name}+{RESCORER.name}")


def load_encoder(folder: Path | None = None) -> Extractor | None:
    """None when the model has not been prepared in `folder`, by default the machine's folder of models."""
    encoder, rescorer = (
        spec if folder is None else attrs.evolve(spec, name=str(folder.absolute() / spec.name))
        for spec in (ENCODER, RESCORER)
    )
    return _Encoder(encoder, rescorer if rescorer.is_ready else None) if encoder.is_ready else None


class _Encoder:
    def __init__(self, encoder: ModelSpec, rescorer: ModelSpec | None) -> None:
        self.policy = _RESCORED if rescorer else _ALONE
        self._encoder_spec, self._rescorer_spec = encoder, rescorer

    def extract(self, exchanges: Sequence[Exchange]) -> list[list[Candidate]]:
        if not exchanges:
            return []
        blend, readouts = Blend.shipped(), self._reader.read(exchanges)
        if self._rescorer:
            readouts = self._rescorer.rescored(readouts, blend)
        return [
            [*blend.candidates(readout), *propose_unmistakable(exchange)]
            for exchange, readout in zip(exchanges, readouts, strict=True)
        ]

    @cached_property
    def _reader(self) -> SignalReader:
        from carpeos_adapters.models.encoder.signals import SignalReader

        return SignalReader(self._encoder_spec)

    @cached_property
    def _rescorer(self) -> Rescorer | None:
        from carpeos_adapters.models.encoder.rescoring import Rescorer

        return Rescorer(self._rescorer_spec) if self._rescorer_spec else None
