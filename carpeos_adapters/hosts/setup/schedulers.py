"""Ways to have a script run every half hour: a systemd user timer, a launchd agent, a crontab line, a Windows task."""

import os
import plistlib
import shlex
import shutil
import subprocess
import sys
import tempfile
from html import escape
from pathlib import Path
from typing import Protocol

from carpeos.errors import StorageUnavailable
from carpeos_adapters.hosts.setup.changes import Change
from carpeos_adapters.hosts.setup.quoting import is_windows

INTERVAL_MINUTES = 30
_SECONDS_TO_ANSWER = 20
_TASK = """\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>CarpeOS: form memories and sync</Description></RegistrationInfo>
  <Triggers>
    <TimeTrigger>
      <Repetition><Interval>PT{minutes}M</Interval></Repetition>
      <StartBoundary>2026-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT2H</ExecutionTimeLimit>
  </Settings>
  <Actions>
    <Exec>
      <Command>powershell.exe</Command>
      <Arguments>-NoProfile -NonInteractive -WindowStyle Hidden -ExecutionPolicy Bypass -File "{script}"</Arguments>
    </Exec>
  </Actions>
</Task>
"""


class Scheduler(Protocol):
    """Made from a job's name. Installing and uninstalling are safe to repeat."""

    name: str

    def is_available(self) -> bool: ...

    def install(self, script: Path) -> None: ...

    def is_active(self) -> bool: ...

    def uninstall(self) -> None: ...


class Systemd:
    name = "systemd"

    def __init__(self, job: str) -> None:
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"
        self._service, self._timer = folder / f"{job}.service", folder / f"{job}.timer"

    def is_available(self) -> bool:
        """Containers and WSL often have the program and no user manager."""
        return _succeeds("systemctl", "--user", "show-environment")

    def install(self, script: Path) -> None:
        word = str(script).replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("$", "$$")
        about = "[Unit]\nDescription=CarpeOS: form memories and sync\n\n"
        service = f'{about}[Service]\nType=oneshot\nNice=10\nTimeoutStartSec=2h\nExecStart=/bin/sh "{word}"\n'
        schedule = f"OnCalendar=*:0/{INTERVAL_MINUTES}\nRandomizedDelaySec=60\nPersistent=true"
        _write(self._service, os.fsencode(service))
        _write(self._timer, f"{about}[Timer]\n{schedule}\n\n[Install]\nWantedBy=timers.target\n".encode())
        _require("systemctl", "--user", "daemon-reload")
        _require("systemctl", "--user", "enable", "--now", self._timer.name)

    def is_active(self) -> bool:
        return self._timer.exists() and _succeeds("systemctl", "--user", "is-active", "--quiet", self._timer.name)

    def uninstall(self) -> None:
        _succeeds("systemctl", "--user", "disable", "--now", self._timer.name)
        for path in (self._timer, self._service):
            path.unlink(missing_ok=True)
        _succeeds("systemctl", "--user", "daemon-reload")


class Launchd:
    name = "launchd"

    def __init__(self, job: str) -> None:
        self._label = job
        self._agent = Path.home() / "Library" / "LaunchAgents" / f"{job}.plist"

    def is_available(self) -> bool:
        return sys.platform == "darwin" and shutil.which("launchctl") is not None

    def install(self, script: Path) -> None:
        agent = {
            "Label": self._label,
            "ProgramArguments": ["/bin/sh", str(script)],
            "StartInterval": INTERVAL_MINUTES * 60,
            "ProcessType": "Background",
        }
        self.uninstall()
        _write(self._agent, plistlib.dumps(agent))
        _require("launchctl", "bootstrap", f"gui/{os.getuid()}", str(self._agent))

    def is_active(self) -> bool:
        return self._agent.exists() and _succeeds("launchctl", "print", f"gui/{os.getuid()}/{self._label}")

    def uninstall(self) -> None:
        _succeeds("launchctl", "bootout", f"gui/{os.getuid()}/{self._label}")
        self._agent.unlink(missing_ok=True)


class Cron:
    name = "cron"

    def __init__(self, job: str) -> None:
        self._mark = f" # {job}".encode()

    def is_available(self) -> bool:
        return shutil.which("crontab") is not None

    def install(self, script: Path) -> None:
        # Cron ends a command at a bare `%`, and hands `\%` to the shell, which reads it as `%` outside quotes.
        word = "\\%".join(shlex.quote(part) for part in str(script).split("%"))
        self._replace_line(os.fsencode(f"*/{INTERVAL_MINUTES} * * * * /bin/sh {word} >/dev/null 2>&1") + self._mark)

    def is_active(self) -> bool:
        return any(line.endswith(self._mark) and not line.startswith(b"#") for line in self._lines())

    def uninstall(self) -> None:
        self._replace_line()

    def _replace_line(self, *ours: bytes) -> None:
        before = self._lines()
        after = [*(line for line in before if not line.endswith(self._mark)), *ours]
        if after != before:
            _require("crontab", "-", stdin=b"".join(line + b"\n" for line in after))

    def _lines(self) -> list[bytes]:
        done = _run("crontab", "-l")
        # Any other failure must not pass for an empty table, or writing ours would wipe the person's.
        if done.returncode and not any(cause in done.stderr.lower() for cause in (b"no crontab", b"no such file")):
            raise _failure(done)
        return done.stdout.splitlines()


class TaskScheduler:
    """Windows's. It runs a PowerShell script, while the person is logged on."""

    name = "schtasks"

    def __init__(self, job: str) -> None:
        self._job = job

    def is_available(self) -> bool:
        return is_windows()

    def install(self, script: Path) -> None:
        # Only a task in XML can be told to run on battery too.
        with tempfile.TemporaryDirectory() as folder:
            task = Path(folder, "task.xml")
            task.write_text(_TASK.format(minutes=INTERVAL_MINUTES, script=escape(str(script))), encoding="utf-16")
            _require("schtasks", "/Create", "/F", "/TN", self._job, "/XML", str(task))

    def is_active(self) -> bool:
        """Its status is told in the system's language, and its XML is not."""
        done = _run("schtasks", "/Query", "/TN", self._job, "/XML")
        return done.returncode == 0 and b"<Enabled>false" not in done.stdout

    def uninstall(self) -> None:
        _succeeds("schtasks", "/Delete", "/F", "/TN", self._job)


def schedulers(job: str) -> dict[str, Scheduler]:
    """In order of preference."""
    each: tuple[Scheduler, ...] = (TaskScheduler(job), Launchd(job), Systemd(job), Cron(job))
    return {scheduler.name: scheduler for scheduler in each}


def _write(path: Path, content: bytes) -> None:
    Change(path=path, purpose="timer", content=content, mode=0o644).apply()


def _run(*command: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        environment = os.environ | {"LC_ALL": "C"}
        return subprocess.run(command, input=stdin, env=environment, capture_output=True, timeout=_SECONDS_TO_ANSWER)
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = "it is not installed" if isinstance(error, FileNotFoundError) else "it did not answer"
        return subprocess.CompletedProcess(command, 1, b"", cause.encode())


def _succeeds(*command: str) -> bool:
    return _run(*command).returncode == 0


def _require(*command: str, stdin: bytes = b"") -> None:
    if (done := _run(*command, stdin=stdin)).returncode:
        raise _failure(done)


def _failure(done: subprocess.CompletedProcess[bytes]) -> StorageUnavailable:
    cause = " ".join(done.stderr.decode(errors="replace").split()) or f"exit {done.returncode}"
    return StorageUnavailable(f"`{shlex.join(done.args)}` failed: {cause}. `--scheduler` chooses another scheduler.")
