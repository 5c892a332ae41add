"""CarpeOS and the independent reader, against the vectors and against each other."""

from datetime import datetime
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carpeos import codec
from carpeos.domain import Ledger, derive
from carpeos.domain.observation import POINTED, STATED
from carpeos.domain.policies.authorship import AUTHORSHIP
from carpeos.domain.policies.pair_rules import PairRules
from carpeos.domain.policies.rule_sets import RULE_SETS
from tests.spec.reader.erasure import covered
from tests.spec.reader.records import known
from tests.spec.reader.status import Log, Shown, memories
from tests.spec.vectors import EVENTS, KNOWN, NOW, load

POLICIES, ERASURES = load("vectors/policies"), load("vectors/erasure")
CASES = [*load("vectors/status"), *POLICIES["cases"], *ERASURES]


def label(case):
    return f"{case['requirement']} {case['name']}"


def record_id(name):
    return EVENTS[name].get("observation_id") or EVENTS[name]["claim_id"]


def by_carpeos(events):
    view = derive(Ledger(map(codec.from_fields, events)), now=datetime.fromisoformat(NOW))
    records = {an_id: row.record for an_id, row in view.by_id.items()}
    return {
        an_id: Shown(each.status, each.statement, each.source.speaker, bool(each.conflicts_with))
        for an_id, each in records.items()
    }


def statuses(found):
    return {an_id: each.status for an_id, each in found.items()}


@pytest.mark.parametrize("case", CASES, ids=label)
def test_statuses_match_in_every_order(case):
    events = [EVENTS[name] for name in case["events"]]
    for found in (
        memories(list(known(events)), NOW),
        *(by_carpeos([*order, order[0]]) for order in permutations(events)),
    ):
        assert statuses(found) == {record_id(name): status for name, status in case["statuses"].items()}
        assert all(found[record_id(name)].statement == text for name, text in case.get("statements", {}).items())
        assert all(found[record_id(name)].speaker == who for name, who in case.get("speakers", {}).items())
        if "conflicts" in case:
            assert {an_id for an_id in found if found[an_id].is_in_conflict} == {*map(record_id, case["conflicts"])}


@pytest.mark.parametrize("case", [each for each in CASES if "labels" in each], ids=label)
def test_labels_match(case):
    events = [EVENTS[name] for name in case["events"]]
    view = derive(Ledger(map(codec.from_fields, events)))
    for name, labels in case["labels"].items():
        record = view.by_id[record_id(name)].record
        assert [each for each in ("pinned", "private") if getattr(record, each)] == labels
        assert Log(events).labels(EVENTS[name]) == labels


@pytest.mark.parametrize("case", [each for each in CASES if "guards" in each], ids=label)
def test_guards_match(case):
    events = [EVENTS[name] for name in case["events"]]
    view = derive(Ledger(map(codec.from_fields, events)))
    for name, guard in case["guards"].items():
        assert view.by_id[record_id(name)].record.guard.to_json() == guard == Log(events).guard(record_id(name))


@pytest.mark.parametrize("case", [each for each in CASES if "wordings" in each], ids=label)
def test_wordings_match(case):
    events = [EVENTS[name] for name in case["events"]]
    view = derive(Ledger(map(codec.from_fields, events)))
    for name, wording in case["wordings"].items():
        record = view.by_id[record_id(name)].record
        shown = {"worded_by": record.worded_by, "triggers": [*map(codec.converter.unstructure, record.triggers)]}
        assert shown == wording == Log(events).wording(EVENTS[name])


@pytest.mark.parametrize("case", ERASURES, ids=label)
def test_tombstones_cover_the_same_events_in_every_order(case):
    events, wanted = [EVENTS[name] for name in case["events"]], {EVENTS[name]["id"] for name in case["covered"]}
    assert covered(events) == wanted
    for order in permutations(map(codec.from_fields, events)):
        tombstones = Ledger(order).tombstones
        assert {event.id for event in order if tombstones.covers(event)} == wanted


@settings(max_examples=6 * settings.default.max_examples)
@given(st.randoms(use_true_random=True), st.integers(5, 55))
def test_any_set_of_events_means_the_same_to_both(random, size):
    events = random.sample(list(KNOWN.values()), size)
    assert statuses(by_carpeos(events)) == statuses(memories(events, NOW))


def test_released_policies_keep_their_ranks():
    policies = [*(rules.policy for rules in RULE_SETS.values()), PairRules.policy, AUTHORSHIP, POINTED, STATED]
    assert POLICIES["ranks"].items() <= {policy.name: policy.rank for policy in policies}.items()
