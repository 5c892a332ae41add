"""Fits the phrase weights, and trains the shipped encoder further."""

import argparse
from pathlib import Path

import numpy as np
import torch

from carpeos_adapters.models.catalog import WEIGHTS
from carpeos_adapters.models.encoder.weights import unpacked
from training.corpus import read_prompts, real_examples, written_examples
from training.finetune import finetune
from training.phrases import PhraseBags, fit_phrases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prompts", type=Path, required=True, help="the labelled prompts")
    parser.add_argument("--out", type=Path, required=True, help="the .npz file for the result")
    parser.add_argument("--start", type=Path, default=WEIGHTS, help="the weights to go on from")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)

    examples = real_examples(read_prompts(options.prompts)) + written_examples()
    phrases = fit_phrases(examples)
    guesses = dict(zip(examples, PhraseBags(examples).logits(phrases).sigmoid().tolist(), strict=True))
    start = {name: torch.tensor(value) for name, value in unpacked(options.start).items()}
    trained = {"phrases": phrases} | finetune(guesses, start, options.epochs, options.seed)
    np.savez(options.out, allow_pickle=False, **{name: tensor.numpy() for name, tensor in trained.items()})


if __name__ == "__main__":
    main()
