import pytest

from carpeos import ClaimRequest, IdempotencyConflict, InvalidInput, NotFound, Place
from carpeos.domain import Support
from tests.core.talk import day, said
from tests.support import statements

FACT = "Invoices are numbered per calendar year."
OUTSIDE = [Support("https://example.com/rules")]
QUOTE = "the excel sheet wins when it and the db disagree"


def draft(memory, statement=FACT, **fields):
    return memory.propose_claim(ClaimRequest(statement=statement, **{"external": OUTSIDE, **fields})).claim


def test_a_claim_is_in_force_only_once_a_person_accepts_it(memory):
    claim = draft(memory)
    assert (claim.status, memory.search("invoices numbered")) == ("draft", [])
    memory.decide_claim(claim.id)
    assert statements(memory.search("invoices numbered")) == [FACT]
    assert statements(memory.context_pack("number the invoices").sections["accepted_facts"]) == [FACT]
    assert memory.decide_claim(claim.id, "rejected").status == "rejected"


def test_an_accepted_claim_is_in_force_only_within_its_valid_time(memory):
    memory.decide_claim(draft(memory, valid_from=day(1), valid_until=day(2)).id)
    assert memory.search("invoices numbered") == []
    assert len(memory.list(status="all")) == 1


def test_accepted_claims_that_contradict_are_conflicted_until_one_goes(memory):
    first = memory.decide_claim(draft(memory).id)
    second = draft(memory, "Invoice numbers never restart.", support=[Support(first.id, "contradicts")])
    assert memory.decide_claim(second.id).conflicts_with == (first.id,)
    assert len(memory.context_pack("invoice numbers").sections["conflicts"]) == 2
    memory.retract(first.id)
    assert memory.get(second.id).status == "accepted"


def test_a_claim_made_from_a_decision_conflicts_with_its_reversal(memory):
    claim = memory.decide_claim(memory.remember("Always use npm in this repo.").id)
    newer = memory.remember("From now on use pnpm instead of npm.")
    assert (claim.status, memory.get(claim.id).conflicts_with) == ("accepted", (newer.id,))


def test_a_retry_is_a_replay_and_another_request_under_its_key_a_conflict(memory):
    request = ClaimRequest(statement=FACT, external=OUTSIDE, idempotency_key="k")
    assert [memory.propose_claim(request).replay for _ in range(2)] == [False, True]
    with pytest.raises(IdempotencyConflict):
        draft(memory, "Something else.", idempotency_key="k")


def test_a_claim_needs_support_that_exists(memory):
    with pytest.raises(InvalidInput):
        draft(memory, external=())
    with pytest.raises(NotFound):
        draft(memory, support=[Support("obs_abcdef")])


def test_pointing_at_the_persons_words_promotes_them_once(memory):
    memory.ingest([said(f"no, {QUOTE}. redo the totals")])
    for statement in ("The Excel sheet wins.", "Excel beats the database."):
        proposed = memory.propose_claim(ClaimRequest(statement=statement, quote=QUOTE))
    (promoted,) = memory.list()
    assert (proposed.claim.status, proposed.memories, promoted.source.speaker) == ("draft", (promoted,), "human")
    assert QUOTE in promoted.source.quote


def test_pointing_reaches_past_the_latest_turns(memory):
    memory.ingest([said(QUOTE, on=0), *(said(f"Look at ticket {number}.", on=1) for number in range(250))])
    assert memory.propose_claim(ClaimRequest(statement=QUOTE, quote=QUOTE)).quote_found


@pytest.mark.parametrize("fields", [{"speaker": "assistant"}, {"speaker": "tool"}, {"place": Place(path="/code/blog")}])
def test_pointing_at_anything_else_promotes_nothing(memory, fields):
    memory.ingest([said(QUOTE, **fields)])
    assert not memory.propose_claim(ClaimRequest(statement=QUOTE, quote=QUOTE)).quote_found
    assert memory.list(all_projects=True) == []


def test_a_claim_made_from_a_memory_is_retracted_and_restored_with_it(memory):
    rule = memory.remember(FACT)
    memory.decide_claim(rule.id)
    memory.retract(rule.id)
    assert memory.list() == []
    memory.restore(rule.id)
    assert {each.status for each in memory.list()} == {"active", "accepted"}


def test_an_accepted_memory_keeps_its_limits_and_its_end(memory):
    ending, limited = memory.remember("Never deploy.", until=day(40_000)), memory.remember("Never use lodash.")
    claims = [memory.decide_claim(each.id) for each in (ending, limited)]
    memory.rescope(limited.id, path="apps/web")
    assert memory.get(claims[0].id).valid_until == ending.valid_until
    assert memory.get(claims[1].id).applies_to.path == "apps/web"
    assert memory.brief().count("lodash") == 1
    assert "Never deploy." not in statements(memory.list(as_of=day(40_001)))


def test_rejecting_an_accepted_memory_takes_its_claim_out_of_force(memory):
    rule = memory.remember("Never deploy on Fridays.")
    claim = memory.decide_claim(rule.id)
    memory.reject(rule.id)
    assert (memory.get(claim.id).status, memory.list()) == ("rejected", [])
