"""No clock lets a turn outdate, or an erasure swallow, what is said after it."""

from datetime import UTC, datetime, timedelta

import pytest

from carpeos import InvalidInput
from carpeos_adapters import InMemoryCache, InMemoryEventStore, NaClVault, in_memory
from tests.core.talk import said
from tests.support import statements

NPM, PNPM = "From now on use npm instead of pnpm.", "From now on use pnpm instead of npm."
NOW = datetime(2026, 6, 1, tzinfo=UTC)


class Clock:
    def __init__(self, ahead):
        self.now, self.ahead = NOW, ahead

    def __call__(self):
        self.now += timedelta(seconds=1)
        return self.now + self.ahead

    def put_right(self):
        self.ahead = timedelta(0)


@pytest.fixture(params=[timedelta(hours=1), timedelta(days=4000)])
def clock(request):
    return Clock(request.param)


class Waiting(dict):
    """A spool."""

    def pending(self):
        return list(self)

    def open(self, ticket):
        return [self[ticket]]

    def discard(self, ticket):
        del self[ticket]


def restarted(clock):
    """Two memories on one log, as two processes are."""
    ports = {"store": InMemoryEventStore(), "cache": InMemoryCache(), "vault": NaClVault(bytes(32)), "clock": clock}
    return in_memory(**ports), in_memory(**ports)


def test_what_is_said_once_the_clock_is_right_wins_and_keeps_its_true_date(clock):
    fast, right = restarted(clock)
    fast.capture(NPM)
    assert statements(fast.list()) == [NPM]
    clock.put_right()
    right.capture(PNPM)
    (rule,) = right.list()
    assert (rule.statement, rule.said_at.date()) == (PNPM, NOW.date())
    right.remember("From now on use yarn instead of pnpm.")
    assert len(right.list()) == 1
    assert "yarn" in right.brief()


def test_a_retraction_holds_against_a_later_date(clock):
    fast, right = restarted(clock)
    fast.capture(NPM)
    clock.put_right()
    right.list()
    right.capture(NPM, session_id="another")
    right.retract(right.list()[0].id)
    assert right.list() == []


def test_an_erasure_by_a_fast_clock_spares_what_is_said_later_and_nothing_earlier(clock):
    fast, right = restarted(clock)
    fast.capture(NPM)
    fast.erase(fast.plan_erasure(project=fast.place.path))
    clock.put_right()
    right.capture(PNPM)
    right.remember("Never deploy on Fridays.")
    assert right.ingest([said("Always sign commits.")]).erased == 1
    assert len(right.list()) == 2


def test_of_two_captures_that_wait_the_one_from_the_future_came_first():
    spool = Waiting(right=said(PNPM, said_at=NOW), fast=said(NPM, 2, said_at=NOW + timedelta(days=1)))
    assert statements(in_memory(spool=spool, clock=Clock(timedelta(0))).list()) == [PNPM]


def test_a_turn_dated_ahead_counts_as_said_now_or_is_left_out_by_name():
    memory = in_memory(clock=Clock(timedelta(0)))
    intake = memory.ingest([said(NPM, on, said_at=NOW + timedelta(hours=hours)) for on, hours in ((1, 9), (2, 900))])
    assert (intake.turns, intake.postdated) == (1, 1)
    memory.capture(PNPM)
    assert statements(memory.list()) == [PNPM]
    with pytest.raises(InvalidInput, match="clock"):
        memory.capture(NPM, said_at=NOW + timedelta(days=9))


@pytest.mark.parametrize("act", ["retract", "reject"])
def test_what_is_struck_out_and_said_again_in_its_session_is_in_force(memory, act):
    memory.capture(NPM)
    getattr(memory, act)(memory.list()[0].id)
    assert memory.list() == []
    memory.capture(NPM)
    assert statements(memory.list()) == [NPM]
