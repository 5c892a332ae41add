"""Installs what is committed, outside the checkout. PYTHONS names the interpreters, by default this one."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.packaging
MOST_MEGABYTES = 450
ROOT = Path(__file__).parents[2]
# Taken before each test gets its scratch HOME, so that pip keeps its configuration and its built wheels.
INSTALLING = dict(os.environ)


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run("git", "clone", "--quiet", ROOT, folder / "clone", env=INSTALLING)
    run(sys.executable, "-m", "build", "--outdir", folder, folder / "clone", env=INSTALLING)
    return [*folder.glob("*.whl"), *folder.glob("*.tar.gz"), f"git+{(folder / 'clone').as_uri()}"]


def test_the_wheel_holds_every_committed_file_of_the_packages(sources):
    committed = run("git", "ls-files", "carpeos", "carpeos_*", cwd=ROOT, env=INSTALLING).splitlines()
    with zipfile.ZipFile(sources[0]) as wheel:
        assert set(committed) - set(wheel.namelist()) == set()


@pytest.mark.parametrize("python", os.environ.get("PYTHONS", sys.executable).split())
def test_the_plain_install_is_light_and_each_source_of_it_runs_the_demo(sources, python, tmp_path):
    run(python, "-m", "venv", tmp_path / "venv", env=INSTALLING)
    programs = tmp_path / "venv" / "bin"
    run(programs / "pip", "install", "--quiet", "--only-binary=:all:", sources[0], env=INSTALLING)
    installed = {each["name"] for each in json.loads(run(programs / "pip", "list", "--format=json", env=INSTALLING))}
    assert installed.isdisjoint({"litellm", "hnswlib"})
    assert int(run("du", "-sm", tmp_path / "venv").split()[0]) <= MOST_MEGABYTES

    assert len(sources) == 3
    for source in sources:
        run(programs / "pip", "install", "--quiet", source, cwd=tmp_path, env=INSTALLING)
        shown = json.loads(run(programs / "carpeos", "demo", "--json", cwd=tmp_path))
        assert "PostgreSQL" in shown["answers"]["billing database"][0]["statement"]
        assert [each["status"] for each in shown["answers"]["npm"]] == ["active", "outdated"]
        assert "Never log customer email addresses." in shown["brief"] and "Still failing" in shown["brief"]
        assert "use pnpm instead of npm" in shown["refusal"]
        run(programs / "carpeos", "agentic", "golden", cwd=tmp_path)
        run(programs / "pip", "uninstall", "--yes", "carpeos", env=INSTALLING)
