import json
import os
import subprocess
import sys
from pathlib import Path

from carpeos.domain.candidate import Exchange
from training.corpus import Bag, Prompt, bags_of, read_prompts

DEAL = """
from carpeos.domain.candidate import Exchange
from training.corpus import Prompt, folds_of
labels = [["none"] + ["durable"] * (30 // number) for number in range(1, 60)]
prompts = [Prompt(Exchange("x"), label, None, f"owner{n}") for n, own in enumerate(labels) for label in own]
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
    rows = [{"text": "a", "label": "none", "repo": "acme/shop"}, {"text": "b", "label": "durable"}]
    (tmp_path / "prompts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert [prompt.owner for prompt in read_prompts([tmp_path / "prompts.jsonl"])] == ["acme", None]


def test_only_the_quoted_sentence_of_a_durable_prompt_is_trained_on():
    prompt = Prompt(Exchange("Fix the build. Never use tabs."), "durable", "Never use tabs")
    assert bags_of([prompt]) == [Bag(("never use tabs.",), 1.0)]


def test_each_sentence_of_a_prompt_without_anything_lasting_is_a_negative():
    prompt = Prompt(Exchange("Fix the build. Then push."), "none")
    assert bags_of([prompt]) == [Bag(("fix the build.",), 0.0), Bag(("then push.",), 0.0)]
