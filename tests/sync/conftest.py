import pytest

from tests.support import Machine
from tests.sync.devices import Device, Remote


@pytest.fixture
def remote():
    return Remote()


@pytest.fixture
def desktop(remote):
    return Device("desktop", remote)


@pytest.fixture
def laptop(remote):
    return Device("laptop", remote)


@pytest.fixture
def another(tmp_path):
    """Makes further machines, by name."""
    return lambda name: Machine(tmp_path.resolve() / name)
