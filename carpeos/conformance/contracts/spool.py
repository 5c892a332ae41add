"""The contract of `Spool`."""

from collections.abc import Callable, Sequence
from pathlib import Path

from hypothesis import strategies as st

from carpeos.conformance.properties import expect_equal, expect_no_trace, requirement
from carpeos.domain.turn import Turn
from carpeos.ports import Spool

Open = Callable[[Path, Sequence[Turn]], Spool]

_TEXTS = ("Keep the marmalade protocol.", "yes", "決済には PostgreSQL を使う。", 'Two\nlines, and a "quote".')
_TURNS = [Turn(text=text, session_id="s1") for text in _TEXTS]
_turns = st.lists(st.sampled_from(_TURNS), min_size=1, max_size=5)


@requirement("SPOOL-1", (_TURNS,), turns=_turns)
def captures_wait_in_order_and_open_alike_each_time(open_spool: Open, folder: Path, turns: list[Turn]) -> None:
    open_spool(folder, turns)
    first, second = (
        [turn for ticket in spool.pending() for turn in spool.open(ticket)]
        for spool in (open_spool(folder, []), open_spool(folder, []))
    )
    expect_equal([turn.text for turn in first], [turn.text for turn in turns], "The captured texts")
    expect_equal(second, first, "The turns on a second opening")


@requirement("SPOOL-2", (_TURNS,), turns=_turns)
def discarding_removes_one_capture_and_can_be_repeated(open_spool: Open, folder: Path, turns: list[Turn]) -> None:
    spool = open_spool(folder, turns)
    gone, *kept = spool.pending()
    spool.discard(gone)
    spool.discard(gone)
    expect_equal(list(open_spool(folder, []).pending()), kept, "The tickets that are left")
    expect_equal(list(spool.open(gone)), [], "The turns of a ticket that another reader discarded")


@requirement("SPOOL-3")
def it_is_sealed_at_rest(open_spool: Open, folder: Path) -> None:
    open_spool(folder, _TURNS)
    expect_no_trace(folder, _TEXTS[0].encode(), "a capture in the clear")
