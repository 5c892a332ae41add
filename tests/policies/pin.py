"""Writes each policy's output on a fixed corpus into pins/:  python -m tests.policies.pin [NAME...]

Run it for a policy that has a new name, or that is not yet released. A line of a pin is an input and its output, so
the pins stay as they are when the samples change. The encoder needs `carpeos model download`.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import permutations
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from carpeos.app.form import preview
from carpeos.domain import Exchange
from carpeos.domain.policies import gate
from carpeos.domain.policies.authorship import AUTHORSHIP, borrowed_in
from carpeos.domain.policies.pair_rules import PairRules
from carpeos.domain.policies.retelling import RETOLD, SameInstruction, retold, tellings_in
from carpeos.domain.policies.rule_sets import DEFAULT_RULES, RULE_SETS
from carpeos.domain.secrets import MASKER, mask_for_ids, mask_secrets
from carpeos_adapters.models.catalog import ENCODER
from carpeos_adapters.models.encoder.extractor import load_encoder
from tests.formation.test_retelling import NO_HABITS, NOT_RETOLD, SAID_AGAIN, TASKS

PINS = Path(__file__).with_name("pins")
_SAMPLES = json.loads(Path(__file__).with_name("samples.json").read_text(encoding="utf-8"))


class Pinned(NamedTuple):
    run: Callable
    """From a list of inputs to their outputs, as JSON values."""
    corpus: Callable


def lines_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def _dialogues(step):
    return [each["turns"] for each in lines_of(PINS.parents[1] / "formation" / "dialogues.jsonl")[::step]]


def _exchanges(step):
    spoken = [
        [text, turns[n - 1][1] if n and turns[n - 1][0] == "assistant" else None]
        for turns in _dialogues(step)
        for n, (speaker, text, _) in enumerate(turns)
        if speaker == "human"
    ]
    return [*spoken, *_SAMPLES["picks"], *([text, None] for text in _SAMPLES["prompts"])]


def _pairs():
    said = ([text for speaker, text, _ in turns if speaker == "human"] for turns in _dialogues(1))
    return [list(pair) for texts in said for pair in permutations(texts[:2], 2)]


def _findings(extractor, exchanges):
    return [
        [[each.verdict, each.kind, each.scope, each.span.start, each.span.end, each.statement] for each in found]
        for found in preview(extractor, [Exchange(*each) for each in exchanges])
    ]


def _verdicts(judge, pairs):
    return [judge.compare([tuple(pair)])[0] if judge.shortlist(pair, pair[1:]) else None for pair in pairs]


def _retellings():
    return [
        *(prompts for _, prompts in SAID_AGAIN),
        *NOT_RETOLD,
        *([f"{task}. {tail}" for task in TASKS] for tail in NO_HABITS),
    ]


def _retold_pairs():
    statements = ({statement for _, statement in _habits(prompts)} for _, prompts in SAID_AGAIN)
    return [list(pair) for each in statements for pair in permutations(sorted({*each, "Always use pnpm."}), 2)]


def _habits(prompts):
    """Each prompt is a session."""
    turns = [SimpleNamespace(text=text, when=n, session=n, sighting_id=n) for n, text in enumerate(prompts)]
    said = [*map(tellings_in, turns)]
    groups = (retold(each[subject] for each in said if subject in each) for subject in sorted(set().union(*said)))
    return [[each.turn.when, each.finding.statement] for found in groups for group in found for each in group]


def _borrowed(texts):
    return [
        found and [found.reason, *([span.of(text) for span in spans] for spans in (found.foreign, found.doubtful))]
        for text, found in zip(texts, map(borrowed_in, texts), strict=True)
    ]


def through_the_gate(extractor, step):
    name = f"{extractor.policy.name}.gate_{gate.VERSION}"
    return {name: Pinned(partial(_findings, extractor), partial(_exchanges, step))}


def offline_policies():
    policies = {
        PairRules.policy.name: Pinned(partial(_verdicts, PairRules()), _pairs),
        SameInstruction.policy.name: Pinned(partial(_verdicts, SameInstruction()), _retold_pairs),
        RETOLD.name: Pinned(lambda histories: [*map(_habits, histories)], _retellings),
        AUTHORSHIP.name: Pinned(_borrowed, lambda: _SAMPLES["prompts"]),
        "masker_1": Pinned(lambda texts: [*map(mask_for_ids, texts)], lambda: _SAMPLES["secrets"]),
        f"masker_{MASKER}": Pinned(lambda texts: [*map(mask_secrets, texts)], lambda: _SAMPLES["secrets"]),
    }
    for rules in RULE_SETS.values():
        policies |= through_the_gate(rules, 2 if rules is DEFAULT_RULES else 8)
    return policies


def encoder_policies(empty_folder):
    """With the rescorer, and from a folder that holds the encoder alone."""
    (empty_folder / ENCODER.name).symlink_to(ENCODER.folder)
    encoders = filter(None, (load_encoder(), load_encoder(empty_folder)))
    return {name: pinned for encoder in encoders for name, pinned in through_the_gate(encoder, 8).items()}


def write(names, scratch):
    policies = offline_policies() | encoder_policies(scratch)
    if unknown := set(names) - policies.keys():
        sys.exit(f"There is no policy {', '.join(sorted(unknown))}. The names are {', '.join(policies)}.")
    for name in names or policies:
        inputs = policies[name].corpus()
        lines = (json.dumps(each, ensure_ascii=False) for each in zip(inputs, policies[name].run(inputs), strict=True))
        (PINS / f"{name}.jsonl").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        print(f"Pinned {name} on {len(inputs)} inputs.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write(sys.argv[1:], Path(folder))
