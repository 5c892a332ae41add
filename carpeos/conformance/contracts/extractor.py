"""The contract of `Extractor`."""

from collections.abc import Callable
from pathlib import Path
from typing import get_args

from hypothesis import strategies as st

from carpeos.conformance.properties import expect, expect_equal, requirement
from carpeos.domain.candidate import Exchange, Kind, Policy, Span
from carpeos.ports import Extractor

Make = Callable[[], Extractor]

_AGENTS_RANK = 900
_PHRASES = (
    "We decided to use PostgreSQL as the database. ",
    "Never commit to main.\n",
    "Yes, do that. ",
    "Shall we use Redis for the cache? ",
    "今後は pnpm を使ってください。",
    "🙂 ```\nprint(1)\n``` ",
)
_texts = st.lists(st.sampled_from(_PHRASES) | st.text(min_size=1, max_size=12), min_size=1, max_size=4).map("".join)
_exchanges = st.lists(st.builds(Exchange, _texts, st.none() | _texts), max_size=4)


def _lies_in(span: Span, text: str | None) -> bool:
    return 0 <= span.start < span.end <= len(text or "")


def expect_a_fixed_policy(policy: Policy, again: Policy) -> None:
    expect_equal(again, policy, "The policy of a second instance")
    expect(policy.name and 0 < policy.rank < _AGENTS_RANK, f"a policy has a name, and a rank below {_AGENTS_RANK}")


@requirement("EXTRACT-1")
def its_policy_is_fixed_and_ranks_below_people(make: Make, _: Path) -> None:
    expect_a_fixed_policy(make().policy, make().policy)


@requirement("EXTRACT-2", ([Exchange(text, _PHRASES[3]) for text in _PHRASES],), exchanges=_exchanges)
def each_exchange_gets_one_answer_that_points_into_it(make: Make, _: Path, exchanges: list[Exchange]) -> None:
    answers = make().extract(exchanges)
    expect_equal(len(answers), len(exchanges), "The number of answers")
    for exchange, candidates in zip(exchanges, answers, strict=True):
        for each in candidates or ():
            expect(_lies_in(each.span, exchange.text), f"{each.span} lies in its turn")
            expect(
                not each.proposal or _lies_in(each.proposal, exchange.previous), "a proposal lies in the turn before"
            )
            expect(each.kind in get_args(Kind), f"{each.kind!r} is a kind of memory")
