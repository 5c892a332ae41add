import subprocess
import sys

import numpy as np
import pytest

from carpeos_adapters.models.onnx.runtime import LocalModel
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


def test_an_assistants_turns_are_found_by_meaning_though_no_model_ran_on_them(cache, monkeypatch):
    index = HybridIndex(cache, open_embedder())
    index.update("evidence", "1", documents(*ANSWERS.values(), "", speaker="assistant"))
    with monkeypatch.context() as patch:
        patch.delattr(LocalModel, "run")
        assert index.enrich() == 0
    assert {query: found(index, query)[0] for query in ANSWERS} == ANSWERS


def test_a_decision_is_found_inside_a_long_task(filled):
    task = "The sidebar overlaps the header when the window is narrow, and the search box loses its focus. " * 4
    prompt = f"{task}From now on always write the docs in Danish. {task}"
    filled.update("evidence", "2", documents(prompt))
    filled.enrich()
    assert found(filled, "Which language is the manual in?")[0] == prompt


@pytest.mark.parametrize("query", ["how tall is mount everest", "banana bread recipe", "富士山の高さは？"])
def test_an_unrelated_query_gets_nothing(filled, query):
    assert found(filled, query) == []


def test_queries_are_moved_towards_their_answers_on_the_whole():
    pairs = {
        "Should I launch the emulator?": "leave the simulator to me, I keep one open",
        "Which language should the changelog be in?": "release notes are always written in Danish",
        "Where does the API run in production?": "we host everything on Scaleway",
    }
    embedder = open_embedder()
    answers = embedder.embed([*pairs.values()])
    as_text, as_query = (np.vecdot(embedder.embed([*pairs], as_query=each), answers) for each in (False, True))
    assert as_query.mean() > as_text.mean() + 0.01


def test_a_query_far_from_software_is_read_as_it_stands():
    embedder, query = open_embedder(), ["When did my sister adopt her puppy?"]
    assert np.allclose(embedder.embed(query, as_query=True), embedder.embed(query), atol=0.01)


def test_embedding_imports_no_download_or_training_library():
    program = (
        "import sys; from carpeos_adapters.search.embedders import open_embedder; open_embedder().embed(['a', 'ログ']);"
        "print({'huggingface_hub', 'onnx', 'torch', 'litellm'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
