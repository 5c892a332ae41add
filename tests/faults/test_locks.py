"""A process that holds the store's lock, and is stopped or busy."""

import signal
import subprocess
import sys

import pytest

from carpeos_adapters.storage import lock

HOLD = """
import sys
from carpeos_adapters.storage.lock import file_lock
path, sys.argv = sys.argv[1], ["/bin/carpeos", "remember", "Zanzibarqux"]
with file_lock(path, 0):
    print(flush=True)
    input()
"""


@pytest.fixture
def holder(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD, tmp_path / "lock"], **pipes) as process:
        process.stdout.readline()
        yield process
        process.kill()


def refusal(path, timeout):
    with pytest.raises(lock.Busy) as raised, lock.file_lock(str(path), timeout):
        pass
    return str(raised.value)


def test_a_stopped_holder_is_named_without_its_arguments(holder, tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "_STOPPED_SECONDS", 0)
    holder.send_signal(signal.SIGSTOP)
    told = refusal(tmp_path / "lock", 60)
    assert f"{holder.pid} (carpeos remember)" in told and "has stopped" in told and "Zanzibarqux" not in told


def test_a_holder_that_runs_is_waited_for_until_the_timeout(holder, tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "_STOPPED_SECONDS", 0)
    assert "when it has finished" in refusal(tmp_path / "lock", 3.5)
