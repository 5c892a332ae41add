"""The adapters that we ship, and the one in examples/, pass. HYPOTHESIS_PROFILE=long tries many more examples."""

import pytest

from carpeos.conformance import Adapters, checks
from carpeos_adapters.conformance import BUILT_IN
from carpeos_adapters.search.embedders import open_embedder
from examples import sqlite_store
from tests.conformance.volatile import EXAMPLES, IN_MEMORY


@pytest.mark.parametrize("check", checks(IN_MEMORY, examples=5 * EXAMPLES), ids=str)
def test_the_in_memory_adapters_conform(check):
    check()


@pytest.mark.parametrize("check", checks(BUILT_IN, examples=EXAMPLES), ids=str)
def test_the_default_adapters_conform(check):
    check()


@pytest.mark.parametrize("check", checks(sqlite_store.adapters(), beside=IN_MEMORY, examples=EXAMPLES), ids=str)
def test_a_third_partys_store_conforms(check):
    check()


@pytest.mark.models
def test_the_local_embedder_conforms():
    embedder = open_embedder(None, None)
    assert embedder is not None
    for check in checks(Adapters(embedder=lambda: embedder), examples=10):
        check()
