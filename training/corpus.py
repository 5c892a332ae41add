"""Labelled prompts, and the model-written examples."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

import attrs

from carpeos.domain.candidate import Exchange
from carpeos.domain.policies.text.sentences import sentences
from carpeos_adapters.models.encoder.text import shown

EXAMPLES = Path(__file__).with_name("examples")
_WRITTEN_TARGETS = {"lasting": 0.95, "unclear": 0.1, "passing": 0.0}


@attrs.frozen
class Prompt:
    exchange: Exchange
    targets: Mapping[str, float | None]
    """How likely each sentence is to last and be clear alone. None leaves it out, and one that is not listed has 0."""

    def target_of(self, sentence: str) -> float | None:
        return self.targets.get(sentence, 0.0)


@attrs.frozen
class Example:
    """A sentence as the models see it."""

    text: str
    target: float
    is_written: bool


def read_prompts(path: Path) -> list[Prompt]:
    """JSON lines with `text` and `sentences`, and optionally `prev_assistant`."""
    with path.open(encoding="utf-8") as lines:
        rows = map(json.loads, lines)
        return [Prompt(Exchange(row["text"], row.get("prev_assistant") or None), row["sentences"]) for row in rows]


def real_examples(prompts: Iterable[Prompt], *, cased: bool = False) -> list[Example]:
    """Each sentence once, with the highest of its targets."""
    targets: dict[str, float] = {}
    for prompt in prompts:
        for span in sentences(prompt.exchange.text):
            sentence = span.of(prompt.exchange.text)
            if (target := prompt.target_of(sentence)) is not None and (text := shown(sentence, cased=cased)):
                targets[text] = max(target, targets.get(text, 0.0))
    return [Example(text, target, is_written=False) for text, target in targets.items()]


def written_examples(*, cased: bool = False) -> list[Example]:
    """Each file is named after the label of its lines."""
    return [
        Example(shown(line, cased=cased), target, is_written=True)
        for label, target in _WRITTEN_TARGETS.items()
        for line in (EXAMPLES / f"{label}.txt").read_text(encoding="utf-8").splitlines()
    ]
