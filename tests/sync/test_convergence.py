"""Three devices and a faulty remote end in one state, with nothing lost, doubled or revived."""

from contextlib import suppress
from datetime import timedelta

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from carpeos.app.sync import Bounds, outbox
from carpeos.app.sync.journal import JOURNAL
from carpeos.errors import StorageUnavailable
from carpeos_adapters.storage.in_memory import InMemoryCache, InMemoryEventStore
from tests.sync.devices import START, Crash, Device, Remote

DECISIONS = {
    "Vitest": "We decided to use Vitest for all unit tests.",
    "Alembic": "From now on always run migrations with Alembic.",
    "Quokkazephyr": "We decided to name the ledger service Quokkazephyr.",
    "Terraform": "We decided to manage the infrastructure with Terraform.",
}
SKEWS = (timedelta(0), timedelta(days=400), timedelta(days=-400))

devices = st.integers(0, 2)
topics = st.sampled_from(sorted(DECISIONS))
picks = st.integers(0, 7)


class Fleet(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.remote = Remote()
        self.devices = [Device(f"device{number}", self.remote, skew=skew) for number, skew in enumerate(SKEWS)]
        self.said, self.retracted, self.erased = set(), set(), set()
        self.erased_on = [set(), set(), set()]
        self.keys = {topic: set() for topic in DECISIONS}
        self.whole, self.trash = {}, {}

    @rule(at=devices, topic=topics)
    def import_a_decision(self, at, topic):
        device = self.devices[at]
        device.hears(DECISIONS[topic], session=topic, start=START - timedelta(days=401))
        device.statements()
        self.said.add(topic)
        opened = ((entry, device.vault.open(entry)[1] or b"") for entry in device.entries())
        self.keys[topic] |= {entry.wrapped_key for entry, words in opened if topic.encode() in words}

    @rule(at=devices, topic=topics)
    def retract(self, at, topic):
        for record in self.devices[at].memory.list():
            if topic in record.statement:
                self.devices[at].memory.retract(record.id, reason=f"Not {topic} after all.")
                self.retracted.add(topic)

    @rule(at=devices, topic=topics)
    def forget(self, at, topic):
        if DECISIONS[topic] in self.devices[at].words():
            self.devices[at].forget(session=topic)
            self.erased.add(topic)
            self.erased_on[at].add(topic)

    @rule(at=devices, mode=st.sampled_from(["both", "both", "push", "pull", "repair"]), bound=st.none() | st.just(1))
    def sync(self, at, mode, bound):
        self.devices[at].sync(mode, bounds=Bounds(events_pushed=bound, packs_pulled=bound))
        self.trash |= self.remote.objects | self.whole

    @rule(at=devices)
    def sync_plainly(self, at):
        self.sync(at, "both", None)

    @rule(at=devices, after=st.integers(0, 5), error=st.sampled_from([Crash, StorageUnavailable]), done=st.booleans())
    def sync_and_fail(self, at, after, error, done):
        device, journal = self.devices[at], self.devices[at].cache.load(JOURNAL)
        self.remote.fail(after, error, takes_effect=done)
        with suppress(error):
            device.sync()
        self.remote.fail(-1)
        if error is Crash:
            device.cache.save(JOURNAL, journal or b"{}")
            device.restart()

    @precondition(lambda self: self.remote.objects)
    @rule(pick=picks, fault=st.sampled_from(["late", "half-copied", "lost", "conflict copy"]))
    def spoil_an_object(self, pick, fault):
        objects = self.remote.objects
        name = list(objects)[pick % len(objects)]
        if fault == "late":
            self.remote.late.add(name)
        elif fault == "half-copied":
            self.whole.setdefault(name, objects[name])
            objects[name] = objects[name][: len(objects[name]) // 2]
        elif fault == "lost":
            del objects[name]
        else:
            objects[f"{name}.conflict"] = b"a copy"

    @precondition(lambda self: self.trash)
    @rule(pick=picks)
    def bring_back_an_old_object(self, pick):
        name = list(self.trash)[pick % len(self.trash)]
        self.remote.objects[name] = self.trash[name]

    @rule()
    def wipe_the_remote(self):
        self.remote.objects.clear()

    @rule()
    def let_the_remote_catch_up(self):
        self.remote.heal()
        self.remote.objects |= self.whole
        self.whole = {}

    @rule(at=devices)
    def lose_the_caches(self, at):
        self.devices[at].cache = InMemoryCache()
        self.devices[at].restart()

    @rule(at=devices, source=devices)
    def swap_a_device_for_a_copy_of_another(self, at, source):
        """Only when the other holds all that it holds, since nothing can save what existed nowhere else."""
        device, original = self.devices[at], self.devices[source]
        entries, cache = original.entries(), original.cache
        if {each.event_id for each in device.entries()} <= {each.event_id for each in entries}:
            device.store, device.cache = InMemoryEventStore(), InMemoryCache()
            device.store.append(entries)
            for name in cache.names():
                device.cache.save(name, cache.load(name))
            device.restart()

    @invariant()
    def a_device_never_gets_back_what_it_erased(self):
        for device, erased in zip(self.devices, self.erased_on, strict=True):
            assert not [topic for topic in erased if DECISIONS[topic] in device.words()]

    def teardown(self):
        self.let_the_remote_catch_up()
        for device in self.devices * 2:
            device.sync()
        newcomer = Device("newcomer", self.remote)
        everyone = [newcomer, *self.devices]
        results = [device.sync() for device in everyone]
        assert [(each.pushed, each.problems) for each in results] == [(0, [])] * 4
        assert [each.pulled for each in results[1:]] == [0] * 3

        kept = {(DECISIONS[topic], topic in self.retracted) for topic in self.said - self.erased}
        for device in everyone:
            records = device.memory.list(status="all", all_projects=True)
            assert records == newcomer.memory.list(status="all", all_projects=True)
            found = [(each.source.quote, each.status == "retracted") for each in records if each.status != "erased"]
            assert sorted(found) == sorted(kept)
            assert sorted(each.event_id for each in device.entries()) == sorted(
                each.event_id for each in newcomer.entries()
            )
            assert not [topic for topic in self.erased if topic in device.words()]
            assert not device.memory.verify().problems
        assert not any(self.remote.holds(key) for topic in self.erased for key in self.keys[topic])


def test_devices_converge_whatever_happens(monkeypatch):
    # Merging packs is the riskiest step, so it has to come up within a short run.
    monkeypatch.setattr(outbox, "_MOST_SMALL_PACKS", 4)
    run_state_machine_as_test(Fleet, settings=settings(stateful_step_count=40))
