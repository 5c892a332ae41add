"""What may be a lead, and what never is."""

import pytest

from tests.core.talk import Picks, day, said
from tests.support import statements

HANGS = "the deploy script hangs on the upload step"


def test_leads_are_the_persons_words_that_are_not_in_force(memory):
    memory.ingest([said("Never deploy on Fridays."), said(HANGS, 2), said(HANGS, 3)])
    memory.ingest([said("The deploy script needs a token.", 2, speaker="assistant"), said("rename the logo", 4)])
    assert statements(memory.search("deploy")) == ["Never deploy on Fridays."]
    assert statements(memory.leads("deploy")) == [HANGS]
    assert memory.leads("symptoms of measles") == memory.leads("deploy", project="blog") == []


def test_a_held_memorys_turn_is_a_lead_unless_the_memory_is_shown(memory):
    memory.ingest([said("the sheet wins over the database")])
    memory.form(Picks(unsure=("the sheet wins over the database",)))
    assert statements(memory.leads("sheet")) == ["the sheet wins over the database"]
    assert memory.leads("sheet", beside=memory.search("sheet", include_held=True)) == []


def test_a_held_memorys_turn_goes_before_a_newer_one_that_matches_as_well(memory):
    held, passing = "the sheet wins over the database", "the sheet loads before the database"
    memory.ingest([said(held, session_id="one"), said(passing, 2, session_id="two")])
    memory.form(Picks(unsure=(held,)))
    assert statements(memory.search("sheet", include_evidence=True)) == [held, passing]
    assert statements(memory.leads("sheet")) == [held, passing]


@pytest.mark.parametrize("correction", ["retract", "reject"])
def test_what_was_taken_back_is_no_lead_but_the_rest_of_its_turn_is(memory, correction):
    memory.ingest([said(f"Never deploy on Fridays. {HANGS}"), said("hm, did we not deploy on Fridays?", 2)])
    getattr(memory, correction)(memory.list()[0].id)
    assert statements(memory.leads("deploy")) == [HANGS]
    assert memory.leads("Fridays") == memory.leads("deploy on Fridays", since=day(2)) == []


def test_what_was_outdated_is_no_lead(memory):
    memory.ingest([said("Always use npm in this repo."), said("From now on use pnpm instead of npm.", 2)])
    assert memory.leads("npm") == memory.leads("npm", as_of=day(1.5)) == []


def test_erased_words_are_no_lead_from_another_session(memory):
    turn = memory.capture(HANGS, session_id="one")
    memory.capture(HANGS, session_id="two")
    memory.erase(memory.plan_erasure(turn.id))
    assert memory.leads("deploy script") == []


@pytest.mark.parametrize(
    "turn",
    [
        said(HANGS, mark="script"),
        said(HANGS, mark="paste"),
        said(HANGS, mark="rewound"),
        said(f"what do you make of it\n<pasted_content>{HANGS}</pasted_content>"),
        said(f"Between us, {HANGS}"),
    ],
)
def test_only_what_the_person_typed_and_left_standing_is_a_lead(memory, turn):
    memory.ingest([turn])
    assert memory.leads("deploy script") == []


def test_a_lead_is_cut_to_the_passage_that_matches(memory):
    memory.ingest([said(f"{'the header looks odd today. ' * 30}{HANGS}. {'the footer looks odd too. ' * 30}")])
    (lead,) = memory.leads("upload hangs")
    assert HANGS in lead.statement
    assert len(lead.statement) <= 300


@pytest.mark.parametrize(
    "report", ["I get this error: ECONNREFUSED 127.0.0.1:6379", "TypeError: ECONNREFUSED is undefined (reading 'map')"]
)
def test_one_line_that_reports_an_error_is_a_lead(memory, report):
    memory.capture(report)
    assert statements(memory.leads("ECONNREFUSED")) == [report]


def test_words_whose_time_has_passed_are_no_lead(memory):
    memory.remember("Keep the deploy script frozen.", until=day(1))
    memory.ingest([said("keep the deploy script frozen", 0)])
    assert memory.leads("deploy script") == []
