import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos import InvalidInput, NotFound, Place
from carpeos.app.context.pack import json_length
from carpeos.app.excerpt import excerpt
from carpeos.domain.policies.subjects import subjects_of
from carpeos_adapters import in_memory
from tests.core.talk import day, said
from tests.support import statements

BILLING = "We decided to use PostgreSQL for the billing service."
CENTS = "Amounts must always be stored in PostgreSQL as integer cents."
FRIDAYS = "Never deploy on Fridays."


def test_a_memory_and_its_turn_take_one_result(memory):
    memory.ingest([said(f"{BILLING} Now fix the flaky checkout test.")])
    assert [each.kind for each in memory.search("billing PostgreSQL", include_evidence=True)] == ["decision"]
    assert [each.kind for each in memory.search("flaky checkout", include_evidence=True)] == ["evidence"]


def test_facets_and_times_narrow_memories_and_turns(memory):
    hotfix = Place(path="/code/shop", remote="example.com/acme/shop", worktree="/code/hotfix", branch="fix")
    memory.ingest([said(BILLING, on=1), said(CENTS, on=5, place=hotfix), said("Is PostgreSQL up?", on=6, place=hotfix)])
    for filters in ({"branch": "fix"}, {"worktree": "hotfix"}, {"since": day(3)}):
        assert set(statements(memory.search("PostgreSQL", include_evidence=True, **filters))) == {
            CENTS,
            "Is PostgreSQL up?",
        }
    assert statements(memory.search("PostgreSQL", include_evidence=True, until=day(3))) == [BILLING]
    assert statements(memory.search("PostgreSQL", kind="constraint")) == [CENTS]


def test_other_zones_are_read_only_when_named_and_never_written():
    work = in_memory(zone="tz_work")
    secret = work.remember(FRIDAYS)
    both = in_memory(also_reads=[work])
    assert [(each.id, each.zone) for each in both.search("Fridays")] == [(secret.id, "tz_work")]
    assert both.get(secret.id).statement == FRIDAYS
    with pytest.raises(NotFound):
        both.retract(secret.id)


def test_any_id_or_a_unique_start_of_it_names_the_record(memory):
    rule = memory.remember(FRIDAYS)
    event_id = memory.trace(rule.id).history[0].event_id
    for reference in (rule.id[:12], rule.id[4:14], rule.id.upper(), event_id):
        assert memory.get(reference).id == rule.id
    assert memory.get(rule.source.evidence_id[:12]).kind == "evidence"


def test_a_start_that_fits_several_ids_is_refused(memory):
    firsts = [memory.remember(f"Rule number {number} holds.").id[:5] for number in range(17)]
    with pytest.raises(InvalidInput, match="several"):
        memory.get(next(each for each in firsts if firsts.count(each) > 1))


def test_a_trace_leads_to_the_turn_and_to_what_was_replaced(memory):
    memory.ingest([said("Always use npm in this repo.", on=1), said("From now on use pnpm instead of npm.", on=2)])
    newer, older = memory.list(status="all")
    edges = {(edge.source, edge.kind, edge.target) for edge in memory.trace(newer.id).edges}
    cited = {(each.id, "cites", each.source.evidence_id) for each in (newer, older)}
    assert edges == {(newer.id, "replaces", older.id), *cited}


def test_the_graph_finds_memories_that_share_a_subject_within_the_project(memory):
    billing, _, _ = map(memory.remember, (BILLING, CENTS, FRIDAYS))
    memory.ingest([said("We decided to use PostgreSQL for comments.", place=Place(path="/code/blog"))])
    assert statements(memory.related(billing.id)) == [CENTS]
    assert statements(memory.search("billing")) == [BILLING]
    assert statements(memory.search("billing", widen=True)) == [BILLING, CENTS]


@pytest.mark.parametrize(
    ("statement", "subjects"),
    [
        (BILLING, ("PostgreSQL", "billing")),
        ("Keep MAX_RETRY_COUNT at 3 in worker/config.py.", ("MAX_RETRY_COUNT", "worker/config.py")),
        ("From now on use pnpm, never `npm ci`.", ("pnpm", "npm ci")),
        ("単体テストは Jest で書きます。", ("Jest",)),
        ("Always write clear messages.", ()),
    ],
)
def test_subjects_are_the_things_a_statement_names(statement, subjects):
    assert subjects_of(statement) == subjects


def test_a_pack_leads_with_the_task_and_then_gives_standing_rules(memory):
    for statement in (BILLING, FRIDAYS, "We decided to use Tailwind for the storefront."):
        memory.remember(statement)
    assert statements(memory.context_pack("add refunds to billing").records) == [BILLING, FRIDAYS]


def test_a_pack_hands_spare_slots_on_and_says_what_it_left_out(memory):
    for number in range(30):
        memory.remember(f"The {chr(0x4E00 + number)} ledger is signed by team{number}.", kind="decision")
    pack = memory.context_pack("ledger signed", max_characters=100_000)
    assert (len(pack.sections["observations"]), pack.omitted) == (16, 14)


@pytest.mark.parametrize("budget", [500, 900, 2000])
def test_a_pack_stays_within_its_budget_and_keeps_the_best(memory, budget):
    for statement in (BILLING, CENTS, FRIDAYS):
        memory.remember(statement)
    pack = memory.context_pack("billing service", max_characters=budget)
    assert json_length(pack) <= budget
    assert pack.records[0].statement == BILLING


@given(st.text(), st.text(max_size=30))
def test_an_excerpt_is_an_exact_substring(text, query):
    assert excerpt(text * 40, query) in text * 40


def test_an_excerpt_shows_the_matching_part():
    assert "Redis" in excerpt("filler words " * 200 + "we tried Redis caching " + "more filler " * 200, "redis cache")
