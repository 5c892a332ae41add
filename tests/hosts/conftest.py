import shutil

import pytest

from tests.hosts.support import Programs


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The whole PATH, so that no real agent or scheduler can be found."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("git", "cat", "dirname"):
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))
    return Programs(folder)


@pytest.fixture
def machine(machine, programs):
    machine.env |= {"PATH": str(programs.folder), "HF_HUB_OFFLINE": "1"}
    return machine


@pytest.fixture
def patient(machine):
    return machine.be_patient()
