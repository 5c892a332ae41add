"""What `forget` reaches, and what it says that it does not."""

import uuid

import pytest

from carpeos import ClaimRequest, InvalidInput, NotFound, Place, Support, Turn
from tests.core.talk import day, said
from tests.support import Machine, statements

NAME = "Quokkazephyr"


def words_in(memory):
    return str(list(memory.replica().events())).lower()


def forget(memory, *reference, **target):
    memory.erase(plan := memory.plan_erasure(*reference, **target))
    return plan


@pytest.mark.parametrize("spelt", ["Ｑｕｏｋｋａｚｅｐｈｙｒ", "Quokka\u200bzephyr", "QUOKKAZEPHYR"])
def test_text_is_matched_however_it_is_spelt(memory, spelt):
    memory.ingest([said(f"The {spelt} deal is off."), said("Run the tests.")])
    assert len(forget(memory, matching=NAME).turns) == 1
    assert "deal is off" not in words_in(memory)


def test_a_claims_subject_and_links_are_reached(memory):
    memory.propose_claim(ClaimRequest(statement="It closes in May.", subject=NAME, external=[Support("a log")]))
    memory.propose_claim(ClaimRequest(statement="It ends.", external=[Support(f"https://example.com/{NAME}")]))
    assert len(forget(memory, matching=NAME).memories) == 2
    assert NAME.lower() not in words_in(memory)


def test_a_later_import_brings_in_no_earlier_mention_and_every_later_one(memory):
    memory.remember(f"Never mention {NAME}.")
    forget(memory, matching=NAME)
    intake = memory.ingest([said(f"Search for the{NAME.upper()}s.", speaker="assistant"), said("Run the tests.")])
    assert (intake.erased, intake.turns) == (1, 1)
    assert memory.capture(f"{NAME} is public now.").status == "evidence"


def test_the_rest_of_an_erased_exchange_stays_out(memory):
    exchange, other = str(uuid.uuid4()), str(uuid.uuid4())
    memory.ingest([said("Never tell anyone about my diagnosis.", turn_id=exchange)])
    forget(memory, memory.list()[0].id)
    later = [said("I will keep it quiet.", speaker="assistant", turn_id=turn_id) for turn_id in (exchange, other)]
    assert [memory.ingest([turn]).erased for turn in later] == [1, 0]


def test_a_prompt_and_its_paste_go_together(memory):
    whole = "Never use tabs. <pasted_content>A private letter.</pasted_content>"
    parts = [said("Never use tabs.", message=whole), said("A private letter.", message=whole, mark="paste")]
    memory.ingest(parts)
    assert len(forget(memory, memory.list()[0].id).turns) == 2
    assert memory.ingest([*parts, said(whole)]).erased == 3


def test_a_name_that_stays_as_a_label_is_named(memory):
    place = Place(path="/code/shop", branch="feat/project-falcon")
    memory.ingest([Turn(text="Run the tests.", place=place, said_at=day(1))])
    with pytest.raises(NotFound, match="name of a branch"):
        memory.plan_erasure(matching="Project Falcon")
    memory.remember("Never mention Project Falcon.")
    assert "name of a branch" in memory.plan_erasure(matching="Project Falcon").out_of_reach[0]


def test_the_plan_says_what_comes_back_into_force(memory):
    first, second, third = (memory.remember(f"Use {name} for carts.") for name in ("Postgres", "MySQL", "MongoDB"))
    assert forget(memory, second.id).revived == ()
    assert statements(memory.list()) == [third.statement]
    assert statements(forget(memory, third.id).revived) == statements(memory.list()) == [first.statement]


def test_the_receipt_names_another_zone_that_has_the_text(machine):
    for zone in ("tz_local_default", "tz_work"):
        machine.ask("remember", f"Never mention {NAME}.", "--trust-zone", zone)
    assert any("tz_work" in each for each in machine.ask("forget", "--matching", NAME, "--yes")["out_of_reach"])
    assert b"tz_work" in machine.run("forget", "--matching", NAME, "--yes").stderr


def test_it_pulls_before_it_plans_or_says_that_it_could_not(machine, tmp_path):
    laptop, remote = Machine(tmp_path / "laptop"), tmp_path / "remote"
    laptop.ask("sync", "join", stdin=machine.ask("sync", "init", "--remote", remote)["invite"].encode())
    laptop.ask("remember", f"The {NAME} deal closes in May.")
    laptop.ask("sync", "once")
    assert machine.ask("forget", "--matching", NAME, "--yes")["counts"]["memories"] == 1
    remote.rename(tmp_path / "unplugged")
    machine.ask("remember", "Never mention Zanzibarqux.")
    assert "waits on the remote" in machine.ask("forget", "--matching", "Zanzibarqux", "--yes")["out_of_reach"][0]


def test_a_plan_lists_the_persons_other_mentions_and_leaves_them(memory):
    mention = f"Has {NAME} signed yet?"
    memory.ingest([said(mention), said("Run the tests.")])
    assert statements(forget(memory, memory.remember(f"We acquire {NAME} in March.").id).mentions) == [mention]
    assert mention in statements(memory.list(kind="evidence"))


def test_a_session_is_forgotten_by_the_id_that_people_are_shown(memory):
    memory.capture(f"The {NAME} deal is off.", session_id="s1")
    (session,) = memory.sessions()
    memory.capture("Run the tests.", session_id="s12")
    with pytest.raises(InvalidInput, match="several sessions"):
        memory.plan_erasure(session="ses_")
    assert memory.plan_erasure(session.id[:12]) == forget(memory, session=session.id[:12])
    with pytest.raises(NotFound):
        memory.plan_erasure(session="s1")
    assert [each.session_id for each in memory.sessions()] == ["s12"] and NAME.lower() not in words_in(memory)
