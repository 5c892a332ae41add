import subprocess
import sys

import pytest

from carpeos_adapters.search.embedders import open_embedder
from carpeos_adapters.search.index import HybridIndex
from tests.search.support import documents, found

pytestmark = pytest.mark.models

ANSWERS = {
    "where are invoices stored?": "Billing data lives in PostgreSQL.",
    "node package manager": "Use pnpm, never npm or yarn.",
    "which weekday do we ship?": "Releases go out on Tuesdays only.",
    "¿Puedo borrar un pedido?": "Las órdenes nunca se eliminan.",
    "who reviews the translations?": "翻訳は必ず母語話者が確認する。",
}


@pytest.fixture
def filled(cache):
    index = HybridIndex(cache, open_embedder())
    index.update("evidence", "1", documents(*ANSWERS.values()))
    index.enrich()
    return index


def test_other_words_and_other_languages_find_the_answer(filled):
    assert {query: found(filled, query)[0] for query in ANSWERS} == ANSWERS


@pytest.mark.parametrize("query", ["how tall is mount everest", "banana bread recipe", "富士山の高さは？"])
def test_an_unrelated_query_gets_nothing(filled, query):
    assert found(filled, query) == []


def test_embedding_imports_no_download_or_training_library():
    program = (
        "import sys; from carpeos_adapters.search.embedders import open_embedder; open_embedder().embed(['a', 'ログ']);"
        "print({'huggingface_hub', 'onnx', 'torch', 'litellm'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
