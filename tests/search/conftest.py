import pytest

from carpeos_adapters.search.index import HybridIndex
from carpeos_adapters.storage.in_memory import InMemoryCache


@pytest.fixture
def cache():
    return InMemoryCache()


@pytest.fixture
def index(cache):
    return HybridIndex(cache)
