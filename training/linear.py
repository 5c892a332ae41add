"""The two linear models: weights for hashed phrases, and the blend of all the signals."""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from carpeos_adapters.models.encoder.text import BUCKETS, phrases
from training.corpus import Bag

PHRASE_PENALTY = 0.05
BLEND_PENALTY = 2.0
"""The rules were written with the scored prompts in view, so a free fit would trust them too much."""


def soft_maximum(logits: Tensor, sizes: Sequence[int]) -> Tensor:
    """One logit for each run of `sizes` sentences: the bag lasts if any of its sentences does."""
    bags = torch.repeat_interleave(torch.tensor(sizes))
    return torch.zeros(len(sizes)).index_add(0, bags, logits.clamp(-30, 30).exp()).log()


def fit_phrases(bags: Sequence[Bag]) -> Tensor:
    found = [phrases(text) for bag in bags for text in bag.texts]
    buckets = torch.tensor([bucket for sentence in found for bucket in sentence])
    rows = torch.repeat_interleave(torch.tensor([len(sentence) for sentence in found]))
    norms = torch.tensor([math.sqrt(len(sentence)) for sentence in found])
    used, columns = torch.unique(buckets, return_inverse=True)

    def logits(weights: Tensor) -> Tensor:
        return torch.zeros(len(found)).index_add(0, rows, weights[columns]) / norms

    sizes, targets = [len(bag.texts) for bag in bags], [bag.target for bag in bags]
    return torch.zeros(BUCKETS).index_put((used,), _fit(len(used), logits, sizes, targets, PHRASE_PENALTY))


def fit_blend(prompts: Sequence[Sequence[Sequence[float]]], targets: Sequence[float]) -> Tensor:
    """Each prompt is the signals of its sentences."""
    signals = torch.tensor([sentence for prompt in prompts for sentence in prompt])
    return _fit(signals.shape[1], signals.matmul, [len(prompt) for prompt in prompts], targets, BLEND_PENALTY)


def _fit(
    width: int, logits: Callable[[Tensor], Tensor], sizes: Sequence[int], targets: Sequence[float], penalty: float
) -> Tensor:
    weights, wanted = torch.zeros(width, requires_grad=True), torch.tensor(targets)
    optimiser = torch.optim.LBFGS([weights], max_iter=100, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        pooled = soft_maximum(logits(weights), sizes)
        total = torch.nn.functional.binary_cross_entropy_with_logits(pooled, wanted, reduction="sum")
        total = total + penalty * weights.square().sum()
        torch.autograd.backward(total)
        return total

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    return weights.detach()
