"""Reads held-out prompts with a run's model as it would ship, fits the blend, and writes the package's weights."""

import argparse
import hashlib
import json
import re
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
from carpeos_adapters.models.encoder.blend import SHIPPED, SIGNALS, Blend, Readout
from carpeos_adapters.models.encoder.signals import SKIPPED_LOGIT, SignalReader
from carpeos_adapters.models.encoder.weights import merged, packed, unpacked
from carpeos_adapters.models.onnx.prepare import prepare
from training.corpus import Prompt, read_prompts

RANK = 96
NEW_SHARE = 0.67
BLEND_PENALTY = 1.0
LASTING, BORDERLINE = 0.65, 0.35
_NEWTON_STEPS = 20
Unseen = Sequence[tuple[Prompt, Readout]]


def pack(run: Path, weights: Path) -> None:
    """Both moved from the same base, so they can be averaged. The average errs less than either."""
    new, old = unpacked(run), unpacked(catalog.WEIGHTS)
    stored = packed({name: old[name] + NEW_SHARE * (new[name] - old[name]) for name in new}, RANK)
    stored["phrases"] = stored["phrases"].astype(np.float16)
    np.savez_compressed(weights, allow_pickle=False, **stored)


def read_with(weights: Path, prompts: Sequence[Prompt]) -> Unseen:
    spec = attrs.evolve(catalog.ENCODER, name=str(weights.with_suffix("")), adjust=partial(merged, weights=weights))
    prepare(spec)
    return list(zip(prompts, SignalReader(spec).read([prompt.exchange for prompt in prompts]), strict=True))


def blend_weights(unseen: Unseen) -> tuple[float, ...]:
    """A logistic regression over the sentences that the encoder read, each once."""
    labelled = {
        sentence.text: (sentence.signals, target)
        for prompt, readout in unseen
        for sentence in readout.sentences
        if (target := prompt.target_of(sentence.text)) is not None and sentence.signals[0] != SKIPPED_LOGIT
    }
    signals, targets = map(np.array, zip(*labelled.values(), strict=True))
    weights, penalty = np.zeros(len(SIGNALS)), 2 * BLEND_PENALTY * np.eye(len(SIGNALS))
    for _ in range(_NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-signals @ weights))
        curvature = signals.T * chances * (1 - chances) @ signals + penalty
        weights -= np.linalg.solve(curvature, signals.T @ (chances - targets) + penalty @ weights)
    return tuple(weights.tolist())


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


def ship(weights: Path, blend: Blend) -> None:
    shutil.copyfile(weights, catalog.WEIGHTS)
    digest, source = hashlib.sha256(weights.read_bytes()).hexdigest()[:8], Path(catalog.__file__)
    named = re.sub(r'(?<=WEIGHTS_DIGEST = ")\w+', digest, source.read_text(encoding="utf-8"))
    source.write_text(named, encoding="utf-8")
    rounded = {name: round(weight, 3) for name, weight in zip(SIGNALS, blend.weights, strict=True)}
    stored = {"weights": rounded, "sure": blend.sure, "possible": blend.possible}
    SHIPPED.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")


def _label(target: float) -> str:
    return "lasting" if target >= LASTING else "borderline" if target >= BORDERLINE else "passing"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, required=True, help="what training.fit wrote")
    parser.add_argument("--prompts", type=Path, required=True, help="of people whom the run has not seen")
    parser.add_argument("--sure", type=float, nargs="+", required=True, help="thresholds to report; the first ships")
    parser.add_argument("--possible", type=float, required=True, help="the threshold for holding")
    parser.add_argument("--write", action="store_true", help="replace the package's weights and blend")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        weights = Path(scratch, "weights.npz")
        pack(options.run, weights)
        unseen = read_with(weights, read_prompts(options.prompts))
        fitted = blend_weights(unseen)
        print(", ".join(f"{name} {weight:.2f}" for name, weight in zip(SIGNALS, fitted, strict=True)))
        blends = [Blend(weights=fitted, sure=sure, possible=options.possible) for sure in options.sure]
        for blend in blends:
            print(f"at {blend.sure}: {summary(unseen, blend)}")
        if options.write:
            ship(weights, blends[0])


if __name__ == "__main__":
    main()
