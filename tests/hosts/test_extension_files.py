"""Setup, doctor and uninstall for the hosts that load a file of ours."""

import json

import pytest

from carpeos_adapters.home.doctor.hosts import check_hooks
from carpeos_adapters.home.layout import find_home
from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.hosts.setup.launcher import Launcher
from carpeos_adapters.hosts.setup.plan import plan_install, plan_uninstall
from carpeos_adapters.hosts.setup.survey import obstacles_to, wiring_of
from tests.intake.samples import save

OPENCODE, PI = HOSTS["opencode"], HOSTS["pi"]
both = pytest.mark.parametrize("host", [OPENCODE, PI], ids=["opencode", "pi"])

COMMENTED = """{
  // Mine.
  "username": "a, }",
  "mcp": {
    "docs": {"type": "local", "command": ["docs",]}, // Slow.
  },
}
"""


def install(host, home=None):
    plan = plan_install(Launcher(home or find_home()), [host], [host])
    plan.apply()
    return plan


def uninstall(host):
    plan = plan_uninstall([host], [host])
    plan.apply()
    assert plan.problems == []


def verdict(host):
    [check] = check_hooks([wiring_of(host)], Launcher(find_home()))
    return check


@both
def test_the_persons_own_file_of_that_name_is_neither_overwritten_nor_removed(host):
    save(host.hooks_file, "export default () => {};\n")
    [problem] = install(host).problems
    assert f"{host.hooks_file} was not written by CarpeOS" in problem
    assert wiring_of(host).summary == "MCP"
    uninstall(host)
    assert host.hooks_file.read_text() == "export default () => {};\n"


@both
def test_doctor_sees_another_versions_file_and_setup_replaces_it(host):
    install(host)
    assert (verdict(host).status, install(host).changes) == ("ok", [])
    current = host.hooks_file.read_text()
    host.hooks_file.write_text(current.replace("SIGKILL", "SIGTERM"))
    assert "another version" in verdict(host).message
    install(host)
    assert host.hooks_file.read_text() == current


def test_a_home_with_any_characters_in_its_name_stays_one_argument(user_home):
    home = str(user_home / 'my "home";\n$(date) `é`')
    install(PI, home)
    assert {each.words[-1] for each in wiring_of(PI).hooks} == {home}
    assert "another home" in verdict(PI).message


def test_comments_stay_where_they_were_and_uninstalling_gives_the_file_back():
    path = save(OPENCODE.folder / "opencode.jsonc", COMMENTED)
    assert install(OPENCODE).problems == []
    assert '  // Mine.\n  "username": "a, }",\n' in path.read_text()
    assert '["docs"]}, // Slow.\n    "carpeos": {\n' in path.read_text()
    # A second file of the person's does not hide the entry.
    save(OPENCODE.folder / "opencode.json", "{}")
    assert wiring_of(OPENCODE).server[1:] == ["mcp"]
    uninstall(OPENCODE)
    assert path.read_text() == COMMENTED


def test_a_file_that_setup_made_goes_though_opencode_added_its_schema(monkeypatch):
    monkeypatch.setenv("HF_HOME", "/models")
    install(OPENCODE)
    written = json.loads(OPENCODE.mcp_file.read_text())
    command = [str(Launcher(find_home()).program), "mcp"]
    assert written == {"mcp": {"carpeos": {"type": "local", "command": command, "environment": {"HF_HOME": "/models"}}}}
    OPENCODE.mcp_file.write_text(json.dumps({"$schema": "https://opencode.ai/config.json", **written}))
    uninstall(OPENCODE)
    assert not OPENCODE.mcp_file.exists()


def test_pi_offers_our_tools_directly_unless_the_person_chose_otherwise():
    install(PI)
    written = PI.mcp_file.read_text()
    assert '"exposure": "direct"' in written
    PI.mcp_file.write_text(written.replace("direct", "deferred"))
    assert install(PI).changes == []


def test_doctor_names_the_setting_that_turns_pis_extension_off(user_home):
    save(PI.folder / "settings.json", '{"extensions": ["-extensions/carpeos.js"]}')
    assert "`extensions` in" in obstacles_to(PI, user_home)[0]


@pytest.mark.parametrize(
    ("host", "files", "loaded"),
    [
        (OPENCODE, "AGENTS.md CLAUDE.md web/AGENTS.md api/AGENTS.md", "AGENTS.md web/AGENTS.md"),
        (OPENCODE, "CLAUDE.md GEMINI.md api/AGENTS.md", "CLAUDE.md"),
        (PI, "AGENTS.md CLAUDE.md web/CLAUDE.md api/AGENTS.md", "AGENTS.md web/CLAUDE.md"),
        (PI, "AGENTS.md AGENTS.override.md", "AGENTS.override.md"),
    ],
)
def test_the_rule_files_that_it_loads_itself(host, files, loaded):
    assert host.loads(dict.fromkeys(files.split(), ()), "web") == set(loaded.split())


def test_history_is_found_where_it_was_moved_to(user_home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(user_home / "data"))
    monkeypatch.setenv("OPENCODE_DB", "mine.db")
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", "~/by-variable")
    save(PI.folder / "settings.json", '{"sessionDir": "~/by-setting"}')
    assert OPENCODE.history() == [user_home / "data/opencode/mine.db"]
    assert PI.history() == [user_home / each for each in (".pi/agent/sessions", "by-variable", "by-setting")]
