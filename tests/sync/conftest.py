import pytest

from tests.sync.devices import Device, Remote
from tests.sync.homes import Home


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
def homes(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return [Home(tmp_path / name, capsys, monkeypatch) for name in ("first", "second", "third")]
