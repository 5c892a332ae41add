"""Trains the shipped rescorer further, on the English sentences that the shipped encoder finds likely."""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from carpeos_adapters.models.catalog import ENCODER, RESCORER, RESCORER_WEIGHTS
from carpeos_adapters.models.encoder.blend import Blend
from carpeos_adapters.models.encoder.signals import SignalReader
from carpeos_adapters.models.encoder.text import RESCORED_TOKENS, shown
from carpeos_adapters.models.encoder.weights import unpacked
from carpeos_adapters.search.language import language_of
from training.corpus import Example, Prompt, read_prompts, real_examples, written_examples
from training.finetune import Schedule, SentenceScorer, train

LAYERS, RANK = 10, 16


class Adapted(torch.nn.Module):
    """A frozen matrix, and a move of low rank beside it."""

    def __init__(self, frozen: torch.nn.Linear, move: Tensor) -> None:
        super().__init__()
        self.frozen = frozen
        left, strengths, right = torch.linalg.svd(move, full_matrices=False)
        self.down = torch.nn.Parameter(right[:RANK].clone(memory_format=torch.contiguous_format))
        self.up = torch.nn.Parameter((left[:, :RANK] * strengths[:RANK]).contiguous())

    def forward(self, states: Tensor) -> Tensor:
        moved: Tensor = self.frozen(states) + states @ self.down.T @ self.up.T
        return moved


def adapted_model(weights: Path) -> SentenceScorer:
    model = SentenceScorer(RESCORER, RESCORED_TOKENS)
    model.bert.requires_grad_(False)
    del model.bert.encoder.layer[LAYERS:]
    moves = {name.removesuffix(".weight"): torch.tensor(move) for name, move in unpacked(weights).items()}
    model.head.data += moves.pop("head")
    for name, move in moves.items():
        model.bert.set_submodule(name, Adapted(model.bert.get_submodule(name), move))
    return model


def hard_examples(prompts: Sequence[Prompt]) -> list[Example]:
    """Those that last, and those that the encoder comes near to taking for it."""
    blend, readouts = Blend.shipped(), SignalReader(ENCODER).read([prompt.exchange for prompt in prompts])
    sentences = (sentence for readout in readouts for sentence in readout.sentences)
    likely = {shown(each.text, cased=True) for each in sentences if blend.probability(each) >= blend.likely / 2}
    return [each for each in real_examples(prompts, cased=True) if each.target or each.text in likely]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prompts", type=Path, required=True, help="the labelled prompts")
    parser.add_argument("--out", type=Path, required=True, help="the .npz file for the result")
    parser.add_argument("--start", type=Path, default=RESCORER_WEIGHTS, help="the weights to go on from")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--rate", type=float, default=3e-4, help="the highest learning rate")
    parser.add_argument("--written", type=float, default=0.12, help="the share of the written examples in an epoch")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.manual_seed(options.seed)

    examples = hard_examples(read_prompts(options.prompts)) + written_examples(cased=True)
    english = [each for each in examples if language_of(each.text) == "english"]
    chance, model = random.Random(options.seed), adapted_model(options.start)

    def sample() -> list[Example]:
        return [each for each in english if not each.is_written or chance.random() < options.written]

    train(model, {}, sample, Schedule(options.epochs, options.rate, options.written, options.seed))
    adapters = ((name, part) for name, part in model.bert.named_modules() if isinstance(part, Adapted))
    moves = {f"{name}.weight": (part.up @ part.down).detach().numpy() for name, part in adapters}
    np.savez(options.out, allow_pickle=False, head=model.head.detach().numpy(), **moves)


if __name__ == "__main__":
    main()
