import pytest

from carpeos import Place
from carpeos_adapters import in_memory


@pytest.fixture
def memory():
    return in_memory(place=Place(path="/code/shop", remote="example.com/acme/shop"))
