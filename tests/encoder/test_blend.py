import math

import pytest

from carpeos.domain.candidate import Candidate, Span
from carpeos.domain.policies.reasons import explain
from carpeos_adapters.models.encoder.blend import REASON, Blend, Readout, Sentence

BLEND = Blend(weights=(1.0,), sure=0.6, possible=0.3)
TEXT = "I prefer tabs"
SPAN = Span(0, len(TEXT))


def candidates(probability, ruled=None):
    logit = math.log(probability / (1 - probability))
    return BLEND.candidates(Readout(sentences=(Sentence(span=SPAN, text=TEXT, ruled=ruled, signals=(logit,)),)))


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
