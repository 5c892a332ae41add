"""Trains the shipped encoder further. The phrase weights stay as they are."""

import argparse
from pathlib import Path

import numpy as np
import torch

from carpeos_adapters.models.catalog import WEIGHTS
from carpeos_adapters.models.encoder.text import phrase_logit
from carpeos_adapters.models.encoder.weights import unpacked
from training.corpus import read_prompts, real_examples, written_examples
from training.finetune import Schedule, finetune


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prompts", type=Path, required=True, help="the labelled prompts")
    parser.add_argument("--out", type=Path, required=True, help="the .npz file for the result")
    parser.add_argument("--start", type=Path, default=WEIGHTS, help="the weights to go on from")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--rate", type=float, default=6e-5, help="the highest learning rate")
    parser.add_argument("--written", type=float, default=0.6, help="the share of the written examples in an epoch")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)

    examples = real_examples(read_prompts(options.prompts)) + written_examples()
    start = unpacked(options.start)
    guesses = {each: 1 / (1 + np.exp(-phrase_logit(each.text, start["phrases"]))) for each in examples}
    schedule = Schedule(options.epochs, options.rate, options.written, options.seed)
    trained = finetune(guesses, {name: torch.tensor(value) for name, value in start.items()}, schedule)
    moves = {name: tensor.numpy() for name, tensor in trained.items()}
    np.savez(options.out, allow_pickle=False, phrases=start["phrases"], **moves)


if __name__ == "__main__":
    main()
