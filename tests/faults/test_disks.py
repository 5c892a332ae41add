"""A disk that fills up, or cannot be written to. CARPEOS_DISK_SIZES=40 tries that many sizes for each job."""

import os
from random import Random

import pytest

from tests.faults.jobs import DECISIONS, JOBS, Capture, CatchUp, Erasure

SIZES = int(os.environ.get("CARPEOS_DISK_SIZES", "2"))
PAGE = 4096
# The site moves onto a tmpfs with so much room to spare, and afterwards moves back as the job left it.
CRAMP = """
cp -a "$1" "$1.aside"; mount -t tmpfs tmpfs "$1"; cp -a "$1.aside/." "$1"; rm -r "$1.aside"
mount -o remount,size=$(( $(df --output=used -B1 "$1" | tail -n 1) + $2 )) "$1"
"""
RELEASE = 'cp -a "$1" "$1.aside"; umount "$1"; rm -r "$1"; mv "$1.aside" "$1"'


def run_with_little_room(site, call, room):
    if not site.forker.can_mount:
        return site.run(call, file_size=room)
    site.shell(CRAMP, site.root, str(room))
    ended = site.run(call)
    site.shell(RELEASE, site.root)
    return ended


def expect_a_clear_refusal(ended, *causes):
    assert ended.status == 1, ended
    error = ended.answer["error"]
    assert error["code"] == "storage_unavailable", error
    assert any(cause in error["message"].lower() for cause in causes), error


@pytest.mark.parametrize("kind", JOBS)
def test_a_full_disk_is_named_and_loses_nothing(kind, site):
    job, random = kind(site), Random(kind.__name__)
    wanted = job.finish()
    # From no room at all to about two databases, evenly on a log scale.
    for room in [0, *(PAGE * int(2 ** (10 * (step + random.random()) / (SIZES - 1))) for step in range(SIZES - 1))]:
        print(f"{room} bytes of room")
        site.put_back()
        ended = run_with_little_room(site, job.call, room)
        state = job.expect_sound()
        if kind is Capture:
            assert (ended.status, ended.stdout) == (0, "")
            assert state.texts[job.text] == (ended.stderr == "") and (room or ended.stderr)
            continue
        # DuckDB may give back a block as it goes, so only a copy of the log is sure to need room.
        if ended.status or (isinstance(job, Erasure) and not room):
            expect_a_clear_refusal(ended, "no space", "too large")
        assert (job.finish() if ended.status else state) == wanted


@pytest.fixture
def make_read_only(site):
    if site.forker.can_mount:
        yield lambda: site.shell('mount --bind "$1" "$1"; mount -o remount,bind,ro "$1"', site.home)
        site.shell('umount "$1"', site.home)
    elif os.geteuid():
        yield lambda: site.shell('chmod -R a-w "$1"', site.home)
        site.shell('chmod -R u+w "$1"', site.home)
    else:
        pytest.skip("Nothing is read-only to root without a mount namespace.")


def test_a_read_only_home_refuses_writes_clearly_and_never_breaks_a_hook(site, make_read_only):
    job = CatchUp(site)
    make_read_only()
    for call in (site.call("remember", "Never deploy on Fridays."), site.call("forget", job.secret_id, "--yes")):
        expect_a_clear_refusal(site.run(call), "read-only", "permission denied")
    for ended in site.forker(site.hook("Hello."), site.call("recall-hook", "--provider", "claude", stdin="{}")):
        assert ended.status == 0
        assert "Traceback" not in ended.stderr
    assert "Read-only" in (ended := site.run(site.hook("Hello."))).stderr or "Permission" in ended.stderr


def test_a_read_only_home_that_has_caught_up_can_be_read_and_verified(site, make_read_only):
    CatchUp(site).finish()
    make_read_only()
    assert [each["statement"] for each in site.ask("memory", "search", "database")["results"]] == DECISIONS[1:]
    assert site.ask("verify")["problems"] == []


def test_a_capture_that_is_lost_on_a_full_disk_is_told_by_doctor(site):
    site.types("Hello.")
    assert run_with_little_room(site, site.hook("Thanks."), 0).status == 0
    assert "is lost" in str(site.ask("doctor", "--hosts", "none")["warnings"])
    assert "is lost" not in str(site.ask("doctor", "--hosts", "none", "--clear-errors")["warnings"])


def test_reads_hide_what_was_forgotten_while_there_is_no_room_to_purge_it(site):
    job = Erasure(site)
    site.ask("config", "set", "recall_seconds", 120)
    site.ask("catch-up")
    cramped = [
        job.call,
        site.call("memory", "search", "Zanzibarqux release database", "--include-evidence"),
        site.call("memory", "list", "--status", "all"),
        site.call("recall-hook", "--provider", "claude", stdin='{"hook_event_name": "SessionStart"}'),
    ]
    if not site.forker.can_mount:
        pytest.skip("Only a small file system refuses a second database and takes a small write.")
    site.shell(CRAMP, site.root, str(100_000))
    forgetting, *reads = map(site.run, cramped)
    site.shell(RELEASE, site.root)
    expect_a_clear_refusal(forgetting, "hidden from every read")
    for ended in reads:
        assert ended.status == 0 and "MongoDB" in ended.stdout and "Zanzibarqux" not in ended.stdout, ended
    job.expect_erased(site.state())
