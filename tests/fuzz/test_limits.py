"""Where and until when a rule holds, as said in a prompt or given to `--until`."""

import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from carpeos import Place
from carpeos.app.filters import read_time
from carpeos.domain.policies.text.limits import limits_in
from carpeos.errors import InvalidInput
from carpeos_adapters import in_memory
from carpeos_adapters.exports.agents_md import agents_md
from tests.fuzz.texts import expect_one_block, made_of

DATES = ["9999-12-31", "0001-01-01", "0000-00-00", "2028-02-29", "2026-02-30", "٢٠٢٧-٠١-٠١"]
ENDS = st.sampled_from(
    [
        *(
            f"until {each}"
            for each in (*DATES, "Feb 29", "31 June", "0 May 2099", "next Sunday", "the end of December")
        ),
        *("for the next 99 months", "for the next ٣ days", "for the next ſix weeks", "until ſun", "until frİday"),
        *(
            "until aprİl",
            "until ſep 3",
            "this year",
            "bis zum Freitag",
            "金曜日まで",
            "on this branch",
            "in this folder",
        ),
    ]
)
ZONES = st.sampled_from([timezone(timedelta(hours=hours)) for hours in (-12, 0, 14)])
TIMES = st.datetimes(datetime(1970, 1, 1), datetime(2199, 12, 31), timezones=ZONES)  # noqa: DTZ001


@given(
    st.lists(ENDS | made_of("until ", "next ", "the ", "no ", "before ", "'", "1", "May ", most=4), max_size=4), TIMES
)
def test_any_words_give_the_end_of_a_day_or_none(words, said_at):
    until = limits_in(" ".join(words), said_at).until
    assert until is None or (until.hour, until.utcoffset()) == (23, said_at.utcoffset())


@pytest.fixture(params=["WEST+8", "EAST-9"])
def local_zone(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


@given(ENDS, made_of("spike", most=3))
@example("until 9999-12-31", "")
@example("until frıday", "")
def test_any_limit_is_stored_and_told(local_zone, end, branch):
    memory = in_memory(place=Place(path="/code/shop", branch=branch or None))
    memory.capture(f"Never deploy the billing service {end}.", said_at=datetime(2026, 3, 2, tzinfo=UTC))
    expect_told(memory)


@given(st.builds(str.__add__, st.sampled_from(DATES), st.sampled_from(["", "T23:59", "T23:59Z", "T00:00+14:00", "x"])))
@example("9999-12-31T23:59Z")
def test_any_end_date_is_stored_and_told_or_refused(local_zone, text):
    memory = in_memory()
    with suppress(InvalidInput):
        memory.remember("Never deploy the billing service.", until=read_time(text, end_of_day=True))
    expect_told(memory)


def expect_told(memory):
    assert all(each.to_json() for each in memory.list(status="all")) and memory.verify().problems == ()
    expect_one_block(memory.brief())
    assert agents_md(memory, task="", max_items=None, max_characters=8000).count("\n- ") == len(memory.list())


@pytest.mark.parametrize("piece", ["until ", "until the the ", "no ", " ", "1"])
def test_an_end_is_found_after_a_very_long_prompt(piece):
    said = f"{piece * (50_000 // len(piece))}. Freeze it until 2026-04-01."
    assert limits_in(said, datetime(2026, 3, 2, tzinfo=UTC)).until == datetime(2026, 4, 1, 23, 59, 59, tzinfo=UTC)
