import json
import os
import subprocess
import sys
from pathlib import Path

from carpeos.domain.candidate import Exchange
from training.corpus import TARGETS, Prompt, examples_of, read_prompts, written_examples

DEAL = """
from carpeos.domain.candidate import Exchange
from training.corpus import Prompt, folds_of
labels = [["passing"] + ["lasting"] * (30 // number) for number in range(1, 60)]
prompts = [Prompt(Exchange("x"), {"x": label}, f"owner{n}") for n, own in enumerate(labels) for label in own]
print([sorted(fold) for fold in folds_of(prompts, 3)])
"""


def test_every_process_deals_the_same_folds():
    root = Path(__file__).parents[2]
    deals = {
        subprocess.check_output([sys.executable, "-c", DEAL], cwd=root, env=os.environ | {"PYTHONHASHSEED": str(seed)})
        for seed in range(4)
    }
    assert len(deals) == 1


def test_a_prompt_belongs_to_its_repositorys_owner(tmp_path):
    rows = [{"text": "a", "sentences": {}, "repo": "acme/shop"}, {"text": "b", "sentences": {"b": "lasting"}}]
    (tmp_path / "prompts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert [prompt.owner for prompt in read_prompts([tmp_path / "prompts.jsonl"])] == ["acme", None]


def targets(*prompts):
    return {example.text: example.target for example in examples_of(prompts)}


def test_a_sentence_that_is_not_listed_is_a_negative():
    prompt = Prompt(Exchange("Fix the build. Never use tabs."), {"Never use tabs.": "lasting"})
    assert targets(prompt) == {"fix the build.": 0.0, "never use tabs.": 1.0}


def test_neither_a_pasted_rule_nor_a_sentence_without_a_label_is_trained_on():
    prompt = Prompt(Exchange("Never use tabs. Keep it short."), {"Never use tabs.": "pasted", "Keep it short.": None})
    assert targets(prompt) == {}


def test_a_listed_label_counts_wherever_the_sentence_comes_again():
    listed = Prompt(Exchange("Never use tabs."), {"Never use tabs.": "lasting"})
    unlisted = Prompt(Exchange("never use tabs."), {})
    assert targets(listed, unlisted) == targets(unlisted, listed) == {"never use tabs.": 1.0}


def test_every_written_example_has_a_label_that_is_trained_on():
    labels = {label for prompt in written_examples() for label in prompt.labels.values()}
    assert "lasting" in labels <= TARGETS.keys()
