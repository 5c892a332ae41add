"""Labelled prompts, the model-written examples, and folds that keep each repository owner on one side."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import attrs

from carpeos.domain.candidate import Exchange, Span
from carpeos.domain.policies.text.sentences import sentences
from carpeos_adapters.models.encoder.text import plain

EXAMPLES = Path(__file__).with_name("examples")
TARGETS = {"durable": 1.0, "borderline": 0.5, "none": 0.0}
_MOST_SENTENCES = 14


@attrs.frozen
class Prompt:
    exchange: Exchange
    label: str
    quote: str | None = None
    owner: str | None = None
    """None for model-written text, which is never held out."""


@attrs.frozen
class Bag:
    """Plain sentences of which at least one lasts, with the probability `target`."""

    texts: tuple[str, ...]
    target: float


def read_prompts(paths: Iterable[Path]) -> list[Prompt]:
    """JSON lines with `text` and `label`, and optionally `quote`, `prev_assistant` and `repo`."""
    rows = [json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]
    return [
        Prompt(
            Exchange(row["text"], row.get("prev_assistant") or None),
            row["label"],
            row.get("quote"),
            row.get("repo", "").partition("/")[0] or None,
        )
        for row in rows
    ]


def written_examples() -> list[Prompt]:
    return [
        Prompt(Exchange(line), label)
        for name, label in (("lasting.txt", "durable"), ("passing.txt", "none"))
        for line in (EXAMPLES / name).read_text(encoding="utf-8").splitlines()
    ]


def folds_of(prompts: Sequence[Prompt], count: int) -> list[set[str]]:
    """The owners in each fold, dealt so that the folds have about as many durable prompts."""
    durable = Counter(prompt.owner for prompt in prompts if prompt.label == "durable")
    owners = sorted({prompt.owner for prompt in prompts if prompt.owner}, key=lambda owner: (-durable[owner], owner))
    folds: list[set[str]] = [set() for _ in range(count)]
    for owner in owners:
        min(folds, key=lambda fold: sum(10 * durable[member] + 1 for member in fold)).add(owner)
    return folds


def bags_of(prompts: Iterable[Prompt]) -> list[Bag]:
    return list(dict.fromkeys(bag for prompt in prompts for bag in _bags(prompt)))


def _bags(prompt: Prompt) -> list[Bag]:
    """A label is on the whole prompt, so only `none` says something about each of its sentences."""
    text, target = prompt.exchange.text, TARGETS[prompt.label]
    start = text.find(prompt.quote) if prompt.quote else -1
    labelled = Span(start, start + len(prompt.quote or "")) if start >= 0 else Span(0, len(text))
    texts = tuple(plain(span.of(text)) for span in sentences(text) if span.overlaps(labelled))[:_MOST_SENTENCES]
    if target == 0:
        return [Bag((sentence,), target) for sentence in texts]
    if not texts or (target < 1 and len(texts) > 2):
        return []
    quote = plain(labelled.of(text))
    is_clause = len(texts) == 1 and 25 < len(quote) < len(texts[0]) - 10
    return [Bag(texts, target), Bag((quote,), target)] if is_clause else [Bag(texts, target)]
