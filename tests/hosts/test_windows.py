"""What setup writes on Windows, run by this system's Bash and PowerShell. No test here runs on Windows itself."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from carpeos_adapters.home.layout import find_home
from carpeos_adapters.hosts.payload import Payload
from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.hosts.setup import quoting
from carpeos_adapters.hosts.setup.launcher import Launcher
from carpeos_adapters.hosts.setup.plan import plan_install, plan_uninstall
from carpeos_adapters.hosts.setup.survey import wiring_of
from carpeos_adapters.hosts.setup.timer import Timer
from carpeos_adapters.storage.files import write_atomically
from tests.hosts.support import files_in
from tests.support import PROGRAM, statements

PWSH = [shutil.which("pwsh") or "pwsh", "-NoProfile", "-NonInteractive"]
SHELLS = [
    pytest.param([shutil.which("bash"), "-c"], id="bash"),
    pytest.param([*PWSH, "-Command"], id="pwsh", marks=pytest.mark.powershell),
]
ODD_NAMES = ["Jo O'Brien ’s $HOME `n (x86) & [1]; 김", "'$a''", "a$$b${c}$", "#@a,b %PATH% “q” {z}"]
RULE = "앞으로 npm 대신 pnpm을 사용해."


@pytest.fixture
def program(tmp_path, monkeypatch, programs):
    """Setup takes this for Windows, with CarpeOS installed in an odd place."""
    (folder := tmp_path / ODD_NAMES[0]).mkdir()
    (folder / "carpeos.exe").symlink_to(PROGRAM)
    monkeypatch.setattr(quoting, "sys", type("Windows", (), {"platform": "win32"}))
    monkeypatch.setattr(sys, "argv", [str(folder / "carpeos")])
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    monkeypatch.setenv("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")
    return folder / "carpeos.exe"


def run(shell, command, stdin=b"", **variables):
    done = subprocess.run([*shell, command], input=stdin, env=os.environ | variables, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("shell", SHELLS)
def test_a_rule_goes_in_and_comes_out_whole(program, patient, shell):
    launcher = Launcher(str(home := patient.home.rename(patient.user_home / ODD_NAMES[0])))
    said = json.dumps(json.loads(patient.payload("UserPromptSubmit", prompt=RULE)), ensure_ascii=False)
    assert run(shell, launcher.hook_command("capture-hook", "claude"), said.encode()) == b""
    brief = run(shell, launcher.hook_command("recall-hook", "gemini"), patient.payload("SessionStart", "next"))
    assert brief.isascii()  # No code page can change it.
    assert RULE in json.loads(brief)["hookSpecificOutput"]["additionalContext"]
    assert list(patient.user_home.iterdir()) == [home]


@pytest.mark.parametrize("shell", SHELLS)
def test_odd_paths_stay_text(program, programs, shell):
    paths = [f"C:\\Users\\{name}\\.carpeos" for name in ODD_NAMES] + [f"\\\\server\\{ODD_NAMES[1]}"]
    line = quoting.command_line([str(programs.add("show", 'printf "%s\\n" "$@"')), *paths])
    wanted = [path.replace("\\", "/") for path in paths]
    assert run(shell, line).decode().splitlines() == shlex.split(line)[1:] == wanted
    assert "$HOME" not in line


@pytest.mark.parametrize("shell", SHELLS)
def test_a_program_that_fails_or_is_gone_does_not_stop_its_host(program, programs, shell):
    command = Launcher(find_home()).hook_command("capture-hook", "claude")
    assert "||" not in command
    program.unlink()
    assert run(shell, command) == b""
    programs.add("failing", "exit 2").rename(program)
    assert run(shell, command) == b""


def test_setup_knows_its_hooks_again_and_writes_no_wrapper(program, user_home):
    hosts = list(HOSTS.values())
    plan_install(Launcher(find_home()), hosts, hosts).apply()
    assert plan_install(Launcher(find_home()), hosts, hosts).changes == []
    assert {handler.words[0] for host in hosts for handler in wiring_of(host).hooks} == {str(program)}
    assert '"shell": "powershell"' in HOSTS["qwen"].hooks_file.read_text()
    plan_uninstall(hosts, hosts).apply()
    assert files_in(user_home) == {}


def cursors_payload(machine, folder):
    """Saved as Cursor saves it, beside that of another turn."""
    fields = {"conversation_id": "c", "prompt": RULE, "hook_event_name": "beforeSubmitPrompt"}
    for turn in ("this", "other"):
        payload = fields | {"generation_id": turn, "workspace_roots": [str(machine.cwd)]}
        (folder / f"cursor-hook-payload-{turn}.json").write_bytes(json.dumps(payload, ensure_ascii=False).encode())
        fields["prompt"] = "Never deploy on Fridays."
    return folder / "cursor-hook-payload-this.json"


def test_a_payload_that_was_read_in_a_code_page_is_taken_from_cursors_file(machine, tmp_path):
    garbled = cursors_payload(machine, tmp_path).read_bytes().decode("cp949", "replace").encode("utf-8-sig")
    machine.run("capture-hook", "--provider", "cursor", stdin=garbled, TEMP=str(tmp_path))
    assert statements(machine.open().list(kind="evidence")) == [RULE]


@pytest.mark.powershell
def test_the_command_runs_inside_cursors_pipeline(program, machine, tmp_path):
    command = Launcher(str(machine.home)).hook_command("capture-hook", "cursor")
    # -Encoding stands in for Windows PowerShell 5.1, which reads in the system's code page.
    read = f"Get-Content -LiteralPath '{cursors_payload(machine, tmp_path)}' -Raw -Encoding 949"
    script = f"$OutputEncoding = [Text.Encoding]::UTF8; {read} | & {{ $input | {command} }}"
    run([*PWSH, "-Command"], script, TEMP=str(tmp_path))
    assert statements(machine.open().list(kind="evidence")) == [RULE]


def test_cursors_folder_is_a_path_and_not_a_urls():
    assert Payload({"workspace_roots": ["/c:/code/shop"]}, {}, 0).folder == "c:/code/shop"


def test_a_file_that_someone_has_open_is_replaced_a_moment_later(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], os.replace

    def reluctantly(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(os, "replace", reluctantly)
        write_atomically(str(tmp_path / "brief"), b"new")
    assert (tmp_path / "brief").read_bytes() == b"new"


def test_task_scheduler_gets_a_task(program, programs, user_home):
    task = programs.add("schtasks", '[ "$1" != /Create ] || cat "$6" >"$0.xml"').with_suffix(".xml")
    timer = Timer(str(user_home / ODD_NAMES[0]))
    timer.install(allow_network=True)
    status, parsed = timer.status(), ElementTree.parse(task)
    assert (status.scheduler, status.active, status.allow_network) == ("schtasks", True, True)
    assert parsed.findtext(".//{*}Interval") == "PT30M"
    assert parsed.findtext(".//{*}Arguments").endswith(f'-File "{timer.script}"')
    assert timer.uninstall()
    assert programs.calls("schtasks")[-1].startswith("/Delete /F /TN carpeos-agentic-")
    assert files_in(user_home) == {}


@pytest.mark.powershell
def test_the_timers_script_forms_memory_and_notes_how_it_went(program, programs, machine):
    programs.add("schtasks")
    machine.types("From now on use pnpm, never npm.", "--home", home := machine.user_home / ODD_NAMES[0])
    timer = Timer(str(home))
    timer.install()
    run([*PWSH, "-File"], timer.script)
    assert list(Path(home, "zones/tz_local_default/spool").iterdir()) == []
    assert timer.status().last_run_at
    assert not timer.status().last_run_failed
    program.unlink()
    assert subprocess.run([*PWSH, "-File", timer.script], capture_output=True).returncode == 1
    assert timer.status().last_run_failed
