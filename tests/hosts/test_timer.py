"""The timer, against stand-ins for the three schedulers."""

import os
import plistlib
import subprocess

import pytest

from carpeos.errors import StorageUnavailable
from carpeos_adapters.home.layout import find_home
from carpeos_adapters.hosts.setup.timer import Timer
from tests.hosts.support import files_in

CRONTAB = """if [ "$1" = - ]; then cat >"$0.table"
elif [ -f "$0.table" ]; then cat "$0.table"
else echo "no crontab for dev" >&2; exit 1; fi"""


def test_the_line_given_to_cron_forms_memory_in_every_zone_offline(machine, programs):
    table = programs.add("crontab", CRONTAB).with_suffix(".table")
    table.write_text("# mine\n0 3 * * * backup\n")
    home = machine.user_home / "100% my home"
    machine.types("From now on use pnpm, never npm.", "--home", home, "--trust-zone", "tz_work")
    for _ in range(2):
        installed = machine.ask("agentic", "timer", "install", "--home", home)
    assert (installed["scheduler"], installed["active"], installed["allow_network"]) == ("cron", True, False)
    *theirs, ours = table.read_text().splitlines()
    assert theirs == ["# mine", "0 3 * * * backup"]
    assert ours.startswith("*/30 * * * * ")
    subprocess.run(ours.split(maxsplit=5)[5], shell=True, env=machine.env, check=True)
    assert list((home / "zones/tz_work/spool").iterdir()) == []
    assert machine.ask("agentic", "timer", "status", "--home", home)["last_run_at"]
    machine.ask("setup", "uninstall", "--apply", "--home", home)
    assert table.read_text().splitlines() == theirs


def test_systemd_is_preferred_and_the_network_is_off_unless_asked(user_home, programs):
    programs.add("systemctl")
    programs.add("crontab", CRONTAB)
    timer = Timer(find_home())
    timer.install()
    assert "--user enable --now carpeos-agentic.timer" in programs.calls("systemctl")
    assert "OnCalendar=*:0/30" in (user_home / ".config/systemd/user/carpeos-agentic.timer").read_text()
    assert "CARPEOS_AGENTIC_NETWORK=off" in timer.script.read_text()
    timer.install("cron", allow_network=True)
    assert (timer.status().scheduler, timer.status().allow_network) == ("cron", True)
    assert timer.uninstall()
    assert files_in(user_home) == {}


def test_launchd_gets_an_agent(user_home, programs):
    programs.add("launchctl")
    timer = Timer(find_home())
    timer.install("launchd")
    agent = plistlib.loads((user_home / "Library/LaunchAgents/carpeos-agentic.plist").read_bytes())
    assert (agent["StartInterval"], agent["ProgramArguments"][1]) == (1800, str(timer.script))
    assert timer.status().active
    timer.uninstall()
    assert files_in(user_home) == {}


def test_a_crontab_that_cannot_be_read_is_not_overwritten(user_home, programs):
    programs.add("crontab", "echo 'Permission denied' >&2; exit 1")
    with pytest.raises(StorageUnavailable, match="Permission denied"):
        Timer(find_home()).install()
    assert "-" not in programs.calls("crontab")
    assert files_in(user_home) == {}


def test_without_a_working_scheduler_nothing_is_written(user_home, programs):
    programs.add("systemctl", "exit 1")
    with pytest.raises(StorageUnavailable, match="no timer was installed"):
        Timer(find_home()).install()
    assert list(user_home.iterdir()) == []


def test_the_job_runs_with_the_installers_programs_and_accounts_but_no_secret(user_home, programs, monkeypatch):
    programs.add("crontab", CRONTAB)
    job = programs.add("job", 'echo "$PATH|$AWS_PROFILE|$CODEX_HOME|$ANTHROPIC_BASE_URL|$HTTPS_PROXY" >"$0.saw"')
    monkeypatch.setattr("carpeos_adapters.hosts.setup.timer.installed_program", lambda: job)
    recorded = {"AWS_PROFILE": "it's $mine", "CODEX_HOME": "/opt/codex", "ANTHROPIC_BASE_URL": "https://llm.example"}
    secret = {"HTTPS_PROXY": "http://me:hunter2@proxy.example:3128", "AWS_SECRET_ACCESS_KEY": "hunter2"}
    for name, value in (recorded | secret).items():
        monkeypatch.setenv(name, value)
    timer = Timer(find_home())
    timer.install("cron")
    subprocess.run(["/bin/sh", timer.script], env={}, check=True)
    saw = job.with_suffix(".saw").read_text().strip().split("|")
    assert saw == [os.environ["PATH"], *recorded.values(), "http://proxy.example:3128"]
    assert "hunter2" not in timer.script.read_text()
