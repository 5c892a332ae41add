"""A host's session that records no folder. The editors' stores have the same in `editors/test_every_store.py`."""

import json
import re
from pathlib import Path

import pytest

from carpeos_adapters import open_memory
from carpeos_adapters.hosts.registry import HOSTS
from tests.hosts.support import database_of
from tests.intake.samples import save

SAMPLES = Path(__file__).parents[1] / "hosts" / "samples"
PATHS = {
    "claude": "x/s.jsonl",
    "codex": "s.jsonl",
    "grok": "x/s/updates.jsonl",
    "copilot": "s/events.jsonl",
    "pi": "s.jsonl",
}


@pytest.fixture(params=[*PATHS, "opencode"])
def history(request, tmp_path):
    name, place = request.param, HOSTS[request.param].history()[0]
    sample = next((SAMPLES / name).glob("history.*"))
    text = re.sub(r"""(["'])/home/user/\w+\1""", r"\1\1", sample.read_text())
    if name == "opencode":
        database_of(save(tmp_path / "dump.sql", text), place)
    else:
        save(place / PATHS[name], text)
    return place


def projects():
    return [*{each.project for each in open_memory().list(kind="evidence", all_projects=True)}]


def test_it_is_a_project_of_its_own(history, carpeos):
    assert carpeos("--json")["turns"]
    assert [each[:11] for each in projects()] == ["(no folder)"]


def test_it_is_left_out_while_any_folder_is_excluded_unless_its_project_is_named(history, carpeos, user_home, tmp_path):
    save(user_home / ".carpeos/settings.json", json.dumps({"folders": [{"path": "/code/secret", "exclude": True}]}))
    report = carpeos("--json")
    assert report["turns"] == 0 < report["unplaced"]
    (project := tmp_path / "blog").mkdir()
    assert carpeos(history, "--project", project, "--json")["turns"]
    assert projects() == ["blog"]
