"""Trains the encoder and the phrase weights, on everything or with one fold of repositories held out."""

import argparse
from pathlib import Path

import numpy as np
import torch

from carpeos_adapters.models.encoder.weights import packed
from training.corpus import bags_of, folds_of, read_prompts, written_examples
from training.finetune import finetune
from training.linear import fit_phrases

FOLDS = 3
EPOCHS = 2
RANK = 96


def weights_file(work: Path, fold: int | None, seed: int = 0) -> Path:
    name = "all" if fold is None else f"without-{fold}"
    return work / (f"{name}-seed-{seed}.npz" if seed else f"{name}.npz")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scored", type=Path, nargs="+", required=True, help="the prompts that are dealt into folds")
    parser.add_argument("--extra", type=Path, nargs="*", default=[], help="prompts that are only trained on")
    parser.add_argument("--hold-out", type=int, choices=range(FOLDS))
    parser.add_argument("--work", type=Path, required=True, help="the folder for the result")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives one more run to average")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)

    scored = read_prompts(options.scored)
    unseen = set() if options.hold_out is None else folds_of(scored, FOLDS)[options.hold_out]
    prompts = scored + read_prompts(options.extra) + written_examples()
    bags = bags_of(prompt for prompt in prompts if prompt.owner not in unseen)
    trained = {"phrases": fit_phrases(bags).half()} | finetune(bags, EPOCHS, options.seed)
    options.work.mkdir(parents=True, exist_ok=True)
    stored = packed({name: tensor.numpy() for name, tensor in trained.items()}, RANK)
    np.savez_compressed(weights_file(options.work, options.hold_out, options.seed), allow_pickle=False, **stored)


if __name__ == "__main__":
    main()
