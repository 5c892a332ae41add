"""A read derives only a part of memory. It gets what the whole would give, and leaves other projects packed."""

import random
from datetime import timedelta

import pytest

from carpeos import Place
from carpeos.app.log import Log
from carpeos.app.projections.ledger import _Section
from carpeos.app.zone import Zone
from carpeos.domain import Actor, Attribution, Claim, Comparison, Erasure, Ledger, Observation, Span, Support, derive
from carpeos.domain.acceptance import AcceptanceDecision
from carpeos.domain.claim import ClaimWording, claim_id_for
from carpeos.domain.events import Note
from carpeos.domain.ids import derive_id
from carpeos.domain.observation import Wording
from carpeos.domain.project import PERSONAL, Projects, place_key
from carpeos.domain.record import Source
from carpeos.domain.relation import Relation
from carpeos.domain.review import Coexistence, Labelling, Rescoping, Review, Rewording
from carpeos.domain.status.clusters import Clusters
from carpeos.domain.supersession import Restoration, Supersession
from carpeos_adapters import NaClVault, in_memory
from carpeos_adapters.home import background
from carpeos_adapters.home.layout import DEFAULT_ZONE, ZoneFolder
from carpeos_adapters.storage.in_memory import InMemoryCache, InMemoryEventStore
from tests.core.talk import day, said
from tests.hosts.support import told

SHOP, BLOG = Place(path="/code/shop", root_commit="1"), Place(path="/code/blog", remote="example.com/acme/blog")
PLACES = [
    *(SHOP, BLOG) * 3,
    *[Place(path="/code/shop", root_commit="1", branch="trial")] * 3,
    Place(path="/code/shop", root_commit="1", remote="example.com/acme/shop"),
    Place(path="/code/shop", root_commit="1", remote="example.com/acme/store"),
    Place(path="/code/fork", root_commit="1", remote="example.com/other/shop"),
    Place(path="/home/me/notes"),
    Place(path="/home/me/notes/march"),
]


class History:
    """Random events over so few turns and statements that they meet, within projects and across them."""

    def __init__(self, seed):
        self.dice, self.events = random.Random(seed), []
        self.statements = self.dice.choice([4, 40])

    def next(self):
        kinds = [self.observation, *([self.link, self.correction, self.correction, self.claim] if self.events else [])]
        event = self.dice.choice([self.observation, self.observation, *kinds])()
        self.events.append(event)
        return event

    def stamp(self):
        when = day(self.dice.randrange(20))
        return {"id": derive_id("evt", str(len(self.events))), "recorded_at": when, "actor": Actor("person", "test")}

    def turn(self):
        return derive_id("evd", str(self.dice.randrange(25)))

    def statement(self):
        return f"{self.dice.choice(['Rule', 'rule'])} {self.dice.randrange(self.statements)}."

    def earlier(self, kind):
        return self.dice.choice([each for each in self.events if isinstance(each, kind)] or [None])

    def memory(self):
        return self.earlier(Observation | Claim).about[0]

    def observation(self):
        dice, turn, start = self.dice, self.turn(), self.dice.randrange(3) * 4
        anchor = turn if dice.random() < 0.8 else self.turn()
        source = Source(evidence_id=turn, speaker="human")
        return Observation(
            **self.stamp(),
            said_at=day(dice.randrange(20)),
            observation_id=derive_id("obs", anchor, str(start)),
            evidence_id=turn,
            sighting_id=derive_id("sgt", turn),
            anchor=anchor,
            span=Span(start, start + 5),
            kind="decision",
            scope="personal" if dice.random() < 0.15 else "project",
            policy=f"policy_{(rank := dice.randrange(2))}",
            rank=rank,
            verdict=dice.choice(["promote", "promote", "promote", "hold"]),
            valid_until=day(dice.randrange(20, 26)) if dice.random() < 0.2 else None,
            words=Wording(statement=self.statement(), source=source, place=dice.choice(PLACES)),
        )

    def link(self):
        one, other = self.earlier(Observation), self.earlier(Observation)
        ends = {"first": one.observation_id, "second": other.observation_id}
        verdict = self.dice.choice(["contradicts", "contradicts", "repeats", "resembles"])
        if self.dice.random() < 0.3:
            return Relation(**self.stamp(), **ends, relation=verdict)
        wordings = (self.dice.choice([one, self.earlier(Observation | Rewording)]).id, other.id)
        return Comparison(**self.stamp(), **ends, wordings=wordings, verdict=verdict, policy="judge", rank=1)

    def correction(self):
        dice, stamp = self.dice, self.stamp()
        act, undone = stamp | {"targets": (self.memory(),)}, self.earlier(Supersession)
        erased = {"ids": (self.turn(),)} if dice.random() < 0.8 else {"within": (place_key(dice.choice(PLACES)),)}
        return dice.choice(
            [
                Supersession(**act, replacement=dice.choice([None, self.memory()])),
                Restoration(**stamp, targets=(undone or self.events[0]).about, replaces=(undone.id,) if undone else ()),
                Review(**act, verdict=dice.choice(["promote", "reject"])),
                Rewording(**act, words=Note(self.statement())),
                Rescoping(**act, scope=dice.choice(["personal", "project"])),
                Labelling(**act, label="private", value=True),
                Coexistence(**act, others=(self.memory(),)),
                Attribution(
                    **stamp, evidence_id=self.turn(), foreign=(Span(0, 3),), reason="paste", policy="a", rank=1
                ),
                Erasure(**stamp, **erased),
            ]
        )

    def claim(self):
        dice, memory = self.dice, self.memory()
        if (claim := self.earlier(Claim)) and dice.random() < 0.5:
            return AcceptanceDecision(**self.stamp(), claim_id=claim.claim_id, decision="accepted")
        source = Source(evidence_id=self.turn(), speaker="human")
        return Claim(
            **self.stamp(),
            said_at=day(dice.randrange(20)),
            claim_id=claim_id_for(dice.choice([memory, self.turn()])),
            claim_type="decision",
            support=(Support(memory, dice.choice(["derived_from", "contradicts"])),),
            fingerprint="",
            became=dice.choice([None, self.memory()]),
            words=ClaimWording(statement=self.statement(), source=source, place=dice.choice(PLACES)),
        )


def shown(rows):
    return [(each.record, each.ids, each.evidence_ids, each.place, each.project, each.waits_on) for each in rows]


def seen_from(place, view):
    here = view.projects.key_of(place)
    return shown(
        row
        for row in view.rows
        if row.scope_key == PERSONAL or (row.project and view.projects.are_nested(here, row.project))
    )


def test_a_cluster_has_the_same_rows_and_links_alone_as_among_the_rest():
    def outcome(views):
        links = {(frozenset((each.one.twin_key, each.other.twin_key)), each.verdict) for v in views for each in v.links}
        return {row for view in views for row in shown(view.rows)}, links

    for seed in range(400):
        history, clusters = History(seed), Clusters()
        whole = Ledger(history.next() for _ in range(16))
        for event in history.events:
            if not isinstance(event, Erasure):
                clusters.add(event)
        parts = [Ledger([*whole.of_type(Erasure), *each.events], whole.places) for each in clusters]
        assert outcome([*map(derive, parts)]) == outcome([derive(whole)]), seed


@pytest.mark.parametrize("seed", range(16))
def test_any_part_of_memory_is_as_it_is_in_the_whole(seed):
    history, log, cache = History(seed), Log(InMemoryEventStore(), NaClVault(bytes(32))), InMemoryCache()
    dice, now, is_merged, versions = history.dice, day(20), False, {}

    def is_unmerged(place):
        return place.branch == "trial" and not is_merged

    def process():
        ports = {"log": log, "cache": cache, "clock": lambda: now, "is_unmerged": is_unmerged}
        return Zone(name="z", here=dice.choice(PLACES), locate=None, user_home=None, withheld=None, **ports)

    zones = [process(), process()]
    for step in range(25):
        dice.choice(zones).commit([history.next() for _ in range(dice.randrange(4))])
        if dice.random() < 0.6:
            zones.pop(0).save()
            zones.append(process())
        now, is_merged = now + timedelta(hours=6), step > 18
        zone, ledger, as_of = dice.choice(zones), Ledger(history.events), dice.choice([None, None, None, day(10)])
        projects = Projects([*ledger.places, zone.here])
        whole = derive(ledger, projects=projects, as_of=as_of, now=now, is_unmerged=is_unmerged)

        place, turn = dice.choice(PLACES), history.turn()
        if dice.random() < 0.5:
            assert seen_from(place, zone.view_from(place, as_of)) == seen_from(place, whole)
        if not as_of:
            assert shown(zone.citing(turn)) == shown(whole.citing(turn))
            for an_id in dice.sample(sorted(whole.by_id), min(1, len(whole.by_id))):
                assert shown([zone.views().starting([an_id[:9]]).by_id[an_id]]) == shown([whole.by_id[an_id]])
        assert (set(zone.ledger().tombstones), zone.ledger().horizon) == (set(ledger.tombstones), ledger.horizon)

        # With the clock and git standing still, one version of a partition always has the same statuses.
        views, still = zone.views(), derive(ledger, projects=projects)
        for partition, version in views.versions().items():
            own = [
                (row.ids, row.record.status, row.record.statement)
                for row in still.rows
                if row.place and partition == (PERSONAL if row.scope_key == PERSONAL else views.partition_of(row.place))
            ]
            assert versions.setdefault((partition, version), own) == own
    assert shown(zone.view(as_of).rows) == shown(whole.rows)


def test_a_hand_off_follows_a_reversal_in_another_project_that_its_session_was_in():
    memory, session = in_memory(place=SHOP), "0b5c2f0e-7d1a-4c58-9a57-3f1e6b2d9c44"
    memory.ingest([said("From now on use yarn as the package manager.", 1, session_id=session, place=BLOG)])
    memory.ingest([said("Now move the cart to the new checkout page.", 2, session_id=session, place=SHOP)])
    before = memory.changes().basis(None)
    assert "yarn" in memory.handoff().in_full()
    memory.ingest([said("From now on use pnpm as the package manager.", 3, place=BLOG)])
    assert memory.changes().basis(None) != before and "yarn" not in memory.handoff().in_full()


def test_a_capture_a_brief_and_a_search_unpack_nothing_of_another_project(machine, monkeypatch):
    blog, folder = machine.repository("blog"), ZoneFolder(str(machine.home), DEFAULT_ZONE)
    machine.types("Never publish drafts.", cwd=blog, session="s2")
    machine.types("From now on use yarn as the package manager.")
    background.catch_up(folder)
    unpacked, events = [], _Section.events
    monkeypatch.setattr(_Section, "events", lambda section: unpacked.extend(events(section)) or events(section))

    machine.types("From now on use pnpm as the package manager.", session="s3")
    background.catch_up(folder)
    machine.be_patient()
    assert "pnpm" in told(machine)
    with machine.open() as memory:
        (found,) = memory.search("package manager")
        assert not memory.leads("package manager", beside=[found])
        assert memory.get(found.id[:10]).statement == found.statement
    assert "yarn" in repr(unpacked) and "drafts" not in repr(unpacked)


def test_a_search_of_turns_reads_no_other_projects_part_of_the_index():
    cache, loaded = InMemoryCache(), []
    ports = {"cache": cache, "store": InMemoryEventStore(), "vault": NaClVault(bytes(32))}
    for number in range(6):
        place, subject = (SHOP, "cart") if number % 2 else (BLOG, "feed")
        memory = in_memory(place=place, **ports)
        memory.ingest([said(f"Why is the {subject} slow on page {number}?", number)])
        memory.update_index()
    load = cache.load
    cache.load = lambda name: loaded.append(load(name) if name.startswith("index-") else None) or load(name)
    assert len(in_memory(place=SHOP, **ports).search("slow", kind="evidence")) == 3
    assert b"cart" in (read := b"".join(filter(None, loaded))) and b"feed" not in read
    assert len(in_memory(place=SHOP, **ports).search("slow", kind="evidence", all_projects=True)) == 6
