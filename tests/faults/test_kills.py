"""`kill -9` in the middle of each job. CARPEOS_KILLS=1000 makes a long run, and `-s` shows the counts."""

import os
from collections import Counter
from random import Random

import pytest

from tests.faults.jobs import JOBS, Capture

KILLS_PER_JOB = -(-int(os.environ.get("CARPEOS_KILLS", "10")) // len(JOBS))
MOST_IN_A_ROW = 4


@pytest.fixture
def kills(kind):
    """Counts only the signals that reached a process while it was at work."""
    yield (counted := Counter())
    print(f"\n{kind.__name__}: {counted.total()} kills, {dict(counted)}")


@pytest.mark.parametrize("kind", JOBS)
def test_a_killed_job_loses_and_doubles_nothing_and_can_be_run_again(kind, site, kills):
    job, random = kind(site), Random(kind.__name__)
    seconds, steps = site.run(job.call).seconds, 64
    wanted = job.expect_sound()
    while kills.total() < KILLS_PER_JOB:
        site.put_back()
        # Each run after the first is killed while it clears up after the one before.
        faults = []
        for _ in range(min(random.randint(1, MOST_IN_A_ROW), KILLS_PER_JOB - kills.total())):
            name, value = random.choice(
                [("kill_after", random.random() * seconds), ("kill_at_step", random.randint(1, steps))]
            )
            ended = site.run(job.call, **{name: value})
            faults.append((name, value))
            if not ended.was_killed:
                if len(faults) == 1:
                    steps, seconds = (value, seconds) if name == "kill_at_step" else (steps, 0.9 * seconds)
                break
            kills[name] += 1
        try:
            state = job.expect_sound()
            if kind is Capture:
                assert (ended.status == 0) <= state.texts[job.text] <= len(faults)
            else:
                assert job.finish() == wanted
        except BaseException as error:
            error.add_note(f"After {faults}")
            raise
