"""Checks of what all the zones of a home share."""

import os
import shlex
import time
from collections import Counter
from collections.abc import Iterator

from carpeos_adapters.home.doctor.check import Check
from carpeos_adapters.home.layout import zones_in
from carpeos_adapters.home.problems import noted_problems
from carpeos_adapters.home.settings import Settings, switched_off
from carpeos_adapters.hosts.setup.launcher import Launcher
from carpeos_adapters.models import catalog
from carpeos_adapters.models.llm.litellm import INSTALL_LITELLM, NO_LITELLM, has_litellm
from carpeos_adapters.models.llm.reader import needs_litellm

_RECENT_SECONDS = 7 * 24 * 3600
_CAUSES_SHOWN = 3
_SWITCHES = {"CARPEOS_CAPTURE": "the hooks do nothing", "CARPEOS_AGENTIC": "no memories are formed"}


def check_home(launcher: Launcher) -> Iterator[Check]:
    home = launcher.home
    if os.path.lexists(home) and not (os.path.isdir(home) and os.access(home, os.R_OK | os.W_OK | os.X_OK)):
        yield Check(
            "home", "failure", f"{home} is not a folder that you can write to.", shlex.join(["ls", "-ld", home])
        )
    elif not zones_in(home):
        yield Check("home", "warning", f"The store in {home} is empty.", launcher.typed("setup", "run", "--apply"))
    elif os.name == "posix" and os.stat(home).st_mode & 0o077:
        yield Check("home", "warning", f"Others may enter {home}.", shlex.join(["chmod", "700", home]))
    else:
        yield Check("home", "ok", home)


def check_settings(launcher: Launcher) -> Iterator[Check]:
    settings = Settings(launcher.home)
    if settings.flag("paused"):
        yield Check("settings", "warning", "Capture and recall are paused.", launcher.typed("resume"))
    else:
        yield Check("settings", "ok", f"The default zone is {settings.get('trust_zone')}.")
    for variable, effect in _SWITCHES.items():
        if switched_off(variable):
            yield Check("settings", "warning", f"{variable} is off here, so {effect}.", f"unset {variable}")


def check_problems(launcher: Launcher) -> Iterator[Check]:
    noted = noted_problems(launcher.home, since=time.time() - _RECENT_SECONDS)
    recent = Counter(f"{where}: {cause}" for _, where, cause in reversed(noted))
    if not recent:
        yield Check("hook errors", "ok", "None in the last seven days.")
        return
    causes = "".join(f"\n{count}× {cause}" for cause, count in list(recent.items())[:_CAUSES_SHOWN])
    if any(each.startswith("capture-hook:") for each in recent):
        causes += "\nA capture that failed is lost here. `carpeos import` takes its turn from the host's history."
    message = f"{recent.total():,} in the last seven days, the latest first. Once they are mended, clear them.{causes}"
    yield Check("hook errors", "warning", message, launcher.typed("doctor", "--clear-errors"))


def check_models(launcher: Launcher) -> Iterator[Check]:
    download, settings = launcher.typed("model", "download"), Settings(launcher.home)
    for name in ("extractor_model", "embedder_model"):
        if (model := settings.text(name)) and needs_litellm(model) and not has_litellm():
            yield Check("models", "failure", f"{name} is {model}. {NO_LITELLM}", INSTALL_LITELLM)
    failures = catalog.failures()
    for failure in failures.values():
        yield Check("models", "failure", failure, download)
    if missing := [spec.purpose for spec in catalog.MODELS if not spec.is_ready]:
        message = f"Working on rules and words alone, without the local models for: {'; '.join(missing)}."
        yield Check("models", "warning", message, download)
    elif not failures:
        yield Check("models", "ok", "All the local models are ready.")
