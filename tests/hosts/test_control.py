"""Pause, folder rules, settings and completion."""

import json
import time

import pytest

from carpeos.errors import InvalidInput
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings
from tests.support import statements


def test_nothing_is_captured_between_pause_and_resume(machine):
    before = time.time()
    machine.ask("pause")
    machine.types("Never use tabs.")
    during = time.time()
    machine.ask("resume")
    machine.types("Never deploy on Fridays.")
    assert statements(machine.open().list()) == ["Never deploy on Fridays."]
    settings = Settings(str(machine.home))
    assert [Routes(settings).is_paused(moment) for moment in (before, during, time.time())] == [False, True, False]


def test_folder_rules_exclude_and_route_and_the_deepest_wins(machine):
    diary, client = machine.repository("diary"), machine.repository("client")
    machine.ask("config", "zone", machine.root / "code", "tz_work")
    machine.ask("config", "exclude", machine.root / "code")
    assert machine.ask("config", "include", ".", cwd=client)["trust_zone_id"] == "tz_work"
    machine.types("Never use tabs.", cwd=diary)
    machine.types("Never deploy on Fridays.", cwd=client)
    assert statements(machine.open(trust_zone="tz_work").list(all_projects=True)) == ["Never deploy on Fridays."]
    assert [path.name for path in (machine.home / "zones").iterdir()] == ["tz_work"]


def test_a_rule_covers_links_to_its_folder_and_not_its_namesakes(tmp_path):
    (tmp_path / "diary").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "diary")
    settings = Settings(str(tmp_path))
    settings.rule(str(tmp_path / "diary"), exclude=True)
    assert Routes(settings).excludes(str(tmp_path / "link" / "2026"))
    assert not Routes(settings).excludes(str(tmp_path / "diary-app"))
    settings.rule(str(tmp_path / "link"), exclude=None)
    assert settings.stored == {}


def test_settings_are_set_read_and_unset(machine):
    machine.ask("config", "set", "prompt_recall", "off")
    assert machine.run("config", "get", "prompt_recall").stdout == b"false\n"
    machine.ask("config", "unset", "prompt_recall")
    assert machine.ask("config")["settings"]["prompt_recall"] is True


@pytest.mark.parametrize(
    "words", [("brief_characters", "-1"), ("spend_cap_usd", "nan"), ("trust_zone", "../x"), ("a", "1")]
)
def test_a_bad_value_is_refused(machine, words):
    done = machine.run("config", "set", *words)
    assert done.returncode in (1, 2)
    assert b"Unexpected" not in done.stderr
    assert not machine.home.exists()


@pytest.mark.parametrize("rule", [{"path": "clients", "exclude": True}, {"path": "/a", "exlude": True}, "/a"])
def test_a_rule_that_would_silently_do_nothing_is_refused(tmp_path, rule):
    (tmp_path / "settings.json").write_text(json.dumps({"folders": [rule]}))
    with pytest.raises(InvalidInput, match=r"folders|Did you mean .exclude."):
        Settings(str(tmp_path))


def test_the_shell_is_given_completions(machine):
    assert b"_CARPEOS_COMPLETE" in machine.run("completion", SHELL="/bin/zsh").stdout
    done = machine.run(_CARPEOS_COMPLETE="bash_complete", COMP_WORDS="carpeos config set prom", COMP_CWORD="3")
    assert done.stdout == b"plain,prompt_recall\n"


@pytest.mark.parametrize("rule", [(), ("exclude",), ("zone", "tz_work")])
def test_a_window_is_silent_if_the_rules_for_its_folders_differ(patient, rule):
    other = patient.repository("diary")
    patient.open().remember("Never use tabs.")
    if rule:
        patient.ask("config", rule[0], other, *rule[1:])

    def hook(name, event, **fields):
        fields |= {"hook_event_name": event, "conversation_id": "c1", "workspace_roots": [str(patient.cwd), str(other)]}
        return patient.run(name, "--provider", "cursor", stdin=json.dumps(fields).encode()).stdout

    is_told = b"tabs" in hook("recall-hook", "sessionStart")
    hook("capture-hook", "beforeSubmitPrompt", prompt="Never deploy on Fridays.")
    is_kept = "Never deploy on Fridays." in statements(patient.open().list())
    assert is_told == is_kept == (not rule)
