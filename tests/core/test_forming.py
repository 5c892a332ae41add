import pytest

from carpeos import ModelUnavailable
from carpeos.domain import Policy
from carpeos.domain.policies import gate
from carpeos.domain.policies.rule_sets import RULE_SETS, RuleSet
from carpeos_adapters import in_memory
from tests.core.talk import Picks, day, said, standing
from tests.support import statements

RULE = "Never commit generated files."
PLAIN = "The ledger wins over the spreadsheet."


def test_only_the_persons_clause_is_promoted(memory):
    memory.ingest([said(f"{RULE} Now fix the failing test."), said("We must always use Redis.", speaker="assistant")])
    assert statements(memory.list(status="all")) == [RULE]


def test_each_yes_of_a_session_approves_its_own_proposal(memory):
    turns = []
    for number, tool in enumerate(["Drizzle as the ORM", "Vitest as the test runner"]):
        proposal = f"I recommend {tool} for this project. Shall we adopt it?"
        turns += [
            said(proposal, speaker="assistant", said_at=day(number)),
            said("yes, let's go with that", said_at=day(number + 0.5)),
        ]
    memory.ingest(turns)
    vitest, drizzle = memory.list()
    assert ("Drizzle" in drizzle.statement, "Vitest" in vitest.statement) == (True, True)
    assert (vitest.source.speaker, vitest.source.proposal.speaker, vitest.said_at) == ("human", "assistant", day(1.5))


def test_a_dry_run_stores_nothing(memory):
    memory.ingest([said(PLAIN)])
    assert memory.form(Picks(sure=(PLAIN,)), materialize=False).promoted == 1
    assert memory.list(status="all") == []


def test_a_later_extractor_gets_its_turn_once(memory):
    memory.ingest([said(PLAIN)])
    assert memory.list() == []
    extractor = Picks(sure=(PLAIN,))
    assert [memory.form(extractor).promoted for _ in range(2)] == [1, 0]
    assert len(extractor.read) == 1


def test_a_higher_policy_that_agrees_changes_nothing(memory):
    memory.ingest([said(RULE)])
    (before,) = memory.list()
    assert memory.form(Picks(sure=(RULE,))).promoted == 0
    assert [(each.id, each.policy) for each in memory.list()] == [(before.id, "picks")]


def test_a_higher_policy_that_disagrees_holds_and_a_lower_one_does_not(memory):
    memory.ingest([said(RULE)])
    (rule,) = memory.list()
    memory.adjudicator.judge(rule.id, Picks(policy=Policy("lower", 1)))
    assert standing(memory) == [(RULE, "active")]
    memory.form(Picks())
    assert standing(memory) == [(RULE, "held")]


def test_a_persons_review_beats_every_later_policy(memory):
    memory.ingest([said(RULE), said(PLAIN, on=2)])
    memory.form(Picks(unsure=(RULE, PLAIN)))
    plain, rule = memory.list(status="held")
    memory.promote(plain.id)
    memory.reject(rule.source.evidence_id)
    memory.form(Picks(sure=(RULE,), policy=Policy("better", 300)))
    assert standing(memory) == [(RULE, "rejected"), (PLAIN, "active")]


def test_a_failing_extractor_leaves_its_turns_pending(memory):
    class Failing(Picks):
        def extract(self, exchanges):
            raise ModelUnavailable("No answer.")

    memory.ingest([said(PLAIN)])
    with pytest.raises(ModelUnavailable):
        memory.form(Failing())
    assert memory.form(Picks(sure=(PLAIN,))).promoted == 1


def test_hold_first_holds_and_off_forms_nothing():
    holding, off = in_memory(formation="hold_first"), in_memory(formation="off")
    for memory in (holding, off):
        memory.ingest([said(RULE)])
    assert [(each.status, each.reasons[-1]) for each in holding.list(status="all")] == [("held", "hold_first")]
    assert (off.list(status="all"), off.backlog) == ([], 1)


def test_a_read_does_a_bounded_share_of_a_backlog_newest_first(memory, monkeypatch):
    monkeypatch.setattr("carpeos.app.catch_up._TURNS_PER_READ", 3)
    memory.ingest([*(said(f"Look at ticket {number}.", on=number) for number in range(4)), said(RULE, on=9)])
    assert (statements(memory.list()), memory.backlog) == ([RULE], 2)


def test_comparing_policies_writes_nothing_and_shows_no_text(memory):
    memory.ingest([said(RULE), said("the spinner never stops and the modal always closes", on=2)])
    events = memory.statistics().events
    plan = memory.adjudicator.compare(RULE_SETS["adj_v3"], Picks(), 10).to_json()
    assert (plan["classified_count"], plan["counts"]["invalidate_count"]) == (2, 1)
    assert "generated" not in str(plan)
    assert memory.statistics().events == events


def test_a_turn_that_trips_the_rules_fails_no_read(memory, monkeypatch):
    def limits_in(said, when, real=gate.limits_in):
        if "wombat" in said:
            raise OverflowError
        return real(said, when)

    monkeypatch.setattr(gate, "limits_in", limits_in)
    memory.capture("Never deploy the wombat service on Fridays.")
    memory.capture("Never commit to main.")
    assert [each.statement for each in memory.list()] == ["Never commit to main."]
    assert memory.search("wombat", include_evidence=True)
    assert memory.backlog == 0
    higher = RuleSet(Policy("higher", 250), RULE_SETS["adj_v2"].propose)
    assert memory.form(higher).pending == 0
