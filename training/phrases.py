"""Fits the weights of hashed phrases, by logistic regression."""

from collections.abc import Sequence

import torch
from torch import Tensor

from carpeos_adapters.models.encoder.text import BUCKETS, phrases
from training.corpus import Example

PENALTY = 0.15
WRITTEN = 0.3
"""The weight of a model-written example, beside a real one."""
_STEPS = 80


class PhraseBags:
    def __init__(self, examples: Sequence[Example]) -> None:
        bags = [phrases(each.text) for each in examples]
        self._buckets = torch.tensor([bucket for bag in bags for bucket in bag])
        self._rows = torch.repeat_interleave(torch.tensor([len(bag) for bag in bags]))
        self._scales = torch.tensor([len(bag) ** -0.5 for bag in bags])

    def logits(self, weights: Tensor) -> Tensor:
        return torch.zeros_like(self._scales).index_add(0, self._rows, weights[self._buckets]) * self._scales


def fit_phrases(examples: Sequence[Example]) -> Tensor:
    bags, targets = PhraseBags(examples), torch.tensor([each.target for each in examples])
    shares = torch.tensor([WRITTEN if each.is_written else 1.0 for each in examples])
    weights = torch.zeros(BUCKETS, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=_STEPS, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        misfit = torch.nn.functional.binary_cross_entropy_with_logits(
            bags.logits(weights), targets, weight=shares, reduction="sum"
        )
        torch.autograd.backward(total := misfit + PENALTY * weights.square().sum() / 2)
        return total

    optimiser.step(loss)
    return weights.detach()
