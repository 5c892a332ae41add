"""`carpeos doctor` sees each fault, and its commands mend them."""

import json
import subprocess

import pytest

from carpeos.domain.policies.rule_sets import DEFAULT_RULES
from carpeos_adapters.home.doctor.rpc import NoAnswer, peer
from carpeos_adapters.home.doctor.zones import ZoneDoctor
from carpeos_adapters.home.layout import ZoneFolder, find_home
from carpeos_adapters.hosts.codex.trust import check_trust
from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.hosts.setup.launcher import Launcher
from carpeos_adapters.hosts.setup.plan import plan_install
from carpeos_adapters.hosts.setup.survey import wiring_of
from tests.hosts.support import files_in, zone_of

KEYS = [
    *(f"hooks.json:{event}:0:0" for event in ("session_start", "user_prompt_submit", "stop", "subagent_start")),
    *(
        f"hooks.json:{key}"
        for key in ("user_prompt_submit:0:1", "pre_compact:0:0", "pre_tool_use:0:0", "post_tool_use:0:0")
    ),
]


def doctor(machine, *arguments):
    done = machine.run(*arguments or ["doctor"], "--json")
    return done.returncode, {check["name"]: check for check in json.loads(done.stdout)["checks"]}


def zone_checks(machine):
    folder = ZoneFolder(str(machine.home), "tz_local_default")
    return {check.name: check for check in ZoneDoctor(folder, Launcher(folder.home), can_open=True).checks()}


def test_no_home_is_a_warning_and_none_is_made(machine):
    status, checks = doctor(machine)
    assert (status, checks["home"]["status"], checks["models"]["status"]) == (0, "warning", "warning")
    assert "8 tools" in checks["MCP"]["message"]
    assert list(machine.user_home.iterdir()) == []


def test_a_home_in_which_everything_is_damaged_fails_and_is_left_alone(machine):
    zone_of(machine, trust_zone="tz_work").memory.remember("Prices are stored in cents.")
    (machine.home / "settings.json").touch()
    for path in files_in(machine.home):
        path.write_bytes(b"damaged")
    status, checks = doctor(machine, "setup", "doctor", "--require-units")
    assert status == 1
    assert {name for name, check in checks.items() if check["status"] == "failure"} >= {"settings", "key", "in force"}
    assert set(files_in(machine.home).values()) == {b"damaged"}


def test_a_broken_hook_fails_and_the_fix_mends_it(machine):
    assert doctor(machine, "setup", "hooks", "doctor", "--require-hooks")[0] == 1
    machine.ask("setup", "hooks", "install", "--apply", "--hosts", "claude")
    machine.run("capture-hook", stdin=b"{}", CARPEOS_TRUST_ZONE="no zone")
    (machine.user_home / ".local/bin/carpeos").unlink()
    status, checks = doctor(machine, "setup", "hooks", "doctor")
    assert (status, checks["hook errors"]["status"]) == (1, "warning")
    subprocess.run(checks["Claude Code hooks"]["fix"], shell=True, env=machine.env, check=True, capture_output=True)
    assert doctor(machine, "setup", "hooks", "doctor", "--require-hooks")[0] == 0


def test_counts_policy_and_failed_captures_are_reported(machine):
    memory = zone_of(machine).memory
    assert zone_checks(machine)["store"].status == "warning"
    memory.retract(memory.remember("Never use tabs.").id, reason="wrong")
    machine.types("From now on use pnpm, never npm.")
    (machine.home / "zones/tz_local_default/spool/1.sealed").write_bytes(b"damaged")
    checks = zone_checks(machine)
    assert checks["store"].details["statuses"] == {"active": 1, "retracted": 1}
    assert checks["formation"].details["counts"][DEFAULT_RULES.policy.name]["promote"] == 1
    assert (checks["captures"].status, checks["captures"].details["failed"]) == ("warning", 1)
    assert checks["default search"].status == "ok"


def test_a_search_that_lets_a_retracted_memory_through_fails(machine, monkeypatch):
    memory = zone_of(machine).memory
    memory.retract(memory.remember("Never use tabs.").id, reason="wrong")
    monkeypatch.setattr("carpeos.memory.statuses_for", lambda **_: frozenset({"active", "retracted"}))
    assert zone_checks(machine)["default search"].status == "failure"


def test_a_damaged_database_fails(machine):
    zone = zone_of(machine)
    zone.memory.remember("Never use tabs.")
    (machine.home / zone.folder.database).write_bytes(b"damaged")
    assert zone_checks(machine)["store"].status == "failure"


@pytest.mark.parametrize(
    ("recorded", "answer", "status"),
    [(KEYS, "trusted", "ok"), (KEYS, "modified", "warning"), (KEYS[1:], "trusted", "warning")],
)
def test_codex_is_asked_whether_recorded_trust_still_holds(programs, recorded, answer, status):
    codex = HOSTS["codex"]
    plan_install(Launcher(find_home()), [codex], []).apply()
    codex.mcp_file.write_text("".join(f'[hooks.state."/{key}"]\ntrusted_hash = "x"\n' for key in recorded))
    hooks = [{"key": key, "source": "user", "enabled": True, "trustStatus": answer} for key in KEYS]
    replies = [{"id": "initialize", "result": {}}, {"id": "hooks/list", "result": {"data": [{"hooks": hooks}]}}]
    programs.add("codex", "\n".join(f"read line; echo '{json.dumps(reply)}'" for reply in replies))
    assert check_trust(wiring_of(codex)).status == status


@pytest.mark.parametrize(
    ("body", "seconds", "cause"),
    [("exit 1", 60, "ended"), ("echo Welcome", 60, "other than JSON-RPC"), ("cat >/dev/null", 0.1, "in time")],
)
def test_a_server_that_misbehaves_is_described(programs, body, seconds, cause):
    with pytest.raises(NoAnswer, match=cause), peer([programs.add("server", body)], seconds) as server:
        server.request("initialize")


@pytest.mark.parametrize(
    ("name", "file", "content", "setting"),
    [
        ("claude", "~/.claude/remote-settings.json", '{"allowManagedHooksOnly": true}', "allowManagedHooksOnly"),
        ("claude", ".claude/settings.local.json", '{"disableAllHooks": true}', "disableAllHooks"),
        ("claude", ".claude/settings.json", '{"disableAllHooks": true}', "disableAllHooks"),
        ("codex", "~/.codex/config.toml", "[features]\nhooks = false", "features.hooks"),
        ("codex", ".codex/config.toml", "features.codex_hooks = false", "features.hooks"),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}} // Slow', "hooksConfig.enabled"),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"disabled": ["carpeos capture-hook"]}}', "disabled"),
    ],
)
def test_hooks_that_a_setting_stops_are_not_ok(machine, name, file, content, setting):
    machine.ask("setup", "hooks", "install", "--apply", "--hosts", name)
    path = machine.cwd / file.replace("~", str(machine.user_home))
    path.parent.mkdir(exist_ok=True)
    path.write_text(content)
    (machine.cwd / "src").mkdir()
    machine.cwd /= "src"
    check = doctor(machine, "setup", "hooks", "doctor")[1][f"{HOSTS[name].title} hooks"]
    assert check["status"] == "warning"
    assert f"{setting}` in {path}" in check["message"]


def test_a_folder_that_only_antigravity_uses_is_not_gemini(machine, programs):
    (machine.user_home / ".gemini" / "antigravity-cli").mkdir(parents=True)
    done = machine.ask("setup", "hooks", "install", "--apply")
    assert (done["hosts"], "Antigravity" in str(done["warnings"])) == ([], True)
    machine.ask("setup", "hooks", "install", "--apply", "--hosts", "gemini")
    assert "Antigravity" in doctor(machine, "setup", "hooks", "doctor")[1]["Gemini CLI hooks"]["message"]
    programs.add("gemini")
    assert doctor(machine, "setup", "hooks", "doctor")[1]["Gemini CLI hooks"]["status"] == "ok"
