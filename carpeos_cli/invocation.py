"""The flags that every command takes, and what it gets from them."""

import copy
import functools
import os
import sys
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

import click

from carpeos_adapters.home.layout import checked_zone, find_home, zones_in
from carpeos_cli.output import print_json
from carpeos_cli.parameters import read_by

if TYPE_CHECKING:
    from carpeos.app.author import Principal
    from carpeos.memory import Memory
    from carpeos_adapters.home.sync.run import ZoneSync
    from carpeos_adapters.home.zone_storage import ZoneStorage
    from carpeos_adapters.wiring import Outlook

P = ParamSpec("P")


class Invocation:
    """Nothing is opened or made until `storage` or `memory` is asked for."""

    def __init__(self, flags: dict[str, Any]) -> None:
        self.home: str = find_home(flags.pop("home"))
        self.as_json: bool = flags.pop("as_json")
        self.trust_zone: str | None = flags.pop("trust_zone")
        self.visible_trust_zones: tuple[str, ...] = flags.pop("visible_trust_zones")
        self.project: str | None = flags.pop("project")
        self.all_projects: bool = flags.pop("all_projects")
        self.hold_first = False
        self.via: str | None = None

    def in_zone(self, name: str | None) -> "Invocation":
        """The same flags, for another zone."""
        other = copy.copy(self)
        other.trust_zone = name
        for opened in ("storage", "memory"):
            vars(other).pop(opened, None)
        return other

    @property
    def outlook(self) -> "Outlook":
        from carpeos_adapters.wiring import Outlook

        return Outlook(self.project, self.trust_zone, self.visible_trust_zones)

    @property
    def zone(self) -> str:
        return self.outlook.zone_in(self.home).zone

    @property
    def zone_exists(self) -> bool:
        return self.zone in zones_in(self.home)

    @property
    def principal(self) -> "Principal":
        from carpeos.app.author import Principal

        return Principal("person", self.via or ("terminal" if self.is_interactive else "flag"))

    @functools.cached_property
    def storage(self) -> "ZoneStorage":
        from carpeos_adapters.home.zone_storage import open_storage

        return open_storage(self.outlook.zone_in(self.home))

    @functools.cached_property
    def memory(self) -> "Memory":
        from carpeos_adapters.wiring import memory_on

        return memory_on(self.storage, self.outlook, self.principal, hold_first=self.hold_first)

    def collect_open_turns(self) -> None:
        """As the start of a session does, for the commands that show what it is told."""
        from carpeos_adapters.home import open_turns
        from carpeos_adapters.home.settings import Settings

        if self.zone_exists:
            open_turns.collect(self.storage.folder, Settings(self.home), self.storage.keyring)

    @property
    def sync(self) -> "ZoneSync":
        from carpeos_adapters.home.sync.run import ZoneSync

        return ZoneSync(self.storage, self.memory.replica())

    @property
    def is_interactive(self) -> bool:
        return sys.stdin is not None and sys.stdin.isatty()

    def emit(self, data: Mapping[str, object], text: str) -> None:
        """Prints `data` for --json, else `text`, in which anybody's words have been through `plain`."""
        if self.as_json:
            print_json({"ok": True, **data})
        elif text:
            click.echo(text)

    def confirm(self, question: str, *, given: bool, flags: str) -> None:
        """Asks on a terminal. Elsewhere the command needs the flags that stand for a yes."""
        if given:
            return
        if not self.is_interactive:
            raise click.UsageError(f"This is a person's decision. Run it in a terminal, or add {flags}.")
        click.confirm(question, abort=True, err=True)

    def close(self) -> None:
        if "memory" in vars(self):
            self.memory.close()
            self._follow_up_deferred_turns()

    def _follow_up_deferred_turns(self) -> None:
        """A command that took them from the spool has applied the rules alone, and left the briefs behind the log."""
        from carpeos_adapters.home.deferral import has_deferred
        from carpeos_adapters.home.settings import Settings
        from carpeos_cli.hooks.background import start_catch_up

        if has_deferred(self.storage.folder) and not self.storage.spool.pending():
            start_catch_up(self.storage.folder, Settings(self.home))


_ZONE = read_by(checked_zone)
_FLAGS = (
    click.option("--project", metavar="NAME_OR_PATH", help="Another project than this one."),
    click.option("--all-projects", is_flag=True, help="Read every project."),
    click.option("--trust-zone", type=_ZONE, metavar="ZONE", help="The zone to use, such as tz_work."),
    click.option(
        "--visible-trust-zone",
        "visible_trust_zones",
        type=_ZONE,
        metavar="ZONE",
        multiple=True,
        help="Another zone to read.",
    ),
    click.option("--home", metavar="FOLDER", help=f"Where memory is kept.  [default: {os.path.join('~', '.carpeos')}]"),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
)


def invoked(command: Callable[Concatenate[Invocation, P], None]) -> Callable[..., None]:
    """Goes directly above the function, which then gets an Invocation before its own options."""

    @functools.wraps(command)
    def run(*arguments: Any, **options: Any) -> None:
        invocation = Invocation(options)
        command(invocation, *arguments, **options)
        invocation.close()

    decorated: Callable[..., None] = run
    for flag in reversed(_FLAGS):
        decorated = flag(decorated)
    return decorated
