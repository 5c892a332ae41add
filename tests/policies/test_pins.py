"""A policy decides what a store means, so a released one never changes."""

import pytest

from tests.policies.pin import PINS, encoder_policies, lines_of, offline_policies

OFFLINE = offline_policies()


def expect_as_pinned(name, policy, *, leeway=0):
    path = PINS / f"{name}.jsonl"
    assert path.exists(), f"{name} has no pin. Write it with `python -m tests.policies.pin {name}`."
    inputs, pinned = zip(*lines_of(path), strict=True)
    changed = [each for each in zip(inputs, pinned, policy.run(inputs), strict=True) if each[1] != each[2]]
    examples = "".join(f"\n{given!r}\n  was {was!r}\n  is  {now!r}" for given, was, now in changed[:5])
    assert len(changed) <= leeway, (
        f"{name} now answers {len(changed)} of {len(inputs)} inputs differently. A changed policy takes a new name and "
        "rank, and a changed gate or masker a new version (POLICY-4). Masker 1 never changes, since ids come from it. "
        f"If this one is not yet released, run `python -m tests.policies.pin {name}`.{examples}"
    )


@pytest.mark.parametrize("name", OFFLINE)
def test_a_policy_answers_as_it_did_when_it_was_named(name):
    expect_as_pinned(name, OFFLINE[name])


@pytest.mark.models
def test_the_encoder_answers_as_it_did_when_it_was_named(tmp_path):
    policies = encoder_policies(tmp_path)
    assert len(policies) == 2
    for name, policy in policies.items():
        # Another processor rounds a quantised model differently, which can tip a close call.
        expect_as_pinned(name, policy, leeway=6)


def test_a_changed_answer_fails_and_says_what_to_do():
    masks_nothing = OFFLINE["masker_1"]._replace(run=list)
    with pytest.raises(AssertionError, match="A changed policy takes a new name"):
        expect_as_pinned("masker_1", masks_nothing)
