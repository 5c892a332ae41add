"""Labelled prompts, the model-written examples, and folds that keep each repository owner on one side."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import attrs

from carpeos.domain.candidate import Exchange
from carpeos.domain.policies.text.sentences import sentences
from carpeos_adapters.models.encoder.text import shown

EXAMPLES = Path(__file__).with_name("examples")
TARGETS = {"lasting": 1.0, "borderline": 0.5, "unclear": 0.15, "passing": 0.0}
"""A `pasted` rule is worded like any other, so it has no target: only its place in the turn gives it away."""


@attrs.frozen
class Prompt:
    exchange: Exchange
    labels: Mapping[str, str | None]
    """By sentence. One that is not listed counts as passing, and one whose label is None is left out."""
    owner: str | None = None
    """None for model-written text, which is never held out."""

    def label_of(self, sentence: str) -> str | None:
        return self.labels.get(sentence, "passing")


@attrs.frozen
class Example:
    text: str
    target: float
    is_written: bool
    is_listed: bool
    """Whether it was picked for labelling, which makes a passing sentence a likely hard case."""


def read_prompts(paths: Iterable[Path]) -> list[Prompt]:
    """JSON lines with `text` and `sentences`, and optionally `prev_assistant` and `repo`."""
    rows = [json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]
    return [
        Prompt(
            Exchange(row["text"], row.get("prev_assistant") or None),
            row["sentences"],
            row.get("repo", "").partition("/")[0] or None,
        )
        for row in rows
    ]


def written_examples() -> list[Prompt]:
    """Each file is named after the label of its lines."""
    return [
        Prompt(Exchange(line), dict.fromkeys((span.of(line) for span in sentences(line)), path.stem))
        for path in sorted(EXAMPLES.glob("*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
    ]


def folds_of(prompts: Sequence[Prompt], count: int) -> list[set[str]]:
    """The owners in each fold, dealt so that the folds have about as many lasting sentences."""
    lasting = Counter(prompt.owner for prompt in prompts for label in prompt.labels.values() if label == "lasting")
    owners = sorted({prompt.owner for prompt in prompts if prompt.owner}, key=lambda owner: (-lasting[owner], owner))
    folds: list[set[str]] = [set() for _ in range(count)]
    for owner in owners:
        min(folds, key=lambda fold: sum(10 * lasting[member] + 1 for member in fold)).add(owner)
    return folds


def examples_of(prompts: Iterable[Prompt]) -> list[Example]:
    """Each sentence once, as the models see it. Where one comes twice, the listed label counts."""
    found: dict[str, Example] = {}
    for prompt in prompts:
        for span in sentences(prompt.exchange.text):
            sentence = span.of(prompt.exchange.text)
            text, label, is_listed = shown(sentence), prompt.label_of(sentence), sentence in prompt.labels
            if text and label in TARGETS and (is_listed or text not in found):
                found[text] = Example(text, TARGETS[label], prompt.owner is None, is_listed)
    return list(found.values())
