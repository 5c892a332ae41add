"""`carpeos config`."""

import json
import os
from typing import Any

import click

from carpeos.errors import InvalidInput
from carpeos_adapters.home.layout import checked_zone
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import DEFAULTS, GUARD_MODES, Settings
from carpeos_cli.groups import DefaultingGroup
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import note, plain
from carpeos_cli.parameters import PERSONS_FLAGS, by_a_person

_SINGLE = [name for name, default in DEFAULTS.items() if not isinstance(default, list)]
_name = click.argument("name", type=click.Choice(_SINGLE), metavar="NAME")
_folder = click.argument("folder", type=click.Path(file_okay=False))


@click.group("config", cls=DefaultingGroup, default="list")
def command() -> None:
    """Read and change settings and folder rules.

    \b
    carpeos config set prompt_recall off
    carpeos config exclude ~/diary
    carpeos config zone ~/clients tz_work
    """


@command.command("list")
@invoked
def list_settings(invocation: Invocation) -> None:
    """Every setting and folder rule."""
    settings = Settings(invocation.home)
    invocation.emit(settings_json(settings), render_settings(settings))


@command.command()
@click.argument("name", type=click.Choice(list(DEFAULTS)), metavar="NAME")
@invoked
def get(invocation: Invocation, name: str) -> None:
    """One setting's value."""
    value = Settings(invocation.home).get(name)
    invocation.emit({"name": name, "value": value}, plain(value if isinstance(value, str) else json.dumps(value)))


@command.command("set", context_settings={"ignore_unknown_options": True})
@_name
@click.argument("value")
@by_a_person
@invoked
def set_value(invocation: Invocation, name: str, value: str, confirmed: bool) -> None:
    """Change a setting."""
    if name == "guard" and value in GUARD_MODES[GUARD_MODES.index(str(Settings(invocation.home).get(name))) + 1 :]:
        invocation.confirm("Let calls that go against a rule run?", given=confirmed, flags=PERSONS_FLAGS)
    kinds: dict[type, Any] = {bool: click.BOOL, int: click.IntRange(0), float: click.FloatRange(0), str: click.STRING}
    _change(invocation, name, kinds[type(DEFAULTS[name])](value))


@command.command()
@_name
@invoked
def unset(invocation: Invocation, name: str) -> None:
    """Take a setting back to its default."""
    _change(invocation, name, None)


@command.command()
@_folder
@invoked
def exclude(invocation: Invocation, folder: str) -> None:
    """Capture, import and inject nothing in a folder or below it."""
    settings, folder = Settings(invocation.home), _absolute(folder)
    settings.rule(folder, exclude=True)
    _emit_rule(invocation, settings, folder, "What is already stored stays; `carpeos forget --project` erases it.")


@command.command()
@_folder
@invoked
def include(invocation: Invocation, folder: str) -> None:
    """Undo `exclude`, also for one folder inside an excluded one."""
    settings, folder = Settings(invocation.home), _absolute(folder)
    settings.rule(folder, exclude=None)
    if Routes(settings).excludes(folder):
        settings.rule(folder, exclude=False)
    _emit_rule(invocation, settings, folder)


@command.command()
@_folder
@click.argument("name", metavar="[ZONE]", required=False)
@click.option("--remove", is_flag=True, help="Take the folder's own zone rule away.")
@invoked
def zone(invocation: Invocation, folder: str, name: str | None, remove: bool) -> None:
    """Send what is said in a folder, or below it, to a zone."""
    if bool(name) == remove:
        raise click.UsageError("Give a zone, such as tz_work, or --remove.")
    settings, folder = Settings(invocation.home), _absolute(folder)
    settings.rule(folder, zone=name and checked_zone(name))
    _emit_rule(invocation, settings, folder, "What is already stored stays in its zone.")


def settings_json(settings: Settings) -> dict[str, object]:
    return {"path": settings.path, "settings": {name: settings.get(name) for name in DEFAULTS}}


def render_settings(settings: Settings) -> str:
    lines = [f"{name:20} {json.dumps(settings.get(name), ensure_ascii=False)}" for name in _SINGLE]
    for rule in settings.folder_rules():
        effects = ["excluded" if rule["exclude"] else "included"] if "exclude" in rule else []
        effects += [f"zone {rule['zone']}"] if rule.get("zone") else []
        lines.append(f"{'folder rule':20} {rule['path']}: {', '.join(effects)}")
    return plain("\n".join([*lines, "", f"Kept in {settings.path}"]))


def _change(invocation: Invocation, name: str, value: object) -> None:
    settings = Settings(invocation.home)
    if name == "paused":
        settings.set_paused(value is True)
    elif name == "allow_network":
        settings.save({name: value, "read_sessions": value})
        if value:
            note("Whole sessions, with secrets masked, may now be sent to `extractor_model`, also in the background.")
    else:
        settings.save({name: value})
    now = settings.get(name)
    invocation.emit({"name": name, "value": now}, plain(f"{name} is now {json.dumps(now, ensure_ascii=False)}."))


def _absolute(folder: str) -> str:
    if not folder.strip():
        raise InvalidInput("Name a folder; `.` is this one.")
    return os.path.abspath(os.path.expanduser(folder))


def _emit_rule(invocation: Invocation, settings: Settings, folder: str, remark: str = "") -> None:
    excluded, its_zone = Routes(settings).excludes(folder), Routes(settings).zone_for(folder)
    missing = "" if os.path.isdir(folder) else " There is no such folder yet."
    text = f"{folder} {'is excluded' if excluded else f'goes to zone {its_zone}'}.{missing} {remark}"
    invocation.emit({"folder": folder, "excluded": excluded, "trust_zone_id": its_zone}, plain(text.strip()))
