import json

from carpeos.domain.candidate import Exchange
from training.corpus import Prompt, read_prompts, real_examples, written_examples


def targets(*prompts):
    return {example.text: example.target for example in real_examples(prompts)}


def test_a_line_separator_inside_a_prompt_does_not_end_its_row(tmp_path):
    row = {"text": "one\u2028two", "prev_assistant": "", "sentences": {"two": 0.8}}
    (tmp_path / "prompts.jsonl").write_text(json.dumps(row, ensure_ascii=False) + "\n", encoding="utf-8")
    assert read_prompts(tmp_path / "prompts.jsonl") == [Prompt(Exchange("one\u2028two"), {"two": 0.8})]


def test_a_sentence_that_is_not_listed_is_a_negative():
    prompt = Prompt(Exchange("Fix the build. Never use tabs."), {"Never use tabs.": 0.8})
    assert targets(prompt) == {"fix the build.": 0.0, "never use tabs.": 0.8}


def test_a_sentence_without_a_target_is_not_trained_on():
    assert targets(Prompt(Exchange("Never use tabs."), {"Never use tabs.": None})) == {}


def test_a_listed_target_counts_wherever_the_sentence_comes_again():
    listed = Prompt(Exchange("Never use tabs."), {"Never use tabs.": 0.8})
    unlisted = Prompt(Exchange("never use tabs."), {})
    assert targets(listed, unlisted) == targets(unlisted, listed) == {"never use tabs.": 0.8}


def test_no_written_example_is_both_lasting_and_passing():
    examples = written_examples()
    lasting, passing = ({each.text for each in examples if (each.target > 0.5) == side} for side in (True, False))
    assert lasting
    assert passing
    assert not lasting & passing
