import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos_adapters.search.index import HybridIndex
from carpeos_adapters.search.language import language_of
from carpeos_adapters.storage.in_memory import InMemoryCache
from tests.search.support import EVIDENCE, document, documents, found

ANSWERS = {
    "Keep MAX_RETRY_COUNT at 3 in worker/config.py.": [
        "MAX_RETRY_COUNT",
        "maxRetryCount",
        "retry count",
        "retries",
        "config.py",
        "src\\worker\\config.py",
    ],
    "The café menu is cached for a day.": ["cafe menu", "CAFE\u0301", "caching", "ｍｅｎｕ"],
    "The engine is C++ only.": ["c++", "C++?"],
    "The launcher is C# only.": ["c#"],
    "The driver is C only.": ["C"],
    "Never commit the .env file.": [".env", "env"],
    "Install with uv, not pip.": ["uv"],
    "Pin Python 3.11 for now.": ["3.11", "python3"],
    "Billing lives in PostgreSQL.": ["postgresql", "postgres", "PostgreSQL's"],
    "Authentication goes through the gateway.": ["auth", "authenticate"],
    "Send e-mail from the queue.": ["email", "e-mail"],
    "Push with --no-verify never.": ["--no-verify"],
    "ログには個人情報を出力しない。": ["ログ", "ﾛｸﾞ", "情報", "個人情報をログに出していい？"],
    "パッケージはpnpmを使う。": ["pnpm", "パッケージ"],
    "배포는 항상 스테이징을 먼저 거친다.": ["배포", "스테이징에서"],
    "我们决定用内存做缓存层。": ["缓存", "内存"],
    "Логи пишем в файл.": ["логи"],
    "सभी परीक्षण चलाएँ।": ["परीक्षण"],
}


@pytest.fixture(scope="module")
def filled():
    index = HybridIndex(InMemoryCache())
    index.update("evidence", "1", documents(*ANSWERS))
    return index


@pytest.mark.parametrize(("query", "answer"), [(query, text) for text, queries in ANSWERS.items() for query in queries])
def test_a_text_is_found_as_a_programmer_would_type_it(filled, query, answer):
    assert found(filled, query)[:1] == [answer]


@pytest.mark.parametrize(
    "query",
    ["symptoms of measles in children", "what is it for?", "怎么做红烧肉", "子供の症状", "", " ", "*", "'\"();--"],
)
def test_an_unrelated_query_gets_nothing(filled, query):
    assert found(filled, query) == []


@pytest.mark.parametrize("query", ['"pip', "pip*", "NOT pip", "-pip", "(pip", "pip'); --", "pip AND", "^pip$"])
def test_a_query_is_never_syntax(filled, query):
    assert found(filled, query) == ["Install with uv, not pip."]


def test_one_shared_word_does_not_make_a_strange_query_related_in_a_large_store(index):
    index.update("evidence", "1", documents(*(f"fix widget {n}" for n in range(1000)), "render the children prop"))
    assert found(index, "symptoms of measles in children") == []
    assert found(index, "children") == ["render the children prop"]


def test_long_terms_that_begin_alike_stay_apart(index):
    first, second = "0123456789abcdef0123456789aaaaaa", "0123456789abcdef0123456789bbbbbb"
    index.update("evidence", "1", documents(first, second))
    assert found(index, second) == [second]


@given(text=st.text(st.characters(codec=None, exclude_categories=())))
def test_any_text_can_be_stored_and_searched_for(text):
    index = HybridIndex(InMemoryCache())
    index.update("evidence", "1", [document("a", f"{text} marker", stored=text, name=text)])
    assert index.contents("evidence") == {"a": f"{text} marker"}
    assert [match.stored for match in index.search(f"{text} marker", EVIDENCE, 1)] == [text]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The café menu is cached.", "english"),
        ("MAX_RETRY_COUNT", "english"),
        ("no quiero archivos que no te pido", "latin"),
        ("pnpmを使う", "han"),
        ("배포는 staging 먼저", "other"),
    ],
)
def test_the_language_is_guessed(text, language):
    assert language_of(text) == language


def test_words_can_be_used_without_numpy():
    program = (
        "import sys; from carpeos_adapters.search.words import terms; print(terms('tests'), 'numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "['test'] False\n"
