import hashlib
from datetime import timedelta

import pytest

from carpeos.app.sync import Bounds
from carpeos.app.sync.frames import frame, unframe
from carpeos.app.sync.journal import JOURNAL
from carpeos.errors import StorageUnavailable
from carpeos_adapters.storage.in_memory import InMemoryEventStore
from tests.sync.devices import KEY, Crash, Device, Remote, settle

CENTS, TUESDAYS, SECRET = "Prices are stored in cents.", "Releases go out on Tuesdays.", "We buy Quokkazephyr in March."


def named_by_hash(data):
    return {f"{hashlib.sha256(data).hexdigest()}.pack": data}


def wrapped_keys(device, word):
    return [each.wrapped_key for each in device.entries() if word.encode() in (device.vault.open(each)[1] or b"")]


def test_an_idle_sync_is_one_listing(desktop, laptop, remote):
    desktop.memory.remember(CENTS)
    settle(desktop, laptop)
    remote.requests.clear()
    result = laptop.sync()
    assert (result.pushed, result.pulled, remote.requests) == (0, 0, ["list"])


def test_one_new_event_costs_two_requests_on_each_side(desktop, laptop, remote):
    settle(desktop, laptop)
    remote.requests.clear()
    desktop.memory.capture("Running the tests.", speaker="assistant")
    assert (desktop.sync().pushed, laptop.sync().pulled) == (1, 1)
    assert remote.requests == ["list", "put", "list", "get"]


def test_status_counts_the_outbox_and_names_the_devices_without_a_request(desktop, laptop, remote):
    settle(desktop, laptop)
    laptop.memory.remember(CENTS)
    remote.requests.clear()
    status = laptop.status()
    assert status.outbox == len(laptop.entries()) > 0
    assert ({each.name for each in status.devices}, remote.requests) == ({"desktop", "laptop"}, [])


def test_a_device_with_nothing_to_send_still_makes_contact_twice_a_day(desktop, laptop):
    settle(desktop, laptop)
    laptop.now += timedelta(hours=13)
    settle(laptop, desktop)
    seen = {each.name: each.seen_at for each in desktop.status().devices}
    assert laptop.now - seen["laptop"] < timedelta(minutes=1)


def test_a_pull_writes_nothing_to_the_remote(desktop, laptop, remote):
    desktop.memory.remember(CENTS)
    desktop.sync()
    laptop.memory.remember(TUESDAYS)
    before = dict(remote.objects)
    laptop.sync("pull")
    assert (laptop.statements(), remote.objects) == ([CENTS, TUESDAYS], before)


def test_a_reversal_made_on_another_device_outdates_the_older_memory(desktop, laptop):
    desktop.hears("Always use npm in this repo.")
    laptop.memory.capture("From now on use pnpm instead of npm.")
    settle(desktop, laptop)
    for device in (desktop, laptop):
        assert [each.statement for each in device.memory.list(status="outdated")] == ["Always use npm in this repo."]


def test_packs_stay_few_however_often_devices_sync(desktop, laptop, remote):
    most = 0
    for number in range(120):
        device = (desktop, laptop)[number % 2]
        device.memory.capture(f"Step {number} is done.", speaker="assistant")
        device.sync()
        most = max(most, len(remote.objects))
    newcomer = Device("newcomer", remote)
    assert newcomer.sync().pulled == 120
    assert most <= 33


def test_a_wiped_remote_is_filled_again_by_any_device(desktop, laptop, remote):
    desktop.memory.remember(CENTS)
    settle(desktop, laptop)
    remote.objects.clear()
    laptop.sync()
    newcomer = Device("newcomer", remote)
    newcomer.sync()
    assert newcomer.statements() == laptop.statements() == [CENTS]


def test_losing_the_journal_costs_a_download_and_sends_nothing_twice(desktop):
    desktop.memory.remember(CENTS)
    desktop.sync()
    desktop.cache.delete(JOURNAL)
    result = desktop.sync()
    assert (result.pushed, result.pulled) == (0, 0)


def test_a_log_put_back_from_an_older_copy_gets_the_rest_again(desktop):
    desktop.memory.remember(CENTS)
    older = desktop.entries()
    desktop.memory.remember(TUESDAYS)
    desktop.sync()
    desktop.store = InMemoryEventStore()
    desktop.store.append(older)
    desktop.restart()
    desktop.memory.remember(SECRET)
    assert desktop.sync().pushed == 3
    assert desktop.statements() == [CENTS, TUESDAYS, SECRET]


def test_what_was_sealed_with_an_older_key_goes_out_under_the_newest(remote, laptop):
    stale = Device("stale", remote, keys=(bytes(32),))
    stale.memory.remember(CENTS)
    joined = Device("joined", remote, keys=(bytes(32), KEY))
    joined.store.append(stale.entries())
    settle(joined, laptop)
    assert laptop.statements() == [CENTS]


def _without_last_entry(data):
    return named_by_hash(data[:5] + frame(list(unframe(data[5:]))[:-1]))


def _by_a_stranger(_):
    stranger = Device("stranger", Remote(), keys=(bytes(32),))
    stranger.memory.remember(SECRET)
    stranger.sync()
    return stranger.remote.objects


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: {f"{'0' * 64}.pack": data}, "half-copied or was changed"),
        (lambda data: named_by_hash(data[:-9]), "ends inside an entry"),
        (lambda data: named_by_hash(b""), "not a pack"),
        (lambda data: named_by_hash(data[:4] + b"\x02" + data[5:]), "later release"),
        (lambda data: named_by_hash(data[:5] + frame(list(unframe(data[5:]))[1:])), "entries were changed"),
        (_without_last_entry, "entries were changed"),
        (_by_a_stranger, "another key"),
    ],
)
def test_a_bad_object_is_named_and_blocks_no_other(desktop, laptop, remote, spoil, cause):
    desktop.memory.remember(CENTS)
    desktop.sync()
    bad = spoil(*remote.objects.values())
    remote.objects |= bad
    laptop.memory.remember(TUESDAYS)
    result = laptop.sync()
    (problem,) = result.problems
    assert problem.name in bad and cause in problem.cause
    assert result.pushed and laptop.statements() == [CENTS, TUESDAYS]
    assert laptop.status().problems == (problem,)


def test_one_object_that_cannot_be_fetched_blocks_no_other_and_is_never_deleted(desktop, laptop, remote):
    for statement in (CENTS, TUESDAYS):
        desktop.memory.remember(statement)
        desktop.sync()
    before = set(remote.objects)
    remote.fail(after=1)
    assert len(laptop.sync("repair").problems) == len(laptop.statements()) == 1
    assert before <= set(remote.objects)


def test_files_that_are_not_named_as_packs_are_left_alone(desktop, remote):
    remote.objects |= {".DS_Store": b"x", "notes/a.pack": b"y"}
    assert not desktop.sync("repair").problems
    assert {".DS_Store", "notes/a.pack"} <= set(remote.objects)


def test_repair_replaces_a_pack_that_rotted_after_it_was_sent(desktop, laptop, remote):
    desktop.memory.remember(CENTS)
    desktop.sync()
    remote.objects = {name: data[:-1] for name, data in remote.objects.items()}
    assert desktop.sync("repair").pushed == 3
    assert not laptop.sync().problems and laptop.statements() == [CENTS]


def test_bounded_runs_get_there_in_the_end(desktop, laptop):
    desktop.memory.remember(CENTS)
    pushes = [desktop.sync(bounds=Bounds(events_pushed=1)) for _ in range(3)]
    pulls = [laptop.sync(bounds=Bounds(seconds=0)) for _ in range(3)]
    expected = [(1, False), (1, False), (1, True)]
    assert [(each.pushed, each.is_complete) for each in pushes] == expected
    assert [(each.pulled, each.is_complete) for each in pulls] == expected
    assert laptop.statements() == [CENTS]


def test_erasure_takes_the_keys_from_the_remote_its_conflict_copies_and_other_devices(desktop, laptop, remote):
    desktop.memory.remember(CENTS)
    secret = desktop.memory.remember(SECRET)
    settle(desktop, laptop)
    remote.objects |= {name.replace(".", " (conflicted copy)."): data for name, data in remote.objects.items()}
    keys = wrapped_keys(desktop, "Quokkazephyr")
    assert keys and all(map(remote.holds, keys))
    desktop.forget(secret.id)
    assert desktop.status().packs_holding_erased == 1
    settle(desktop, laptop)
    assert not any(map(remote.holds, keys))
    assert "Quokkazephyr" not in laptop.words() and laptop.statements() == [CENTS]


def test_a_pack_that_comes_back_from_the_trash_is_cut_again(desktop, laptop, remote):
    secret = desktop.memory.remember(SECRET)
    desktop.sync()
    old, keys = dict(remote.objects), wrapped_keys(desktop, "Quokkazephyr")
    desktop.forget(secret.id)
    settle(desktop, laptop)
    remote.objects |= old
    laptop.sync()
    assert not any(map(remote.holds, keys)) and "Quokkazephyr" not in laptop.words()


def test_erased_words_from_an_offline_device_never_touch_the_log(desktop, laptop):
    for device in (desktop, laptop):
        device.hears(SECRET)
    desktop.forget(matching="Quokkazephyr")
    laptop.sync()
    never_rewritten = desktop.store.head().generation
    assert desktop.sync().pulled
    assert "Quokkazephyr" not in desktop.words() and desktop.store.head().generation == never_rewritten


def test_a_push_alone_sends_nothing_that_was_erased_elsewhere(desktop, laptop, remote):
    for device in (desktop, laptop):
        device.hears(SECRET)
    desktop.memory.remember(CENTS)
    desktop.forget(matching="Quokkazephyr")
    desktop.sync()
    keys = wrapped_keys(laptop, "Quokkazephyr")
    assert laptop.sync("push").pulled == 1
    assert not any(map(remote.holds, keys)) and CENTS not in laptop.statements()
    laptop.sync("pull")
    assert laptop.statements() == [CENTS]


def test_what_an_offline_device_built_on_erased_words_goes_too(desktop, laptop):
    said = "We decided to buy Quokkazephyr in March."
    desktop.restart(formation="off")
    desktop.hears(said)
    desktop.forget(matching="Quokkazephyr")
    laptop.hears(said)
    memory = laptop.memory_about("Quokkazephyr")
    laptop.memory.reword(memory.id, "The Quokkazephyr deal closes in spring.")
    laptop.memory.decide_claim(memory.id, rationale="Quokkazephyr agreed.")
    settle(laptop, desktop)
    assert "Quokkazephyr" not in desktop.words() + laptop.words()


@pytest.mark.parametrize("error", [Crash, StorageUnavailable])
@pytest.mark.parametrize("takes_effect", [False, True])
@pytest.mark.parametrize("step", range(4))
def test_an_erasure_cut_short_at_any_request_loses_nothing_and_is_finished(desktop, remote, step, takes_effect, error):
    desktop.memory.remember(CENTS)
    secret = desktop.memory.remember(SECRET)
    desktop.sync()
    keys = wrapped_keys(desktop, "Quokkazephyr")
    desktop.forget(secret.id)
    remote.fail(step, error, takes_effect=takes_effect)
    with pytest.raises(error):
        desktop.sync()
    newcomer = Device("newcomer", remote)
    newcomer.sync("pull")
    assert CENTS in newcomer.statements()
    desktop.restart()
    desktop.sync()
    assert not any(map(remote.holds, keys))
