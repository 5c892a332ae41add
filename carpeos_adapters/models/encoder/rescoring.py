"""A larger model's second look at the few English sentences that the encoder finds likely."""

from collections.abc import Sequence

import attrs

from carpeos_adapters.models.encoder.blend import Blend, Readout, Sentence
from carpeos_adapters.models.encoder.scoring import logits_of
from carpeos_adapters.models.encoder.text import RESCORED_TOKENS, shown
from carpeos_adapters.models.onnx.runtime import LocalModel
from carpeos_adapters.models.onnx.spec import ModelSpec
from carpeos_adapters.search.language import language_of


class Rescorer:
    """The model is not loaded until a sentence calls for it, which most turns do not."""

    def __init__(self, spec: ModelSpec) -> None:
        self._model = LocalModel(spec, RESCORED_TOKENS)

    def rescored(self, readouts: Sequence[Readout], blend: Blend) -> list[Readout]:
        likely = {
            sentence: shown(sentence.text, cased=True)
            for readout in readouts
            for sentence in readout.sentences
            if blend.probability(sentence) >= blend.likely and language_of(sentence.text) == "english"
        }
        logits = logits_of(self._model, likely.values())

        def with_its_logit(sentence: Sentence) -> Sentence:
            return attrs.evolve(sentence, rescored=logits[likely[sentence]]) if sentence in likely else sentence

        return [attrs.evolve(readout, sentences=tuple(map(with_its_logit, readout.sentences))) for readout in readouts]
