"""Cross-validates the folds' models as they would ship, fits the blend, and writes the package's weights."""

import argparse
import hashlib
import json
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import attrs
import numpy as np

from carpeos.domain.policies.gate import judge
from carpeos_adapters.models import catalog
from carpeos_adapters.models.encoder.blend import SHIPPED, SIGNALS, Blend, Readout
from carpeos_adapters.models.encoder.signals import SKIPPED_LOGIT, SignalReader
from carpeos_adapters.models.encoder.weights import merged, packed, unpacked
from carpeos_adapters.models.onnx.prepare import prepare
from training.corpus import TARGETS, Prompt, folds_of, read_prompts, written_examples
from training.fit import FOLDS, weights_file

RANK = 96
BLEND_PENALTY = 1.0
_NEWTON_STEPS = 20
Unseen = Sequence[tuple[Prompt, Readout]]


def read_unseen(prompts: Sequence[Prompt], work: Path) -> Unseen:
    """Each prompt, read by the int8 model of the run that left its repository's owner out."""
    unseen: list[tuple[Prompt, Readout]] = []
    for fold, owners in enumerate(folds_of(prompts, FOLDS)):
        held_out = [prompt for prompt in prompts if prompt.owner in owners]
        readouts = _reader(weights_file(work, fold), work).read([prompt.exchange for prompt in held_out])
        unseen += zip(held_out, readouts, strict=True)
    return unseen


def blend_weights(unseen: Unseen) -> tuple[float, ...]:
    """A logistic regression over the sentences that the encoder read, each once for an owner."""
    labelled = {
        (prompt.owner, sentence.text): (sentence.signals, TARGETS.get(label, 0.0))
        for prompt, readout in unseen
        for sentence in readout.sentences
        if (label := prompt.label_of(sentence.text)) and sentence.signals[0] != SKIPPED_LOGIT
    }
    signals, targets = map(np.array, zip(*labelled.values(), strict=True))
    weights, penalty = np.zeros(len(SIGNALS)), 2 * BLEND_PENALTY * np.eye(len(SIGNALS))
    for _ in range(_NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-signals @ weights))
        curvature = signals.T * chances * (1 - chances) @ signals + penalty
        weights -= np.linalg.solve(curvature, signals.T @ (chances - targets) + penalty @ weights)
    return tuple(weights.tolist())


def summary(unseen: Unseen, blend: Blend) -> str:
    """The labels of the sentences that the gate promotes and holds, each once for an owner."""
    outcomes = {}
    for prompt, readout in unseen:
        findings = judge(prompt.exchange, blend.candidates(readout))
        for sentence in readout.sentences:
            verdict = next((each.verdict for each in findings if each.span.overlaps(sentence.span)), None)
            outcomes[prompt.owner, sentence.text] = verdict, prompt.label_of(sentence.text)
    promoted, held = (
        Counter(label for verdict, label in outcomes.values() if verdict == wanted) for wanted in ("promote", "hold")
    )
    lasting = sum(label == "lasting" for _, label in outcomes.values())
    return f"{len(unseen)} prompts, {lasting} lasting; promoted {dict(promoted)}; held {dict(held)}"


def write_blend(blend: Blend) -> None:
    weights = {name: round(weight, 3) for name, weight in zip(SIGNALS, blend.weights, strict=True)}
    stored = {"weights": weights, "sure": blend.sure, "possible": blend.possible}
    SHIPPED.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")


def write_encoder(work: Path) -> None:
    """All runs start from the same weights, so their moves can be averaged."""
    runs = [unpacked(path) for path in sorted(work.glob("*.npz"))]
    stored = packed({name: np.mean([run[name] for run in runs], axis=0) for name in runs[0]}, RANK)
    stored["phrases"] = stored["phrases"].astype(np.float16)
    np.savez(catalog.WEIGHTS, allow_pickle=False, **stored)
    # An average scores less boldly than its members, and the blend was fitted to the members.
    wanted = np.mean([_spread(weights_file(work, fold), work) for fold in range(FOLDS)])
    stored["head"][:, 0] *= wanted / _spread(catalog.WEIGHTS, work)
    np.savez_compressed(catalog.WEIGHTS, allow_pickle=False, **stored)
    source = Path(catalog.__file__)
    named = re.sub(r'(?<=WEIGHTS_DIGEST = ")\w+', _digest(catalog.WEIGHTS), source.read_text(encoding="utf-8"))
    source.write_text(named, encoding="utf-8")


def _spread(weights: Path, work: Path) -> float:
    readouts = _reader(weights, work).read([prompt.exchange for prompt in written_examples()[::8]])
    return float(np.std([sentence.signals[0] for readout in readouts for sentence in readout.sentences]))


def _reader(weights: Path, work: Path) -> SignalReader:
    folder = work.absolute() / f"prepared-{_digest(weights)}"
    spec = attrs.evolve(catalog.ENCODER, name=str(folder), adjust=partial(merged, weights=weights))
    if not spec.is_ready:
        prepare(spec)
    return SignalReader(spec)


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:8]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prompts", type=Path, nargs="+", required=True, help="as given to training.fit")
    parser.add_argument("--work", type=Path, required=True, help="the folder that training.fit wrote to")
    parser.add_argument("--sure", type=float, nargs="+", required=True, help="thresholds to report; the first ships")
    parser.add_argument("--possible", type=float, required=True, help="the threshold for holding")
    parser.add_argument("--write", nargs="+", default=[], choices=("blend", "encoder"), help="what to replace")
    options = parser.parse_args()

    unseen = read_unseen(read_prompts(options.prompts), options.work)
    weights = blend_weights(unseen)
    print(", ".join(f"{name} {weight:.2f}" for name, weight in zip(SIGNALS, weights, strict=True)))
    blends = [Blend(weights=weights, sure=sure, possible=options.possible) for sure in options.sure]
    for path in options.prompts:
        members = {prompt.exchange for prompt in read_prompts([path])}
        if pairs := [pair for pair in unseen if pair[0].exchange in members]:
            for blend in blends:
                print(f"{path.name} at {blend.sure}: {summary(pairs, blend)}")
    if "blend" in options.write:
        write_blend(blends[0])
    if "encoder" in options.write:
        write_encoder(options.work)


if __name__ == "__main__":
    main()
