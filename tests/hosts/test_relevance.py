"""Which memories a prompt brings up."""

import pytest

from carpeos.app.context.brief import Item
from carpeos.app.context.reminder import relevant
from carpeos_adapters.search.words import query_terms

MEMORIES = {
    "billing": "We decided to use PostgreSQL for the billing service because we need transactions.",
    "pnpm": "From now on use pnpm, never npm.",
    "tests": "Always run the tests before you commit.",
    "migrations": "Always run migrations with Alembic.",
    "retries": "MAX_RETRY_COUNT must never exceed 3.",
    "logs": "ログには顧客のメールアドレスを絶対に出力しないこと。",
}


def brought_up(prompt):
    items = [Item(name, "decision", 0, text, "", None) for name, text in MEMORIES.items()]
    return [item.id for item in relevant(prompt, items, lambda item: False, query_terms)]


@pytest.mark.parametrize(
    ("prompt", "memory"),
    [
        ("Which database does the billing service use?", "billing"),
        ("Install lodash with npm", "pnpm"),
        ("Write a migration for the orders table", "migrations"),
        ("bump maxRetryCount to 5", "retries"),
        ("顧客のメールアドレスをログに追加して", "logs"),
    ],
)
def test_a_prompt_brings_up_what_it_is_about(prompt, memory):
    assert brought_up(prompt) == [memory]


@pytest.mark.parametrize(
    "prompt",
    [
        "Run the tests again.",
        "yes",
        "",
        "?!",
        "We need to use a better name for this service.",
        "Make the header sticky and fix the padding on mobile.",
    ],
)
def test_everyday_words_bring_up_nothing(prompt):
    assert brought_up(prompt) == []


def test_a_prompt_is_not_handed_its_own_words():
    assert brought_up("from now on use pnpm, never npm. Now add lodash.") == []
