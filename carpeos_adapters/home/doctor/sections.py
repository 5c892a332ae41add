"""Runs the checks, section by section."""

import os
import shlex
from collections.abc import Collection, Iterator
from contextlib import suppress

from carpeos_adapters.home.doctor.check import Check, guarded
from carpeos_adapters.home.doctor.home import check_home, check_models, check_problems, check_settings
from carpeos_adapters.home.doctor.hosts import check_hooks, check_mcp, check_original, check_timer
from carpeos_adapters.home.doctor.reader import check_reader
from carpeos_adapters.home.doctor.zones import ZoneDoctor
from carpeos_adapters.home.layout import ZoneFolder, zones_in
from carpeos_adapters.hosts.setup.launcher import Launcher
from carpeos_adapters.hosts.setup.survey import Wiring, survey

Sections = dict[str, list[Check]]


def examine(launcher: Launcher, zone: str | None = None, hosts: Collection[str] | None = None) -> Sections:
    """By default every zone, and every host that is found."""
    path = os.path.join(launcher.home, "settings.json")
    settings = list(guarded("settings", lambda: check_settings(launcher), f"${{EDITOR:-vi}} {shlex.quote(path)}"))
    sections = {
        "Home": [
            *guarded("home", lambda: check_home(launcher)),
            *settings,
            *guarded("models", lambda: check_models(launcher)),
            *guarded("reader", lambda: check_reader(launcher)),
            *guarded("timer", lambda: check_timer(launcher)),
        ]
    }
    for name in _zones(launcher.home, zone):
        doctor = ZoneDoctor(ZoneFolder(launcher.home, name), launcher, can_open=settings[0].status != "failure")
        sections[f"Zone {name}"] = list(doctor.checks())
    wirings = survey(hosts)
    sections["Hosts"] = [*_hooks(wirings, launcher), *guarded("MCP", lambda: check_mcp(wirings, launcher))]
    return sections


def examine_hooks(launcher: Launcher, hosts: Collection[str] | None = None) -> Sections:
    return {"Hosts": list(_hooks(survey(hosts), launcher))}


def _hooks(wirings: list[Wiring], launcher: Launcher) -> Iterator[Check]:
    yield from guarded("hooks", lambda: check_hooks(wirings, launcher))
    yield from guarded("Node.js CarpeOS", lambda: check_original(launcher))
    yield from guarded("hook errors", lambda: check_problems(launcher))


def _zones(home: str, only: str | None) -> list[str]:
    if only:
        return [only]
    with suppress(OSError):
        return zones_in(home)
    return []
