"""Sixteen processes at once."""

from tests.faults.jobs import SECRET, Erasure

CROWD = 16


def expect_all_succeeded(endings):
    assert [ended for ended in endings if ended.status or ended.stderr] == []


def test_hooks_that_make_a_new_home_together_agree_on_one_key(site):
    texts = [f"Please look at ticket {number}." for number in range(CROWD)]
    expect_all_succeeded(site.forker(*map(site.hook, texts)))
    assert site.state().texts == dict.fromkeys(texts, 1)


def test_hooks_writers_and_readers_share_a_new_home(site):
    typed = [f"Never deploy service{number} on Fridays." for number in range(6)]
    stated = [f"Team{number} owns module{number}." for number in range(5)]
    calls = [*map(site.hook, typed), *(site.call("remember", text) for text in stated)]
    calls += [site.call("memory", "search", "deploy", "--include-evidence")] * (CROWD - len(calls))
    expect_all_succeeded(site.forker(*calls[::2], *calls[1::2]))
    state = site.state()
    assert state.texts == dict.fromkeys(typed + stated, 1)
    assert [(statement, repeats) for _, statement, repeats in state.memories] == [
        (t, 0) for t in sorted(typed + stated)
    ]


def test_readers_take_in_each_capture_once_while_another_process_erases(site):
    job = Erasure(site)
    site.types(*(f"Please look at ticket {number}." for number in range(2, 10)))
    readers = [site.call("memory", "search", "Zanzibarqux ticket", "--include-evidence"), site.call("catch-up")] * 4
    expect_all_succeeded(site.forker(*readers, job.call, *readers[1:]))
    assert SECRET not in job.expect_sound().texts
