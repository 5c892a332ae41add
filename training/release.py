"""Cross-validates the folds' models as they would ship, and writes their average as the package's weights."""

import argparse
import hashlib
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import attrs
import numpy as np

from carpeos.domain.policies.gate import judge
from carpeos_adapters.models import catalog
from carpeos_adapters.models.encoder.blend import SIGNALS, Blend, Readout
from carpeos_adapters.models.encoder.signals import SignalReader
from carpeos_adapters.models.encoder.weights import merged, packed, unpacked
from carpeos_adapters.models.onnx.prepare import prepare
from training.corpus import Prompt, folds_of, read_prompts, written_examples
from training.fit import FOLDS, RANK, weights_file
from training.linear import fit_blend

Unseen = Sequence[tuple[Prompt, Readout]]


def read_unseen(prompts: Sequence[Prompt], work: Path) -> Unseen:
    """Each prompt that is not borderline, read by the int8 model that never saw its repository's owner."""
    unseen: list[tuple[Prompt, Readout]] = []
    for fold, owners in enumerate(folds_of(prompts, FOLDS)):
        reader = _reader(weights_file(work, fold), work)
        held_out = [prompt for prompt in prompts if prompt.owner in owners and prompt.label != "borderline"]
        unseen += zip(held_out, reader.read([prompt.exchange for prompt in held_out]), strict=True)
    return unseen


def blend_weights(unseen: Unseen) -> tuple[float, ...]:
    spoken = [(prompt, readout) for prompt, readout in unseen if readout.sentences]
    signals = [[sentence.signals for sentence in readout.sentences] for _, readout in spoken]
    return tuple(fit_blend(signals, [float(prompt.label == "durable") for prompt, _ in spoken]).tolist())


def summary(unseen: Unseen, blend: Blend) -> str:
    """Through the gate. A prompt counts as promoted when anything in it is."""
    verdicts = [{f.verdict for f in judge(prompt.exchange, blend.candidates(readout))} for prompt, readout in unseen]
    durable = np.array([prompt.label == "durable" for prompt, _ in unseen])
    promoted = np.array(["promote" in found for found in verdicts])
    held = np.array(["hold" in found for found in verdicts]) & ~promoted
    right = (durable & promoted).sum()
    return (
        f"precision {right / max(promoted.sum(), 1):.2f} ({right}/{promoted.sum()}), "
        f"recall {right / durable.sum():.2f} ({right}/{durable.sum()}); "
        f"held {held.sum()} of {len(unseen)}, {(durable & held).sum()} of them durable"
    )


def write_weights(work: Path, blend: Blend) -> None:
    """All runs start from one base, so their moves can be averaged."""
    runs = [unpacked(path) for path in sorted(work.glob("*.npz"))]
    stored = packed({name: np.mean([run[name] for run in runs], axis=0) for name in runs[0]}, RANK)
    np.savez(catalog.WEIGHTS, allow_pickle=False, **stored)
    # An average scores less boldly than its members, and the blend was fitted to the members.
    wanted = np.mean([_spread(weights_file(work, fold), work) for fold in range(FOLDS)])
    stored["head"][:, 0] *= wanted / _spread(catalog.WEIGHTS, work)
    stored |= {"blend": np.array(blend.weights), "thresholds": np.array([blend.sure, blend.possible])}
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
    parser.add_argument("--scored", type=Path, nargs="+", required=True, help="as given to training.fit")
    parser.add_argument("--work", type=Path, required=True, help="the folder that training.fit wrote to")
    parser.add_argument("--sure", type=float, nargs="+", required=True, help="thresholds to report; the first ships")
    parser.add_argument("--possible", type=float, required=True, help="the threshold for holding")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    options = parser.parse_args()

    prompts = read_prompts(options.scored)
    unseen = read_unseen(prompts, options.work)
    weights = blend_weights(unseen)
    print(", ".join(f"{name} {weight:.2f}" for name, weight in zip(SIGNALS, weights, strict=True)))
    blends = [Blend(weights=weights, sure=sure, possible=options.possible) for sure in options.sure]
    for path in options.scored:
        members = set(read_prompts([path]))
        for blend in blends:
            print(f"{path.name} at {blend.sure}: {summary([pair for pair in unseen if pair[0] in members], blend)}")
    for fold, owners in enumerate(folds_of(prompts, FOLDS)):
        print(f"fold {fold}: {summary([pair for pair in unseen if pair[0].owner in owners], blends[0])}")
    if options.write:
        write_weights(options.work, blends[0])


if __name__ == "__main__":
    main()
