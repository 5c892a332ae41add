from datetime import timedelta

import attrs
import pytest

from carpeos import ClaimRequest
from carpeos.domain.turn import Place, Turn
from carpeos.errors import InvalidInput, NotFound
from tests.sync.devices import START, Crash

DEAL = "We decided to acquire Quokkazephyr in March."
CENTS = "Prices are stored in cents."


def echoes_of(device, said, *later, before=()):
    device.hears(*before, session="earlier", start=START - timedelta(days=9))
    device.hears(said, ("assistant", "Understood."))
    device.hears(*later, session="later", start=START - timedelta(hours=1))
    (memory,) = (each for each in device.memory.list(status="all") if each.source.session_id == "s1")
    return [each.statement for each in device.memory.plan_erasure(memory.id).echoes]


def test_a_plan_erases_nothing(desktop):
    desktop.hears(DEAL)
    desktop.memory.plan_erasure(matching="quokkazephyr")
    assert desktop.statements() == [DEAL]


def test_the_reply_goes_with_the_words_that_it_repeats(desktop):
    desktop.hears(DEAL, ("assistant", "Noted, I will plan for March."), "Run the tests.", ("assistant", "They pass."))
    plan = desktop.forget(desktop.memory_about("Quokkazephyr").id)
    assert [each.statement for each in plan.echoes] == ["Noted, I will plan for March."]
    assert "March" not in desktop.words() and "They pass." in desktop.words()


@pytest.mark.parametrize(
    ("said", "echo"),
    [
        (DEAL, "The Quokkazephyr numbers are in."),
        ("We decided to acquire Zorblax in March.", "Here is the plan for the Zorblax deal."),
        ("We decided to store prices in cents.", "As agreed, prices are stored as cents."),
        ("Always use pnpm.", "You said: always use  pnpm"),
        ("認証にはRedisを使うことに決めました。", "はい、Redisで認証を実装します。"),
    ],
)
def test_an_echo_in_a_later_session_is_found(desktop, said, echo):
    assert echoes_of(desktop, said, ("assistant", echo)) == [echo]


@pytest.mark.parametrize(
    ("said", "unrelated"),
    [
        ("Always use pnpm.", "I ran pnpm install and it finished."),
        ("We decided to move authentication to Keycloak.", "The authentication test is flaky."),
        ("We decided to acquire Zorblax on a Tuesday in March.", "March 3 is a Tuesday."),
        ("We decided to cache in Redis.", "I will redistribute the load."),
        ("Never log the card number.", "The catalog discards the outnumbered rows."),
        ("We decided to store prices in cents.", f"store {'x ' * 400} prices {'y ' * 400} cents"),
    ],
)
def test_a_turn_that_only_shares_words_is_spared(desktop, said, unrelated):
    assert echoes_of(desktop, said, ("tool", unrelated)) == []


def test_a_rare_word_that_was_in_use_before_is_no_sign_of_an_echo(desktop):
    earlier = [("assistant", "Quokkazephyr is one of our suppliers.")]
    assert echoes_of(desktop, DEAL, ("assistant", "Quokkazephyr sent an invoice."), before=earlier) == []


def test_forgetting_one_approval_spares_every_other_yes(desktop):
    def offer(what):
        return ("assistant", f"I suggest we use {what}. Shall I go ahead?")

    desktop.hears(offer("Redis for the session cache"), "yes", offer("Vitest for the unit tests"), "yes")
    desktop.forget(desktop.memory_about("Vitest").id)
    assert "Vitest" not in desktop.words() and len(desktop.statements()) == 1
    desktop.forget(desktop.memory_about("Redis").id)
    assert "yes" not in desktop.words()
    desktop.hears(offer("Alembic for migrations"), "yes", start=START)
    assert desktop.memory_about("Alembic").status == "active"


def test_matching_reaches_wordings_and_reasons_that_are_not_shown(desktop):
    reworded, retracted = desktop.memory.remember(DEAL), desktop.memory.remember(CENTS)
    desktop.memory.reword(reworded.id, "The deal closes in spring.")
    desktop.memory.retract(retracted.id, reason="QUOKKAZEPHYR bills in yen.")
    desktop.forget(matching="quokkazephyr")
    assert "quokkazephyr" not in desktop.words().lower() and "spring" not in desktop.words()
    assert desktop.memory.get(retracted.id).status == "retracted"


def test_a_session_goes_whole_and_an_import_does_not_bring_it_back(desktop):
    desktop.hears(DEAL, ("tool", "ok"))
    desktop.hears("We decided to store prices in cents.", session="s2")
    desktop.forget(session="s1")
    desktop.hears(DEAL, ("tool", "ok"), "A turn that only the transcript has.")
    assert "s1" not in desktop.words() and desktop.memory_about("cents")


def test_a_memory_that_another_session_confirms_outlives_one_of_them(desktop):
    desktop.hears(DEAL)
    desktop.hears(DEAL, session="s2", start=START)
    assert desktop.forget(session="s1").memories == ()
    assert desktop.memory_about("Quokkazephyr").source.session_id == "s2"


def test_forgetting_by_id_takes_every_session_that_said_it(desktop):
    desktop.hears(DEAL)
    desktop.hears(DEAL, session="s2", start=START)
    assert len(desktop.forget(desktop.memory_about("Quokkazephyr").id).turns) == 2
    assert "Quokkazephyr" not in desktop.words()


def test_a_project_goes_whole_and_can_be_begun_anew(desktop):
    turn = Turn(text=DEAL, provider="generic", session_id="s9", said_at=START, place=Place(path="/code/merger"))
    desktop.memory.ingest([turn])
    desktop.memory.remember(CENTS)
    desktop.forget(project="/code/merger")
    assert "merger" not in desktop.words() and desktop.statements() == [CENTS]
    assert desktop.memory.ingest([attrs.evolve(turn, text="Hello.", said_at=START + timedelta(days=1))]).turns == 1


def test_a_claim_goes_with_the_memory_that_it_rests_on(desktop):
    memory = desktop.memory.remember(DEAL)
    desktop.memory.decide_claim(memory.id, rationale="Quokkazephyr has signed.")
    assert len(desktop.forget(memory.id).memories) == 2
    assert "Quokkazephyr" not in desktop.words() and not desktop.memory.verify().problems


def test_an_agents_draft_that_has_the_rare_name_goes_too(desktop):
    memory = desktop.memory.remember(DEAL)
    for statement in ("Quokkazephyr is the target.", "The queue is Kafka."):
        desktop.memory.propose_claim(ClaimRequest(statement=statement, quote="not found anywhere"))
    assert len(desktop.forget(memory.id).memories) == 2
    assert "Quokkazephyr" not in desktop.words() and "Kafka" in desktop.words()


def test_erased_words_that_reach_the_log_late_are_purged_by_the_next_read(desktop, laptop):
    for device in (desktop, laptop):
        device.hears(DEAL)
    desktop.forget(matching="Quokkazephyr")
    desktop.store.append(laptop.entries())
    desktop.memory.list()
    assert "Quokkazephyr" not in desktop.words()


def test_an_erasure_is_followed_once_and_later_writes_do_not_repeat_it(desktop):
    desktop.forget(desktop.memory.remember(DEAL).id)
    desktop.memory.remember(CENTS)
    desktop.memory.list()
    assert desktop.erasures_followed == 1


@pytest.mark.parametrize(("part", "method"), [("store", "rewrite"), ("cache", "names")])
def test_the_next_read_finishes_an_erasure_that_crashed(desktop, monkeypatch, part, method):
    def crash(*_):
        raise Crash

    plan = desktop.memory.plan_erasure(desktop.memory.remember(DEAL).id)
    desktop.memory.search("acquire", include_evidence=True)
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(getattr(desktop, part), method, crash)
        desktop.memory.erase(plan)
    desktop.restart()
    desktop.memory.list()
    assert "Quokkazephyr" not in desktop.words() and desktop.erasures_followed == 1
    assert not [name for name in desktop.cache.names() if b"quokka" in desktop.cache.load(name).lower()]


@pytest.mark.parametrize(
    ("target", "error"),
    [
        ({}, InvalidInput),
        ({"matching": " "}, InvalidInput),
        ({"matching": "zebra"}, NotFound),
        ({"session": "x"}, NotFound),
    ],
)
def test_a_target_that_names_nothing_is_refused(desktop, target, error):
    desktop.hears(DEAL)
    with pytest.raises(error):
        desktop.memory.plan_erasure(**target)
