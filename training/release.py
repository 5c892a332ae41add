"""Reads held-out prompts with the models as they would ship, fits the blend, and writes the package's weights."""

import argparse
import hashlib
import json
import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import attrs
import numpy as np

from carpeos.domain.policies.gate import judge
from carpeos_adapters.models import catalog
from carpeos_adapters.models.encoder.blend import SECOND_SIGNALS, SHIPPED, SIGNALS, Blend, Readout, Sentence
from carpeos_adapters.models.encoder.rescoring import Rescorer
from carpeos_adapters.models.encoder.signals import SKIPPED_LOGIT, SignalReader
from carpeos_adapters.models.encoder.weights import merged, packed, unpacked
from carpeos_adapters.models.onnx.prepare import prepare
from carpeos_adapters.models.onnx.spec import ModelSpec
from training.corpus import Prompt, read_prompts

RANK, RESCORER_RANK = 96, 16
NEW_SHARE = 0.67
BLEND_PENALTY = 1.0
LASTING, BORDERLINE = 0.65, 0.35
_NEWTON_STEPS = 20
Unseen = Sequence[tuple[Prompt, Readout]]


def pack_encoder(run: Path, weights: Path) -> None:
    """Both moved from the same base, so they can be averaged. The average errs less than either."""
    new, old = unpacked(run), unpacked(catalog.WEIGHTS)
    stored = packed({name: old[name] + NEW_SHARE * (new[name] - old[name]) for name in new}, RANK)
    stored["phrases"] = stored["phrases"].astype(np.float16)
    np.savez_compressed(weights, allow_pickle=False, **stored)


def pack_rescorer(run: Path, weights: Path) -> None:
    np.savez_compressed(weights, allow_pickle=False, **packed(unpacked(run), RESCORER_RANK))


def prepared(spec: ModelSpec, weights: Path) -> ModelSpec:
    trial = attrs.evolve(spec, name=str(weights.with_suffix("")), adjust=partial(merged, weights=weights))
    prepare(trial)
    return trial


def labelled(unseen: Unseen) -> list[tuple[Sentence, float]]:
    """The sentences that the encoder read, each once."""
    found = {
        sentence.text: (sentence, target)
        for prompt, readout in unseen
        for sentence in readout.sentences
        if (target := prompt.target_of(sentence.text)) is not None and sentence.signals[0] != SKIPPED_LOGIT
    }
    return list(found.values())


def regression(rows: Sequence[tuple[tuple[float, ...], float]]) -> tuple[float, ...]:
    """The logistic weights that take each row's signals to its target."""
    signals, targets = map(np.array, zip(*rows, strict=True))
    weights, penalty = np.zeros(signals.shape[1]), 2 * BLEND_PENALTY * np.eye(signals.shape[1])
    for _ in range(_NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-signals @ weights))
        curvature = signals.T * chances * (1 - chances) @ signals + penalty
        weights -= np.linalg.solve(curvature, signals.T @ (chances - targets) + penalty @ weights)
    return tuple(weights.round(3).tolist())


def fitted(encoder: ModelSpec, rescorer: ModelSpec, prompts: Sequence[Prompt]) -> tuple[Blend, Unseen]:
    readouts = SignalReader(encoder).read([prompt.exchange for prompt in prompts])
    first = [(each.signals, target) for each, target in labelled([*zip(prompts, readouts, strict=True)])]
    blend = attrs.evolve(Blend.shipped(), weights=regression(first))
    unseen = [*zip(prompts, Rescorer(rescorer).rescored(readouts, blend), strict=True)]
    second = [
        ((blend.first_logit(each), each.rescored, 1.0), target)
        for each, target in labelled(unseen)
        if each.rescored is not None
    ]
    return attrs.evolve(blend, second_weights=regression(second)), unseen


def summary(unseen: Unseen, blend: Blend) -> str:
    """The labels of the sentences that the gate promotes and holds, each once."""
    outcomes = {}
    for prompt, readout in unseen:
        findings = judge(prompt.exchange, blend.candidates(readout))
        for sentence in readout.sentences:
            verdict = next((each.verdict for each in findings if each.span.overlaps(sentence.span)), None)
            outcomes[sentence.text] = verdict, _label(prompt.target_of(sentence.text) or 0.0)
    promoted, held = (
        Counter(label for verdict, label in outcomes.values() if verdict == wanted) for wanted in ("promote", "hold")
    )
    lasting = sum(label == "lasting" for _, label in outcomes.values())
    return f"{len(unseen)} prompts, {lasting} lasting; promoted {dict(promoted)}; held {dict(held)}"


def ship_weights(weights: Path, shipped: Path) -> None:
    old, new = (hashlib.sha256(each.read_bytes()).hexdigest()[:8] for each in (shipped, weights))
    shutil.copyfile(weights, shipped)
    source = Path(catalog.__file__)
    source.write_text(source.read_text(encoding="utf-8").replace(f'"{old}"', f'"{new}"'), encoding="utf-8")


def ship_blend(blend: Blend) -> None:
    stored = {
        "weights": dict(zip(SIGNALS, blend.weights, strict=True)),
        "second_weights": dict(zip(SECOND_SIGNALS, blend.second_weights, strict=True)),
        "thresholds": {name: getattr(blend, name) for name in ("likely", "sure", "declared", "possible")},
    }
    SHIPPED.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")


def _label(target: float) -> str:
    return "lasting" if target >= LASTING else "borderline" if target >= BORDERLINE else "passing"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", type=Path, help="what training.fit wrote; by default the shipped one")
    parser.add_argument("--rescorer", type=Path, help="what training.fit_rescorer wrote; by default the shipped one")
    parser.add_argument("--prompts", type=Path, required=True, help="of people whom the models have not seen")
    parser.add_argument("--sure", type=float, nargs="+", required=True, help="thresholds to report; the first ships")
    parser.add_argument("--possible", type=float, required=True, help="the threshold for holding")
    parser.add_argument("--write", action="store_true", help="replace the package's weights and blend")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        encoder, rescorer = catalog.ENCODER, catalog.RESCORER
        encoder_weights, rescorer_weights = Path(scratch, "encoder.npz"), Path(scratch, "rescorer.npz")
        if options.encoder:
            pack_encoder(options.encoder, encoder_weights)
            encoder = prepared(encoder, encoder_weights)
        if options.rescorer:
            pack_rescorer(options.rescorer, rescorer_weights)
            rescorer = prepared(rescorer, rescorer_weights)
        blend, unseen = fitted(encoder, rescorer, read_prompts(options.prompts))
        print(f"weights {blend.weights}, then {blend.second_weights}")
        blends = [attrs.evolve(blend, sure=sure, possible=options.possible) for sure in options.sure]
        for each in blends:
            print(f"at {each.sure}: {summary(unseen, each)}")
        if options.write:
            if options.encoder:
                ship_weights(encoder_weights, catalog.WEIGHTS)
            if options.rescorer:
                ship_weights(rescorer_weights, catalog.RESCORER_WEIGHTS)
            ship_blend(blends[0])


if __name__ == "__main__":
    main()
