"""Fine-tunes the base encoder to score one sentence at a time, with a multiple-instance loss."""

import random
from collections.abc import Sequence

import torch
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoModel

from carpeos_adapters.models.catalog import ENCODER
from carpeos_adapters.models.encoder.text import MAX_TOKENS
from training.corpus import Bag
from training.linear import soft_maximum

FROZEN_LAYERS = 2
RATE, HEAD_RATE = 8e-5, 2e-3
BATCH = 24
NEGATIVES_PER_EPOCH = 0.35
TOKEN_DROPOUT = 0.05
_UNSEEN_SCORE = 0.4


class SentenceScorer(torch.nn.Module):
    """Each token gets a score and a weight, so one clause can carry a long sentence."""

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = Tokenizer.from_file(
            hf_hub_download(ENCODER.repository, "tokenizer.json", revision=ENCODER.revision)
        )
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.tokenizer.enable_padding(pad_id=self.tokenizer.token_to_id("<pad>"), pad_token="<pad>")
        self.mask = self.tokenizer.get_vocab()["<mask>"]
        self.bert = AutoModel.from_pretrained(
            ENCODER.repository,
            revision=ENCODER.revision,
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
        ids[ordinary & (torch.rand(ids.shape) < TOKEN_DROPOUT)] = self.mask
        scores, weights = (self.bert(input_ids=ids, attention_mask=present).last_hidden_state @ self.head).unbind(-1)
        pooled: Tensor = (scores * weights.masked_fill(~present, -torch.inf).softmax(-1)).sum(-1)
        return pooled

    def trained(self) -> dict[str, torch.nn.Parameter]:
        return {name: value for name, value in self.bert.named_parameters() if value.requires_grad}


def finetune(bags: Sequence[Bag], epochs: int, seed: int) -> dict[str, Tensor]:
    """The head, and how far each tensor of the encoder moved."""
    torch.manual_seed(seed)
    chance, model = random.Random(seed), SentenceScorer()
    start = {name: value.detach().clone() for name, value in model.trained().items()}
    optimiser = torch.optim.Adam([{"params": [*model.trained().values()]}, {"params": [model.head]}], fused=True)
    last_score = dict.fromkeys(bags, _UNSEEN_SCORE)
    length = {bag: max(len(model.tokenizer.encode(text)) for text in bag.texts) for bag in bags}
    for epoch in range(epochs):
        batches = _batches(_sample(last_score, chance), length, chance)
        for number, batch in enumerate(batches):
            progress = (epoch + number / len(batches)) / epochs
            for group, rate in zip(optimiser.param_groups, (RATE, HEAD_RATE), strict=True):
                group["lr"] = rate * min(0.02 + progress / 0.06, 1 - progress)
            last_score.update(zip(batch, _step(model, optimiser, batch), strict=True))
        print(f"epoch {epoch + 1} of {epochs}: {len(batches)} batches", flush=True)
    return {name: value.detach() - start[name] for name, value in model.trained().items()} | {"head": model.head.data}


def _step(model: SentenceScorer, optimiser: torch.optim.Optimizer, batch: Sequence[Bag]) -> list[float]:
    logits = soft_maximum(model([text for bag in batch for text in bag.texts]), [len(bag.texts) for bag in batch])
    loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, torch.tensor([bag.target for bag in batch]))
    torch.autograd.backward(loss)
    torch.nn.utils.clip_grad_norm_(model.trained().values(), 1.0)
    optimiser.step()
    optimiser.zero_grad()
    return logits.sigmoid().tolist()


def _sample(last_score: dict[Bag, float], chance: random.Random) -> list[Bag]:
    """Most negatives are easy, so an epoch takes a share of them, favouring the unseen and the misjudged."""
    negatives = [bag for bag in last_score if bag.target == 0]
    negatives.sort(key=lambda bag: -(chance.random() ** (1 / (last_score[bag] + 0.03))))
    return [bag for bag in last_score if bag.target > 0] + negatives[: int(len(negatives) * NEGATIVES_PER_EPOCH)]


def _batches(bags: list[Bag], length: dict[Bag, int], chance: random.Random) -> list[list[Bag]]:
    """Sentences of about one length go together, which wastes little on padding."""
    ordered = sorted(bags, key=lambda bag: length[bag] * chance.uniform(0.88, 1.12))
    batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    chance.shuffle(batches)
    return batches
