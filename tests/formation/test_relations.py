from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos.domain.policies.pair_rules import Link, Stated, find_links


def in_order(texts):
    return [Stated(str(n), text, datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=n)) for n, text in enumerate(texts)]


def links_among(*texts):
    stated = in_order(texts)
    return set(find_links(stated, [each.id for each in stated]))


@pytest.mark.parametrize(
    ("earlier", "later", "relation"),
    [
        ("Use Postgres for carts.", "We're going with PostgreSQL for carts.", "repeats"),
        ("Sessions expire after 60 seconds.", "Sessions expire after one minute.", "repeats"),
        ("Use pnpm.", "Use pnpm, not yarn.", "repeats"),
        ("Use Postgres for carts.", "Use Postgres for carts because refunds need locking.", "resembles"),
        ("Use Postgres for carts.", "Use MySQL for carts.", "contradicts"),
        ("Lines never exceed 80 characters.", "Lines never exceed 100 characters.", "contradicts"),
        ("Use the old billing API.", "Use the new billing API.", None),
        ("Copy rows from staging to prod.", "Copy rows to staging from prod.", None),
        ("Billing calls shipping.", "Shipping calls billing.", None),
        ("Use Ruff for formatting.", "Use Ruff for linting.", None),
        ("Shard 1 keeps logs for 7 days.", "From now on shard 2 keeps logs for 9 days.", None),
        ("npm publish happens only in CI.", "Always use pnpm.", None),
        ("BigQuery scans need a partition filter.", "We settled on Postgres, so stop suggesting Mongo.", None),
        ("If a test fails, tell me.", "Don't tell me, just do it.", None),
    ],
)
def test_how_a_later_statement_bears_on_an_earlier(earlier, later, relation):
    assert links_among(earlier, later) == ({Link("0", "1", relation)} if relation else set())


def test_each_change_of_mind_contradicts_the_one_before():
    assert links_among("Use npm.", "Use yarn.", "Use npm.") == {
        Link("0", "1", "contradicts"),
        Link("1", "2", "contradicts"),
    }


def test_statements_made_at_one_moment_still_conflict():
    moment = datetime(2026, 1, 1, tzinfo=UTC)
    stated = [Stated("b", "Use npm.", moment), Stated("a", "Use yarn.", moment)]
    assert list(find_links(stated, ["b"])) == [Link("a", "b", "contradicts")]


def test_many_rules_of_one_shape_all_stay():
    assert links_among(*(f"앞으로 서버 {n}번에는 절대 키 {n * 3}번을 두지 마." for n in range(300))) == set()


WORDS = """use never stop npm pnpm Postgres MySQL for carts shard 2 30 days from to now instead of , it that change
    pull request at most Zorp over and because 今後 タブ ではなく 말고 不要 keep logs"""
STATEMENTS = [
    *("Use npm.", "Back to npm.", "From now on use pnpm instead of npm.", "Never use npm.", "Use Postgres for carts."),
    *(
        "Carts are moving to MySQL.",
        "Keep logs for 30 days.",
        "Now keep logs for two weeks.",
        "Never bump the version.",
    ),
    *("Always bump the version.", "A PR needs at least 2 approvals.", "Pull requests now need at least 3 approvals."),
    *("Shard 2 uses Redis.", "Shard two uses Valkey now."),
]
statements = st.sampled_from(STATEMENTS) | st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join)


@given(st.lists(statements, min_size=2, max_size=12), st.data())
def test_links_are_the_same_in_whatever_order_statements_arrive(texts, data):
    arrivals = data.draw(st.permutations(in_order(texts)))
    one_by_one = [link for n, each in enumerate(arrivals) for link in find_links(arrivals[: n + 1], [each.id])]
    assert len(one_by_one) == len(set(one_by_one))
    assert set(one_by_one) == links_among(*texts)
