"""Verdicts on pairs of memories: whose counts, for how long, and how few of them are stored."""

from itertools import combinations
from random import Random

import attrs
import pytest

from carpeos import ModelUnavailable, Place
from carpeos.app import relate
from carpeos.app.log import Log
from carpeos.domain import Actor, Policy
from carpeos.domain.policies.pair_rules import PairRules
from carpeos.domain.relation import Comparison, Relation
from carpeos_adapters import InMemoryEventStore, NaClVault, in_memory
from tests.core.talk import Picks, day, said, standing

MONGO, POSTGRES, MYSQL = (f"We decided to use {name} as the database." for name in ("MongoDB", "PostgreSQL", "MySQL"))
ELSEWHERE = "Invoices are sent as PDF."


@attrs.define
class Judge:
    """Compares every pair."""

    verdict: object
    policy: Policy = attrs.Factory(lambda: Policy("careful_v1", 300))

    def shortlist(self, statements, fresh):
        return [pair for pair in combinations(statements, 2) if not set(pair).isdisjoint(fresh)]

    def compare(self, pairs):
        return [self.verdict(*pair) if callable(self.verdict) else self.verdict for pair in pairs]


class Device:
    def __init__(self, *texts):
        self.log = Log(InMemoryEventStore(), NaClVault(bytes(32)))
        self.memory = self.open()
        self.memory.ingest(said(text, on) for on, text in enumerate(texts, 1))

    def open(self, judge=None):
        """With nothing cached, as after an upgrade."""
        return in_memory(store=self.log.store, vault=self.log.vault, place=Place(path="/code/shop"), judge=judge)

    def judged_by(self, judge):
        self.open(judge).form()
        return self.statuses()

    def statuses(self):
        return [status for _, status in standing(self.memory)]

    def id_of(self, statement):
        return next(each.id for each in self.memory.list(status="all") if each.statement == statement)

    def comparisons(self):
        return [event for _, event in self.log.events() if isinstance(event, Comparison)]

    def receive(self, other):
        self.log.store.append([entry for _, entry in other.log.entries()])


def test_a_higher_judge_overrules_the_rules_and_a_lower_one_does_not():
    device = Device(MONGO, POSTGRES)
    assert device.judged_by(Judge("unrelated", Policy("hasty_v1", 50))) == ["outdated", "active"]
    assert device.judged_by(Judge("unrelated")) == ["active", "active"]
    assert device.judged_by(Judge("contradicts", Policy("careful_v2", 301))) == ["outdated", "active"]
    assert [each.policy for each in device.comparisons()] == [PairRules.policy.name, "careful_v1", "careful_v2"]


def test_the_rules_do_not_put_another_link_in_place_of_one_that_was_overruled():
    device = Device(*(f"The timeout must always be {seconds} seconds." for seconds in range(10, 16)))
    assert device.statuses() == ["outdated"] * 5 + ["active"]
    assert device.judged_by(Judge("unrelated")) == ["active"] * 6


def test_unsure_keeps_both_and_asks_until_the_person_answers():
    device = Device(MONGO, POSTGRES)
    assert device.judged_by(Judge("unsure")) == ["active", "active"]
    old, new = device.id_of(MONGO), device.id_of(POSTGRES)
    assert [device.memory.get(each).conflicts_with for each in (old, new)] == [(new,), (old,)]
    assert device.memory.keep_both(old, new).conflicts_with == ()


def test_a_doubt_is_about_the_words_whenever_they_were_said():
    fridays = "Never deploy on Fridays."
    device = Device(MONGO, POSTGRES, fridays, MONGO)
    verdicts = {(MONGO, POSTGRES): "contradicts", (MONGO, fridays): "unsure"}
    device.judged_by(Judge(lambda *pair: verdicts.get(pair, "unrelated")))
    assert [len(each.conflicts_with) for each in device.memory.list()] == [1, 1]


def test_judges_of_one_rank_that_disagree_are_unsure():
    here, there = Device(MONGO, POSTGRES), Device()
    here.statuses()
    there.receive(here)
    here.judged_by(Judge("unrelated"))
    there.judged_by(Judge("repeats", Policy("another_v1", 300)))
    here.receive(there)
    assert [(each.status, len(each.conflicts_with)) for each in here.memory.list(status="all")] == [("active", 1)] * 2


def test_a_near_duplicate_is_held_however_often_it_is_said_until_it_is_promoted():
    nearly = "Always use pnpm because it is faster."
    device = Device("Always use pnpm.", nearly, nearly)
    assert device.statuses() == ["active", "held"]
    device.memory.promote(device.id_of(nearly))
    device.memory.ingest([said(nearly, 9)])
    assert device.statuses() == ["active", "active"]


@pytest.mark.parametrize("reworded", [MONGO, POSTGRES])
def test_a_reworded_memory_drops_its_links_and_gets_new_ones(reworded):
    device = Device(MONGO, POSTGRES)
    an_id = device.memory.reword(device.id_of(reworded), ELSEWHERE).id
    assert device.statuses() == ["active", "active"]
    device.memory.reword(an_id, MYSQL)
    assert device.statuses() == ["outdated", "active"]


@pytest.mark.parametrize("reworded", [MONGO, POSTGRES])
def test_a_reworded_memory_drops_the_links_that_an_earlier_release_stored(reworded, monkeypatch):
    device = Device(MONGO, POSTGRES)
    with monkeypatch.context() as patch:
        patch.setattr(relate, "_needed", lambda *_: set())
        ends = {"first": device.id_of(MONGO), "second": device.id_of(POSTGRES)}
    stamp = {"id": f"evt_{1:024x}", "recorded_at": day(3), "actor": Actor("policy", "hook")}
    device.log.store.append([device.log.seal(Relation(**stamp, **ends, relation="contradicts"))])
    assert (device.statuses(), device.comparisons()) == (["outdated", "active"], [])
    device.memory.reword(device.id_of(reworded), ELSEWHERE)
    assert device.statuses() == ["active", "active"]


@pytest.mark.parametrize("verdict", ["contradicts", "repeats", "resembles", "unsure"])
def test_keeping_both_beats_every_judge(verdict):
    device = Device(MONGO, POSTGRES)
    device.memory.keep_both(device.id_of(MONGO), device.id_of(POSTGRES))
    assert device.judged_by(Judge(verdict, Policy("supreme_v1", 899))) == ["active", "active"]
    assert not any(each.conflicts_with for each in device.memory.list())


@pytest.mark.parametrize(("again", "on"), [(MONGO, 0), (MONGO, 3), ("From now on use MongoDB as the database.", 3)])
def test_both_stay_when_one_is_said_again_and_both_give_way_to_a_third(again, on):
    device = Device(MONGO, POSTGRES)
    device.memory.keep_both(device.id_of(MONGO), device.id_of(POSTGRES))
    device.memory.ingest([said(again, on)])
    assert device.statuses() == ["active", "active"]
    device.memory.ingest([said(MYSQL, 4)])
    assert device.statuses() == ["outdated", "outdated", "active"]


def test_a_link_to_one_wording_outdates_a_later_repeat_in_other_words():
    again = "Always keep the data in documents."
    verdicts = {(MONGO, again): "repeats", (MONGO, POSTGRES): "contradicts", (MONGO, MYSQL): "contradicts"}
    device = Device(MONGO, POSTGRES, again, MYSQL)
    device.judged_by(Judge(lambda *pair: verdicts.get(pair, "unrelated")))
    assert [each.statement for each in device.memory.list()] == [MYSQL]


def test_what_expires_does_not_bring_back_a_rule_that_a_later_one_has_outdated():
    now = day(4)
    memory = in_memory(clock=lambda: now, judge=Judge("contradicts"))
    texts = ("Always deploy on Mondays.", "Always write in French until March 20.", "Always sign commits.")
    memory.ingest(said(text, on) for on, text in enumerate(texts, 1))
    memory.form()
    assert [status for _, status in standing(memory)] == ["outdated", "outdated", "active"]
    now = day(30)
    assert [status for _, status in standing(memory)] == ["outdated", "expired", "active"]


def test_100_variants_of_a_rule_store_a_linear_number_of_links_and_the_last_that_is_left_stands():
    variants = [f"The timeout must always be {seconds} seconds." for seconds in range(100, 200)]
    device = Device(*variants)
    memory, left = device.memory, [*variants]
    assert [each.statement for each in memory.list()] == variants[-1:]
    assert len(device.comparisons()) == 99
    for at, is_erased in [(50, False), (50, True), (0, True), (-2, False), (-2, True), (-1, False), (-1, True)]:
        gone = device.id_of(left.pop(at))
        memory.erase(memory.plan_erasure(gone)) if is_erased else memory.retract(gone)
        assert [each.statement for each in memory.list()] == left[-1:]
    assert len(memory.list(status="outdated")) == len(left) - 1
    assert len(device.comparisons()) <= 99 + 7


def test_a_changed_judge_of_the_same_name_flips_nothing_that_is_recorded():
    device = Device("Never deploy on Fridays.", "Always sign commits.")
    assert device.judged_by(Judge("contradicts")) == ["outdated", "active"]
    device.memory.ingest([said(MONGO, 3)])
    assert device.judged_by(Judge("unrelated")) == ["outdated", "active", "active"]
    assert len(device.comparisons()) == 1


def test_a_judge_that_gives_no_known_verdict_records_nothing():
    device = Device(MONGO, POSTGRES)
    with pytest.raises(ModelUnavailable, match="careful_v1"):
        device.judged_by(Judge("maybe"))
    assert [each.policy for each in device.comparisons()] == [PairRules.policy.name]


def test_lanes_do_not_demote_each_other():
    device = Device(MONGO, "The build is slow on Windows.")
    device.statuses()
    device.memory.form(Picks(("The build is slow on Windows.",), (MONGO,), Policy("lessons_v1", 800, "lessons")))
    assert device.statuses() == ["active", "active"]
    # The higher rank in the other lane has not read the turns for this one, and is not overruled by it either.
    device.memory.form(Picks(policy=Policy("picks", 250)))
    assert device.statuses() == ["held", "active"]


COLOURS, PARTS = ("red", "green", "blue", "teal"), ("banner", "footer")
FORMS = ("Always paint the {} {}.", "Always keep the {} {}.", "Always make the {} {}.")


def by_part_and_colour(earlier, later):
    """Two of the forms repeat each other and the third resembles them. Of blue and teal it cannot tell."""
    (_, verb, _, part, colour), (_, other_verb, _, other_part, other_colour) = earlier.split(), later.split()
    if part != other_part:
        return "unrelated"
    if colour != other_colour:
        return "unsure" if {colour, other_colour} == {"blue.", "teal."} else "contradicts"
    return "resembles" if "make" in (verb, other_verb) else "repeats"


def history(seed):
    """The statuses after each of some random steps, and the number of links at the end."""
    random, device, seen = Random(seed), Device(), []
    memory, days = device.open(Judge(by_part_and_colour)), random.sample(range(1, 100), 24)
    for on in days:
        text = random.choice(FORMS).format(random.choice([*PARTS, PARTS[0]]), random.choice(COLOURS))
        act = random.choice(["say"] * 5 + ["retract", "restore", "reword", "erase"])
        fit = memory.list(status="retracted" if act == "restore" else ("active", "outdated", "held"))
        if act == "say" or not fit:
            memory.ingest([said(text, on)])
        elif act == "erase":
            memory.erase(memory.plan_erasure(random.choice(fit).id))
        else:
            getattr(memory, act)(random.choice(fit).id, *[text] * (act == "reword"))
        memory.form()
        records = memory.list(status="all")
        seen.append([(each.id, each.statement, each.status, each.replaced_by, each.conflicts_with) for each in records])
    return seen, len(device.comparisons())


@pytest.mark.parametrize("seed", range(20))
def test_the_links_that_are_stored_give_the_statuses_that_all_pairs_would(seed, monkeypatch):
    monkeypatch.setattr(PairRules, "shortlist", lambda *_: [])
    pruned, few = history(seed)
    monkeypatch.setattr(relate, "_needed", lambda _statements, verdicts, *_: set(verdicts))
    whole, many = history(seed)
    for step, (found, wanted) in enumerate(zip(pruned, whole, strict=True)):
        assert found == wanted, step
    assert few < many
