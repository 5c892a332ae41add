"""Fine-tunes a model to score one sentence at a time."""

import random
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import torch
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoModel

from carpeos_adapters.models.catalog import ENCODER
from carpeos_adapters.models.encoder.text import MAX_TOKENS
from carpeos_adapters.models.onnx.spec import ModelSpec
from training.corpus import Example

FROZEN_LAYERS = 2
HEAD_RATE = 1e-3
BATCH = 24
NEGATIVES_PER_POSITIVE = 1.6
TOKEN_DROPOUT = 0.05


class Schedule(NamedTuple):
    epochs: int
    rate: float
    written: float
    """The share of the model-written examples in an epoch. All of them would outweigh the real ones."""
    seed: int


class SentenceScorer(torch.nn.Module):
    """Each token gets a score and a weight, so one clause can carry a long sentence."""

    def __init__(self, spec: ModelSpec, max_tokens: int, token_dropout: float = 0.0) -> None:
        super().__init__()
        self.token_dropout = token_dropout
        self.tokenizer = Tokenizer.from_file(hf_hub_download(spec.repository, "tokenizer.json", revision=spec.revision))
        self.tokenizer.enable_truncation(max_tokens)
        self.tokenizer.enable_padding(pad_id=self.tokenizer.token_to_id("<pad>"), pad_token="<pad>")
        self.mask = self.tokenizer.get_vocab()["<mask>"]
        self.bert = AutoModel.from_pretrained(
            spec.repository,
            revision=spec.revision,
            add_pooling_layer=False,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        )
        for part in (self.bert.embeddings, *self.bert.encoder.layer[:FROZEN_LAYERS]):
            part.requires_grad_(False)
        self.head = torch.nn.Parameter(torch.zeros(self.bert.config.hidden_size, 2))

    def forward(self, texts: list[str]) -> Tensor:
        encodings = self.tokenizer.encode_batch(texts)
        ids = torch.tensor([encoding.ids for encoding in encodings])
        present = torch.tensor([encoding.attention_mask for encoding in encodings]).bool()
        ordinary = ~torch.tensor([encoding.special_tokens_mask for encoding in encodings]).bool()
        ids[ordinary & (torch.rand(ids.shape) < self.token_dropout)] = self.mask
        scores, weights = (self.bert(input_ids=ids, attention_mask=present).last_hidden_state @ self.head).unbind(-1)
        pooled: Tensor = (scores * weights.masked_fill(~present, -torch.inf).softmax(-1)).sum(-1)
        return pooled

    def trained(self) -> dict[str, torch.nn.Parameter]:
        return {name: value for name, value in self.bert.named_parameters() if value.requires_grad}


def finetune(guesses: Mapping[Example, float], start: Mapping[str, Tensor], schedule: Schedule) -> dict[str, Tensor]:
    """Goes on from `start`. Like it, the result is the head, and how far each tensor has moved from the base model.

    `guesses` gives each example a rough score, by which the first hard negatives are picked.
    """
    torch.manual_seed(schedule.seed)
    chance, model = random.Random(schedule.seed), SentenceScorer(ENCODER, MAX_TOKENS, TOKEN_DROPOUT)
    base = {name: value.detach().clone() for name, value in model.trained().items()}
    for name, value in (model.trained() | {"head": model.head}).items():
        value.data += start[name]
    last_score = dict(guesses)
    train(model, last_score, lambda: _sample(last_score, schedule.written, chance), schedule)
    return {name: value.detach() - base[name] for name, value in model.trained().items()} | {"head": model.head.data}


def train(
    model: SentenceScorer, last_score: dict[Example, float], sample: Callable[[], list[Example]], schedule: Schedule
) -> None:
    """`sample` gives each epoch's examples. `last_score` is kept up with what the model makes of them."""
    chance = random.Random(schedule.seed)
    optimiser = torch.optim.Adam([{"params": [*model.trained().values()]}, {"params": [model.head]}], fused=True)
    for epoch in range(schedule.epochs):
        batches = _batches({each: len(model.tokenizer.encode(each.text)) for each in sample()}, chance)
        for number, batch in enumerate(batches):
            progress = (epoch + number / len(batches)) / schedule.epochs
            for group, rate in zip(optimiser.param_groups, (schedule.rate, HEAD_RATE), strict=True):
                group["lr"] = rate * min(0.02 + progress / 0.06, 1 - progress)
            last_score.update(zip(batch, _step(model, optimiser, batch), strict=True))
        print(f"epoch {epoch + 1} of {schedule.epochs}: {len(batches)} batches", flush=True)


def _step(model: SentenceScorer, optimiser: torch.optim.Optimizer, batch: Sequence[Example]) -> list[float]:
    logits = model([each.text for each in batch])
    loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, torch.tensor([each.target for each in batch]))
    torch.autograd.backward(loss)
    torch.nn.utils.clip_grad_norm_(model.trained().values(), 1.0)
    optimiser.step()
    optimiser.zero_grad()
    return logits.sigmoid().tolist()


def _sample(last_score: dict[Example, float], share: float, chance: random.Random) -> list[Example]:
    """Most negatives are easy, so an epoch takes a few, favouring the misjudged."""
    written = [each for each in last_score if each.is_written and chance.random() < share]
    positives = [each for each in last_score if each.target and not each.is_written]
    negatives = [each for each in last_score if not each.target and not each.is_written]
    negatives.sort(key=lambda each: -(chance.random() ** (1 / (last_score[each] + 0.005))))
    return written + positives + negatives[: round(NEGATIVES_PER_POSITIVE * len(positives))]


def _batches(length: dict[Example, int], chance: random.Random) -> list[list[Example]]:
    """Sentences of about one length go together, which wastes little on padding."""
    ordered = sorted(length, key=lambda each: length[each] * chance.uniform(0.88, 1.12))
    batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    chance.shuffle(batches)
    return batches
