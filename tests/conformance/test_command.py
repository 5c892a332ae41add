import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FORGETFUL = """
from carpeos.conformance import Adapters
from carpeos_adapters import InMemoryEventStore

def adapters():
    return Adapters(store=lambda folder: InMemoryEventStore())
"""


def test_it_checks_the_built_in_adapters_and_leaves_nothing_behind(machine):
    checked = machine.ask("conformance", "--only", "vault", "--only", "SPOOL-3", "--examples", 2)["checks"]
    assert {check["requirements"][0] for check in checked} == {"VAULT-1", "VAULT-2", "VAULT-3", "VAULT-4", "SPOOL-3"}
    assert not machine.home.exists()
    assert [path.name for path in machine.cwd.iterdir()] == [".git"]


def test_it_runs_a_memory_on_a_store_from_the_working_directory(machine):
    done = machine.run("conformance", "examples.sqlite_store:adapters", "--only", "POLICY-1", "--examples", 1, cwd=ROOT)
    assert done.returncode == 0
    assert done.stdout.decode().splitlines()[0].startswith("ok   POLICY-1: ")


def test_a_failure_names_the_requirement_and_shows_the_example(machine):
    (machine.cwd / "forgetful.py").write_text(FORGETFUL)
    done = machine.run("conformance", "forgetful:adapters", "--only", "STORE-4", "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["error"]["code"]) == (1, "nonconforming")
    assert answer["checks"][0]["failure"].startswith("Violation: STORE-4: The head")
    assert "Entry(" in answer["checks"][0]["failure"] or "_entry(" in answer["checks"][0]["failure"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["nowhere:adapters"], 1, "No module named 'nowhere'"),
        (["os:getcwd"], 1, "not a carpeos.conformance.Adapters"),
        (["carpeos.conformance:Adapters"], 1, "No adapter was given"),
        (["--only", "STORE-99"], 2, "STORE-99"),
    ],
)
def test_a_wrong_target_gets_a_clear_error(machine, arguments, status, message):
    done = machine.run("conformance", *arguments)
    assert done.returncode == status
    assert message in done.stderr.decode()


def test_without_hypothesis_it_says_what_to_install():
    program = "import sys; sys.modules['hypothesis'] = None; from carpeos_cli.entry import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "conformance"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "carpeos[conformance]" in done.stderr


def test_the_example_tool_prints_a_decision_log():
    chat = (
        "me: We decided to use MongoDB as the database.\n"
        "agent: We decided to use Redis as the cache.\n"
        "me: We decided to use PostgreSQL as the database.\n"
    )
    done = subprocess.run(
        [sys.executable, ROOT / "examples" / "decision_log.py"], input=chat, capture_output=True, text=True, check=True
    )
    old, note, new = done.stdout.splitlines()
    assert "MongoDB" in old
    assert note.strip() == "Outdated by line 3."
    assert 'line 3: "We decided to use PostgreSQL' in new
