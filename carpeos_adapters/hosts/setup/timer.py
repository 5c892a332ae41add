"""The half-hourly job. The scheduler only knows the path of a script in the home, which says what to run."""

import hashlib
import os
import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import attrs

from carpeos.errors import CarpeOSError, InvalidInput, StorageUnavailable
from carpeos_adapters.home.layout import find_home
from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.hosts.setup.changes import Change
from carpeos_adapters.hosts.setup.launcher import carried_environment, installed_program
from carpeos_adapters.hosts.setup.quoting import is_windows, powershell_text
from carpeos_adapters.hosts.setup.schedulers import Scheduler, schedulers
from carpeos_adapters.storage.files import make_private_folder, read_or_none

_SCRIPT = """\
#!/bin/sh
# Written by `carpeos agentic timer install` for {scheduler}.
home=$(dirname "$0")
status=0
{exports}{switch}{program} agentic flush --all-zones --home "$home"{network} >/dev/null || status=$?
{program} catch-up --all-zones --home "$home" >/dev/null || status=$?
{program} sync cycle --all-zones --home "$home" >/dev/null || status=$?
echo $status >"$home/timer.last"
exit $status
"""
# Without the byte order mark, Windows PowerShell 5.1 would read the paths in the system's code page.
_POWERSHELL_SCRIPT = """\ufeff\
# Written by `carpeos agentic timer install` for {scheduler}.
$status = 0
$network = $env:CARPEOS_AGENTIC_NETWORK
{exports}{switch}& {program} agentic flush --all-zones --home $PSScriptRoot{network} >$null
if (-not $?) {{ $status = 1 }}
$env:CARPEOS_AGENTIC_NETWORK = $network
& {program} catch-up --all-zones --home $PSScriptRoot >$null
if (-not $?) {{ $status = 1 }}
& {program} sync cycle --all-zones --home $PSScriptRoot >$null
if (-not $?) {{ $status = 1 }}
[IO.File]::WriteAllText([IO.Path]::Combine($PSScriptRoot, 'timer.last'), "$status")
exit $status
"""
# A scheduler starts with next to no environment. These say where programs, accounts and providers are, and hold no key.
_RECORDED = (
    *("PATH", "XDG_CONFIG_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
    *("ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "all_proxy", "https_proxy", "http_proxy", "no_proxy"),
    *("AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION"),
    *("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CA_BUNDLE"),
    *("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"),
    *("ANTHROPIC_VERTEX_PROJECT_ID", "ANTHROPIC_FOUNDRY_RESOURCE", "CLOUD_ML_REGION"),
    *(host.folder_variable for host in HOSTS.values() if host.folder_variable),
)
_ADDRESS_ENDINGS = ("_BASE_URL", "_API_BASE")
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/\s]*@|^[^/\s]*@")


@attrs.frozen(kw_only=True)
class TimerStatus:
    installed: bool = False
    active: bool = False
    scheduler: str | None = None
    allow_network: bool = False
    last_run_at: datetime | None = None
    last_run_failed: bool = False


class Timer:
    def __init__(self, home: str) -> None:
        self.script = Path(home, "timer.ps1" if is_windows() else "timer.sh")
        self._last_run = Path(home, "timer.last")
        suffix = "" if home == find_home("~/.carpeos") else f"-{hashlib.sha256(os.fsencode(home)).hexdigest()[:8]}"
        self._schedulers = schedulers(f"carpeos-agentic{suffix}")

    def install(self, scheduler_name: str | None = None, *, allow_network: bool = False) -> None:
        if "\n" in str(self.script):
            raise InvalidInput("No scheduler can run a job from a home with a line break in its path.")
        scheduler, earlier = self._choose(scheduler_name), self._installed()
        if earlier and earlier is not scheduler:
            self.uninstall()
        script = _script(scheduler, allow_network=allow_network)
        make_private_folder(str(self.script.parent))
        Change(path=self.script, purpose="timer", content=os.fsencode(script), mode=0o700).apply()
        try:
            scheduler.install(self.script)
        except CarpeOSError:
            with suppress(CarpeOSError):
                scheduler.uninstall()
            self.script.unlink()
            raise

    def uninstall(self) -> bool:
        """Whether there was a timer."""
        if scheduler := self._installed():
            scheduler.uninstall()
        self.script.unlink(missing_ok=True)
        self._last_run.unlink(missing_ok=True)
        return scheduler is not None

    def status(self) -> TimerStatus:
        if not (scheduler := self._installed()):
            return TimerStatus()
        outcome = read_or_none(str(self._last_run))
        return TimerStatus(
            installed=True,
            active=scheduler.is_active(),
            scheduler=scheduler.name,
            allow_network=b" --allow-network >" in self.script.read_bytes(),
            last_run_at=datetime.fromtimestamp(self._last_run.stat().st_mtime, UTC) if outcome else None,
            last_run_failed=outcome is not None and outcome.strip() != b"0",
        )

    def is_running_us_on_old_terms(self) -> bool:
        """Release 0.1's script has `--allow-network` as a yes to sending single turns, and throws our output away."""
        script = read_or_none(str(self.script)) or b""
        is_old = b" --allow-network >" in script and b" catch-up " not in script
        return is_old and os.path.samestat(os.fstat(1), os.stat(os.devnull))

    def _installed(self) -> Scheduler | None:
        named = re.search(rb"` for (\w+)\.", read_or_none(str(self.script)) or b"")
        return self._schedulers.get(named[1].decode()) if named else None

    def _choose(self, name: str | None) -> Scheduler:
        if name:
            return self._schedulers[name]
        if available := next((each for each in self._schedulers.values() if each.is_available()), None):
            return available
        raise StorageUnavailable(
            "Found no systemd user session, launchd or crontab, so no timer was installed. "
            "Memory still forms at the end of each turn."
        )


def _script(scheduler: Scheduler, *, allow_network: bool) -> str:
    if is_windows():
        template, export, offline = _POWERSHELL_SCRIPT, "$env:{}={}\n", "$env:CARPEOS_AGENTIC_NETWORK = 'off'\n"
    else:
        template, export, offline = _SCRIPT, "export {}={}\n", "CARPEOS_AGENTIC_NETWORK=off "
    quoted: Callable[[str], str] = powershell_text if is_windows() else shlex.quote
    return template.format(
        scheduler=scheduler.name,
        exports="".join(export.format(name, quoted(value)) for name, value in _environment().items()),
        switch="" if allow_network else offline,
        program=quoted(str(installed_program())),
        network=" --allow-network" if allow_network else "",
    )


def _environment() -> dict[str, str]:
    """A password in an address is left out and the address is kept, so that a request fails and goes nowhere else."""
    return carried_environment() | {
        name: _LOGIN_IN_URL.sub("", value)
        for name, value in os.environ.items()
        if value and name.isidentifier() and (name in _RECORDED or name.endswith(_ADDRESS_ENDINGS))
    }
