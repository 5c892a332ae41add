"""Checks of the hosts' side: hooks, the MCP server and the timer."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from carpeos_adapters.git import find_checkout
from carpeos_adapters.home.doctor.check import Check
from carpeos_adapters.home.doctor.rpc import NoAnswer, peer
from carpeos_adapters.home.layout import find_home
from carpeos_adapters.hosts.setup import original
from carpeos_adapters.hosts.setup.launcher import Launcher, installed_program
from carpeos_adapters.hosts.setup.plugin import plugin_programs
from carpeos_adapters.hosts.setup.survey import Wiring, obstacles_to
from carpeos_adapters.hosts.setup.timer import Timer

_SECONDS = 30


def check_hooks(wirings: Sequence[Wiring], launcher: Launcher) -> Iterator[Check]:
    if not wirings:
        message = "No agent was found, so nothing is captured. Install one, then set it up."
        yield Check("hooks", "warning", message, launcher.typed("setup", "run", "--apply"))
    for wiring in wirings:
        yield _plugin_of(wiring, launcher) if wiring.plugin_hooks and not wiring.hooks else _hooks_of(wiring, launcher)
        if wiring.hooks or wiring.plugin_hooks:
            yield from wiring.host.checks(wiring)


def check_original(launcher: Launcher) -> Iterator[Check]:
    name = "Node.js CarpeOS"
    for host in original.hosts_with_original_hooks():
        fix = launcher.typed("setup", "hooks", "install", "--apply", "--hosts", host.name, "--replace-original")
        message = f"{host.hooks_file} still has the hooks of the Node.js CarpeOS, which ours make needless."
        yield Check(name, "warning", message, fix)
    for path in original.other_files_with_original_hooks():
        yield Check(name, "warning", f"{path} has hooks of the Node.js CarpeOS. Delete them when you stop using it.")


def check_mcp(wirings: Sequence[Wiring], launcher: Launcher) -> Iterator[Check]:
    for wiring in wirings:
        name = f"{wiring.host.title} MCP"
        fix = launcher.typed("setup", "run", "--apply", "--register-mcp", wiring.host.name, "--register-hooks", "none")
        if wiring.server_problem:
            yield Check(name, "failure", wiring.server_problem, fix)
        elif wiring.plugin_hooks and not wiring.server:
            yield _handshake(name, [_plugins_program() or "carpeos", "mcp"], fix)
        elif not wiring.server:
            yield Check(name, "warning", "The server is not registered.", fix)
        elif _home_in(wiring.server) != launcher.home:
            yield Check(name, "warning", f"The server uses another home: {_home_in(wiring.server)}.", fix)
        else:
            yield _handshake(name, wiring.server, fix)
    if not any(wiring.server or wiring.plugin_hooks for wiring in wirings):
        yield _handshake("MCP", [str(installed_program()), "mcp"], launcher.typed("mcp"))


def check_timer(launcher: Launcher) -> Iterator[Check]:
    timer = Timer(launcher.home)
    found = timer.status()
    if not found.installed:
        yield Check("timer", "ok", "Not installed. Only sync needs it.")
    elif not found.active or found.last_run_failed:
        again = ["--scheduler", found.scheduler or "", *(["--allow-network"] if found.allow_network else [])]
        fix = launcher.typed("agentic", "timer", "install", *again)
        failed = f"Its last run failed; run {timer.script} to see why. If CarpeOS has moved, install it again."
        yield Check("timer", "warning", failed if found.active else f"{found.scheduler} does not run it.", fix)
    else:
        yield Check("timer", "ok", f"Run by {found.scheduler}; model calls {'on' if found.allow_network else 'off'}.")


def _hooks_of(wiring: Wiring, launcher: Launcher) -> Check:
    name, path = f"{wiring.host.title} hooks", wiring.host.hooks_file
    fix = launcher.typed("setup", "hooks", "install", "--apply", "--hosts", wiring.host.name)
    if wiring.hooks_problem:
        return Check(name, "failure", wiring.hooks_problem, fix)
    if broken := [program for program in {each.words[0] for each in wiring.hooks} if not _starts(program)]:
        return Check(name, "failure", f"They run {broken[0]}, which is missing or does not start.", fix)
    if obstacles := _obstacles(wiring):
        return Check(name, "warning", " ".join(obstacles))
    if not wiring.hooks:
        return Check(name, "warning", "Not installed, so nothing is captured or recalled there.", fix)
    if wiring.missing_events:
        missing = ", ".join(wiring.missing_events)
        return Check(name, "warning", f"{path} lacks ours for {missing}. Run setup again to add them.", fix)
    if wiring.is_outdated:
        return Check(name, "warning", f"{path} is from another version of CarpeOS, or was edited.", fix)
    if others := {_home_in(each.words) for each in wiring.hooks} - {launcher.home}:
        return Check(name, "warning", f"They use another home: {min(others)}.", fix)
    aside = " The plugin's stand aside for them." if wiring.plugin_hooks else ""
    return Check(name, "ok", f"Installed in {path}.{aside}")


def _plugin_of(wiring: Wiring, launcher: Launcher) -> Check:
    name = f"{wiring.host.title} hooks"
    fix = launcher.typed("setup", "hooks", "install", "--apply", "--hosts", wiring.host.name)
    if not _plugins_program():
        return Check(name, "failure", "The plugin finds no CarpeOS that it can run, in ~/.local/bin or on PATH.", fix)
    if obstacles := _obstacles(wiring):
        return Check(name, "warning", " ".join(obstacles))
    if wiring.missing_events:
        return Check(name, "warning", f"The plugin is older, and has none for {', '.join(wiring.missing_events)}.", fix)
    if find_home() != launcher.home:
        return Check(name, "warning", f"The plugin uses another home: {find_home()}.", fix)
    return Check(name, "ok", "The plugin has them.")


def _plugins_program() -> str | None:
    return next((str(program) for program in plugin_programs() if _starts(str(program), "plugin")), None)


def _obstacles(wiring: Wiring) -> list[str]:
    """For a session that starts in this folder, or at the root of its checkout."""
    folders = [os.getcwd()]
    if checkout := find_checkout(folders[0]):
        folders.append(checkout.worktree or checkout.path)
    return list(dict.fromkeys(each for folder in folders for each in obstacles_to(wiring.host, Path(folder))))


def _home_in(words: list[str]) -> str:
    return find_home(words[words.index("--home") + 1] if "--home" in words[:-1] else None)


@cache
def _starts(program: str, command_name: str = "recall-hook") -> bool:
    try:
        command = [os.path.expanduser(program), command_name, "--help"]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def _handshake(name: str, command: list[str], fix: str) -> Check:
    try:
        return Check(name, "ok", f"The server answers, with {_count_tools(*command)} tools.")
    except NoAnswer as error:
        return Check(name, "failure", f"{command[0]} {error}.", fix)


@cache
def _count_tools(*command: str) -> int:
    """In a throwaway home, so that the check makes no zone in the person's."""
    with tempfile.TemporaryDirectory() as home, peer([*command, "--home", home], _SECONDS) as server:
        client = {"name": "carpeos-doctor", "version": "1"}
        server.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        server.notify("notifications/initialized")
        return len(server.request("tools/list")["tools"])
