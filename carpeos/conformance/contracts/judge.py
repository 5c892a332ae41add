"""The contract of `RelationJudge`. How well it judges is measured by the benchmarks, not here."""

from collections.abc import Callable
from itertools import permutations
from pathlib import Path
from typing import get_args

from hypothesis import strategies as st

from carpeos.conformance.contracts.extractor import expect_a_fixed_policy
from carpeos.conformance.properties import expect, expect_equal, requirement
from carpeos.domain.relation import Bearing
from carpeos.ports import RelationJudge

Make = Callable[[], RelationJudge]

_STATEMENTS = [
    "Always use npm.",
    "Always use pnpm.",
    "Never use npm.",
    "Never deploy on Fridays.",
    "今後は npm を使う。",
]
_statements = st.lists(st.sampled_from(_STATEMENTS) | st.text(min_size=1, max_size=12), max_size=5, unique=True)


@requirement("JUDGE-1")
def its_policy_is_fixed_and_ranks_below_people(make: Make, _: Path) -> None:
    expect_a_fixed_policy(make().policy, make().policy)


@requirement("JUDGE-2", (_STATEMENTS,), statements=_statements)
def the_shortlist_pairs_a_fresh_statement_with_another(make: Make, _: Path, statements: list[str]) -> None:
    fresh = statements[:1]
    allowed = {pair for pair in permutations(statements, 2) if fresh[0] in pair}
    expect_equal(set(make().shortlist(statements, fresh)) - allowed, set(), "The pairs that were not asked for")


@requirement("JUDGE-3", (_STATEMENTS,), statements=_statements)
def each_pair_gets_one_known_verdict(make: Make, _: Path, statements: list[str]) -> None:
    pairs = list(permutations(statements, 2))
    verdicts = list(make().compare(pairs))
    expect_equal(len(verdicts), len(pairs), "The number of verdicts")
    expect(set(verdicts).issubset(get_args(Bearing)), f"each verdict is one of {', '.join(get_args(Bearing))}")
