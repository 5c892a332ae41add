import math

import pytest

from carpeos.domain.candidate import Candidate, Span
from carpeos.domain.policies.reasons import explain
from carpeos_adapters.models.encoder.blend import REASON, Blend, Readout, Sentence

BLEND = Blend(weights=(1.0,), second_weights=(0.5, 1.0, -1.0), likely=0.1, sure=0.6, declared=0.2, possible=0.3)
TEXT = "I prefer tabs"
SPAN = Span(0, len(TEXT))


def candidates(probability, ruled=None, others=0):
    logit = math.log(probability / (1 - probability))
    sentence, other = (Sentence(span=SPAN, text=TEXT, ruled=r, signals=(x,)) for r, x in ((ruled, logit), (None, -9)))
    return BLEND.candidates(Readout(sentences=(sentence, *[other] * others)))


@pytest.mark.parametrize(("probability", "sure"), [(0.9, [True]), (0.4, [False]), (0.1, [])])
def test_a_sentence_is_promoted_held_or_dropped_by_its_probability(probability, sure):
    assert [candidate.sure for candidate in candidates(probability)] == sure


def test_a_candidate_carries_its_kind_its_probability_and_a_reason_that_can_be_explained():
    (candidate,) = candidates(0.9)
    assert (candidate.span, candidate.kind, candidate.confidence) == (SPAN, "preference", 0.9)
    assert explain(*candidate.reasons) != REASON


def test_what_the_rules_were_sure_of_is_held_rather_than_lost():
    (candidate,) = candidates(0.01, Candidate(span=SPAN, kind="preference", sure=True, reasons=("preferred",)))
    assert (candidate.sure, candidate.reasons) == (False, ("preferred",))


@pytest.mark.parametrize(("sign", "others", "sure"), [("decided", 1, True), ("decided", 2, False), ("ban", 0, False)])
def test_a_short_turn_that_declares_a_rule_needs_less(sign, others, sure):
    (candidate,) = candidates(0.25, Candidate(span=SPAN, kind="decision", sure=True, reasons=(sign,)), others)
    assert candidate.sure == sure


def test_what_the_rules_doubted_too_is_dropped():
    assert candidates(0.01, Candidate(span=SPAN, kind="preference", sure=False)) == []


def test_the_clause_and_the_kind_that_the_rules_found_are_kept():
    (candidate,) = candidates(0.9, Candidate(span=Span(2, 13), kind="procedure", sure=False))
    assert (candidate.span, candidate.kind, candidate.sure) == (Span(2, 13), "procedure", True)


def test_an_approval_passes_unchanged():
    approval = Candidate(span=Span(0, 3), kind="decision", sure=True, proposal=Span(0, 20))
    assert BLEND.candidates(Readout(sentences=(), approvals=(approval,))) == [approval]


@pytest.mark.parametrize(("logit", "probability"), [(-1e6, 0), (1e6, 1)])
def test_extreme_signals_do_not_overflow(logit, probability):
    assert BLEND.probability(Sentence(span=SPAN, text=TEXT, ruled=None, signals=(logit,))) == probability


def test_a_rescored_sentence_goes_by_both_models():
    assert BLEND.probability(Sentence(span=SPAN, text=TEXT, ruled=None, signals=(4.0,), rescored=-1.0)) == 0.5
