from itertools import permutations

import pytest

from carpeos import InvalidInput, Place, Principal, Unauthorized
from carpeos.domain import Policy
from carpeos_adapters import in_memory
from tests.core.talk import Picks, day, said, standing
from tests.support import statements

NPM, PNPM = "Always use npm in this repo.", "From now on use pnpm instead of npm."
RULE = "Never commit generated files."


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_changing_ones_mind_twice_ends_alike_in_any_order_of_arrival(memory, order):
    turns = [said(NPM, on=1), said(PNPM, on=2), said(NPM, on=3)]
    for index in order:
        memory.ingest([turns[index]])
        memory.list()
    assert standing(memory) == [(NPM, "outdated"), (PNPM, "outdated"), (NPM, "active")]
    last, middle, first = memory.list(status="all")
    assert (first.replaced_by, middle.replaced_by) == (middle.id, last.id)


def test_the_same_words_again_in_one_session_are_the_last_word(memory):
    memory.ingest(
        [said(text, on=number, session_id="s", turn_id=str(number)) for number, text in enumerate([NPM, PNPM, NPM])]
    )
    assert [(each.statement, each.said_at, each.source.turn_id) for each in memory.list()] == [(NPM, day(2), "2")]


def test_a_repeat_confirms_the_first_memory(memory):
    memory.ingest([said(RULE, on=1), said(RULE.lower().rstrip("."), on=2)])
    assert [(each.said_at, each.confirmed_at) for each in memory.list()] == [(day(1), (day(2),))]


def test_as_of_shows_what_stood_then(memory):
    memory.ingest([said(NPM, on=1), said(PNPM, on=10)])
    assert statements(memory.search("npm", as_of=day(5))) == [NPM]
    assert statements(memory.search("npm")) == [PNPM]
    assert statements(memory.search("always use npm in this repo", include_outdated=True)) == [PNPM, NPM]


def test_retracting_the_newer_brings_back_the_older_until_it_is_restored(memory):
    memory.ingest([said(NPM, on=1), said(PNPM, on=2)])
    newer = memory.retract(memory.list()[0].id, reason="A slip.")
    assert standing(memory) == [(NPM, "active"), (PNPM, "retracted")]
    memory.restore(newer.id)
    assert standing(memory) == [(NPM, "outdated"), (PNPM, "active")]
    assert [(step.action, step.note) for step in memory.trace(newer.id).history][1:] == [
        ("retract", "A slip."),
        ("restore", None),
    ]


def test_old_history_does_not_revive_a_retraction_but_saying_it_again_does(memory):
    memory.ingest([said(RULE, on=5)])
    memory.retract(memory.list()[0].id)
    memory.ingest([said(RULE, on=1)])
    assert memory.list() == []
    memory.capture(RULE)
    assert statements(memory.list()) == [RULE]


def test_a_policy_that_cuts_the_turn_differently_does_not_revive_a_retraction(memory):
    first, second = "The ledger wins over the spreadsheet.", "Totals are rounded half up."
    memory.ingest([said(f"{first} {second}")])
    memory.form(Picks(sure=(f"{first} {second}",)))
    for each in memory.list():
        memory.retract(each.id)
    memory.form(Picks(sure=(first, second), policy=Policy("finer", 300)))
    assert memory.list() == []


def test_two_memories_can_be_kept_side_by_side(memory):
    memory.ingest([said(NPM, on=1), said(PNPM, on=2)])
    newer, older = memory.list(status="all")
    memory.keep_both(older.id, newer.id)
    memory.adjudicator.reconcile()
    assert standing(memory) == [(NPM, "active"), (PNPM, "active")]


def test_contradictions_said_at_the_same_moment_are_shown_as_a_conflict(memory):
    memory.ingest([said(NPM, session_id="a"), said("Never use npm in this repo.", session_id="b")])
    one, other = memory.list()
    assert (one.conflicts_with, other.conflicts_with) == ((other.id,), (one.id,))
    assert len(memory.context_pack("npm").sections["conflicts"]) == 2


def test_another_projects_words_outdate_nothing(memory):
    memory.ingest([said(NPM, on=1), said(PNPM, on=2, place=Place(path="/code/blog"))])
    assert standing(memory, all_projects=True) == [(NPM, "active"), (PNPM, "active")]


def test_a_personal_memory_applies_in_every_project(memory):
    rule = memory.remember(RULE)
    assert memory.list(project="/code/blog") == []
    memory.rescope(rule.id, "personal")
    assert statements(memory.search("generated files", project="/code/blog")) == [RULE]


def test_rewording_keeps_the_quote_and_is_searchable(memory):
    rule = memory.remember(RULE)
    memory.search("generated")
    memory.reword(rule.id, "Never commit build artefacts.")
    assert [(each.statement, each.source.quote) for each in memory.search("artefacts")] == [
        ("Never commit build artefacts.", RULE)
    ]


def test_a_correction_that_makes_no_sense_is_refused(memory):
    rule = memory.remember(RULE)
    for correction in (lambda: memory.restore(rule.id), lambda: memory.retract(rule.id, replacement=rule.id)):
        with pytest.raises(InvalidInput):
            correction()
    assert standing(memory) == [(RULE, "active")]


def test_an_agent_cannot_act_in_the_persons_name():
    memory = in_memory(principal=Principal("agent"))
    with pytest.raises(Unauthorized):
        memory.remember(RULE)
    assert memory.statistics().events == 0


def test_old_history_does_not_revive_what_was_reworded_and_then_retracted(memory):
    memory.ingest([said(RULE, on=5)])
    memory.retract(memory.reword(memory.list()[0].id, "Never commit build artefacts.").id)
    memory.ingest([said(RULE, on=1)])
    assert memory.list() == []


def test_two_sightings_of_one_saying_are_no_confirmation(memory):
    memory.ingest([said(RULE), said(RULE, turn_id="p1", said_at=day(1.00001))])
    assert memory.list()[0].confirmed_at == ()


@pytest.mark.parametrize(("unsure", "statuses"), [(NPM, ["outdated", "active"]), (PNPM, ["active", "held"])])
def test_what_is_held_can_be_outdated_but_outdates_nothing(memory, unsure, statuses):
    memory.ingest([said(NPM, on=1), said(PNPM, on=2)])
    memory.form(Picks(sure=tuple({NPM, PNPM} - {unsure}), unsure=(unsure,)))
    assert [status for _, status in standing(memory)] == statuses


@pytest.mark.parametrize(
    ("verdict", "then", "status"), [("promote", "reject", "rejected"), ("reject", "promote", "active")]
)
def test_a_review_can_be_taken_back_and_made_again(memory, verdict, then, status):
    memory.ingest([said("The invoices go out weekly.")])
    memory.form(Picks(unsure=("The invoices go out weekly.",)))
    (held,) = memory.list(status="held")
    with pytest.raises(InvalidInput, match="not promoted or rejected"):
        memory.reopen(held.id)
    getattr(memory, verdict)(held.id)
    assert memory.reopen(held.id).status == "held"
    assert getattr(memory, then)(held.id).status == status
    assert [step.action for step in memory.trace(held.id).history if step.by == "person"] == [verdict, "reopen", then]
