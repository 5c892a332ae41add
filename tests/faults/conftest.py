import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import attrs
import pytest

from tests.faults.jobs import Site

PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount", "--propagation", "private"]


@attrs.frozen
class Ended:
    status: int
    stdout: str
    stderr: str
    seconds: float

    @property
    def was_killed(self):
        return self.status == -signal.SIGKILL

    @property
    def answer(self):
        return json.loads(self.stdout)


class Forker:
    """Where the system allows it, its children share a mount namespace that nothing else sees."""

    def __init__(self, folder):
        probe = [*PRIVATE_MOUNTS, "mount", "-t", "tmpfs", "tmpfs", folder]
        self.can_mount = bool(shutil.which("unshare")) and subprocess.run(probe, capture_output=True).returncode == 0
        command = [*(PRIVATE_MOUNTS if self.can_mount else []), sys.executable, Path(__file__).with_name("forker.py")]
        env = {"PATH": os.environ["PATH"], "HOME": str(folder), "HF_HOME": str(folder), "CARPEOS_BACKGROUND": "off"}
        env["PYTHONPATH"] = os.environ.get("PYTHONPATH", "")
        # Only a process with one thread can fork safely.
        env |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, text=True)

    def __call__(self, *runs):
        print(json.dumps(runs, default=str), file=self.process.stdin, flush=True)
        return [Ended(**ended) for ended in json.loads(self.process.stdout.readline())]


@pytest.fixture(scope="session")
def forker(tmp_path_factory):
    forker = Forker(tmp_path_factory.mktemp("forker"))
    with forker.process:
        yield forker


@pytest.fixture
def site(forker, tmp_path):
    return Site(forker, tmp_path.resolve() / "site")
