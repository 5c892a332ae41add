"""Trains the shipped encoder further, on everything or with one fold of repositories held out."""

import argparse
from pathlib import Path

import numpy as np
import torch

from carpeos_adapters.models.catalog import WEIGHTS
from carpeos_adapters.models.encoder.weights import unpacked
from training.corpus import examples_of, folds_of, read_prompts, written_examples
from training.finetune import finetune

FOLDS = 3
EPOCHS = 2


def weights_file(work: Path, fold: int | None, seed: int = 0) -> Path:
    name = "all" if fold is None else f"without-{fold}"
    return work / (f"{name}-seed-{seed}.npz" if seed else f"{name}.npz")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prompts", type=Path, nargs="+", required=True, help="the labelled prompts")
    parser.add_argument("--start", type=Path, default=WEIGHTS, help="the weights to go on from")
    parser.add_argument("--hold-out", type=int, choices=range(FOLDS))
    parser.add_argument("--work", type=Path, required=True, help="the folder for the result")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives one more run to average")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)

    prompts = read_prompts(options.prompts)
    unseen = set() if options.hold_out is None else folds_of(prompts, FOLDS)[options.hold_out]
    examples = examples_of(prompt for prompt in prompts + written_examples() if prompt.owner not in unseen)
    start = {name: torch.tensor(value) for name, value in unpacked(options.start).items()}
    trained = {"phrases": start["phrases"]} | finetune(examples, start, EPOCHS, options.seed)
    options.work.mkdir(parents=True, exist_ok=True)
    stored = {name: tensor.numpy() for name, tensor in trained.items()}
    np.savez(weights_file(options.work, options.hold_out, options.seed), allow_pickle=False, **stored)


if __name__ == "__main__":
    main()
