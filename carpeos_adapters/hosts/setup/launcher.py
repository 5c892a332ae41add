"""How hosts and people start CarpeOS.

Hosts are given a small wrapper at a fixed path, so that their command lines survive an upgrade or a new virtual
environment. Codex switches a hook off, silently, when its command line changes.
"""

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

import attrs

from carpeos_adapters.home.layout import find_home
from carpeos_adapters.hosts.setup.changes import Change
from carpeos_adapters.hosts.setup.quoting import command_line, is_windows

# Python exits 2 for a missing script, and on that a host swallows the prompt or never stops.
# Windows PowerShell 5.1 has no `||`.
ENDINGS = _POSIX_ENDING, _WINDOWS_ENDING = " || true", " ; exit 0"
_OPENING = b"#!/bin/sh\n# Written by `carpeos setup`, which also keeps it up to date.\n"
_WRAPPERS = {"carpeos": "", "carpeos-mcp-server": " mcp"}
# Codex and the schedulers start us with hardly any environment.
_CARRIED_VARIABLES = ("CARPEOS_MODELS", "HF_HOME", "XDG_CACHE_HOME")


def find_bin_dir(given: str | None = None) -> Path:
    return Path(os.path.abspath(os.path.expanduser(given or os.environ.get("CARPEOS_BIN_DIR") or "~/.local/bin")))


def installed_program() -> Path:
    """The `carpeos` script of the installation that is running."""
    name, started = "carpeos.exe" if is_windows() else "carpeos", Path(os.path.abspath(sys.argv[0]))
    # On Windows the script takes the `.exe` off its own name.
    if started.stem == "carpeos" and (program := started.with_name(name)).is_file():
        return program
    return Path(sysconfig.get_path("scripts"), name)


def typed_program() -> str:
    """Plain `carpeos` if the shell would find this very installation by that name."""
    found, installed = shutil.which("carpeos"), installed_program()
    is_this_one = found and (Path(found).resolve() == installed.resolve() or _begins_with(Path(found), _script("")))
    return "carpeos" if is_this_one else str(installed)


def carried_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in _CARRIED_VARIABLES if os.environ.get(name)}


@attrs.frozen
class Launcher:
    home: str
    bin_dir: Path = attrs.Factory(find_bin_dir)

    @property
    def program(self) -> Path:
        """The wrapper, unless another program has its name."""
        return installed_program() if self.is_displaced or is_windows() else self.bin_dir / "carpeos"

    @property
    def is_displaced(self) -> bool:
        path = self.bin_dir / "carpeos"
        return not _is_ours_to_write(path) and path.resolve() != installed_program().resolve()

    def hook_command(self, hook: str, provider: str) -> str:
        line = command_line([str(self.program), hook, *self.hook_arguments(provider)])
        return line + (_WINDOWS_ENDING if is_windows() else _POSIX_ENDING)

    def hook_arguments(self, provider: str) -> list[str]:
        return ["--provider", provider, *self._home_flag()]

    def mcp_arguments(self) -> list[str]:
        return ["mcp", *self._home_flag()]

    def typed(self, *words: str) -> str:
        """A command that works as typed in the person's shell."""
        home = [] if self.home == find_home() else ["--home", self.home]
        return command_line([typed_program(), *words, *home])

    def wrappers_to_write(self) -> list[Change]:
        changes = []
        for name, arguments in () if is_windows() else _WRAPPERS.items():
            path, script = self.bin_dir / name, _script(arguments)
            if _is_ours_to_write(path) and not (os.access(path, os.X_OK) and _begins_with(path, script)):
                changes.append(Change(path=path, purpose="wrapper", content=script, mode=0o755))
        return changes

    def wrappers_to_remove(self) -> list[Change]:
        paths = (self.bin_dir / name for name in _WRAPPERS)
        return [Change(path=path, purpose="wrapper", content=None) for path in paths if _is_wrapper(path)]

    def _home_flag(self) -> list[str]:
        return [] if self.home == find_home("~/.carpeos") else ["--home", self.home]


def _is_ours_to_write(path: Path) -> bool:
    return not os.path.lexists(path) or _is_wrapper(path)


def _script(arguments: str) -> bytes:
    program = installed_program()
    return _OPENING + os.fsencode(
        f'{"" if arguments else _shortcut_for_hooks(program)}exec {shlex.quote(str(program))}{arguments} "$@"\n'
    )


def _shortcut_for_hooks(program: Path) -> str:
    """Past the script that pip writes, which imports `re`: that would be a quarter of a hook's time."""
    python = program.with_name("python3")
    # Only in a virtual environment is the script sure to belong to the Python beside it.
    if program.is_symlink() or not (python.is_file() and (program.parent.parent / "pyvenv.cfg").is_file()):
        return ""
    # -P: the working directory is somebody's repository, and nothing may be imported from it.
    return f"""case "$1" in *-hook) exec {shlex.quote(str(python))} -P -c 'import carpeos_cli.__main__' "$@";; esac\n"""


def _is_wrapper(path: Path) -> bool:
    return _begins_with(path, _OPENING)


def _begins_with(path: Path, start: bytes) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(start)) == start
    except OSError:
        return False
