"""The flags of `carpeos setup`, and what they ask for."""

import functools
from pathlib import Path
from typing import Any, Self

import attrs
import click

from carpeos_adapters.home.importer.sources import hosts_history
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.registry import HOSTS, WIRED_BY_HAND, host_named
from carpeos_cli.parameters import Command, stacked


@attrs.frozen
class Choice:
    """Some hosts by name, or with None those that are found."""

    names: tuple[str, ...] | None = None

    def to_wire(self) -> list[Host]:
        return [host for host in self.to_unwire() if self.names is not None or host.is_present]

    def to_unwire(self) -> list[Host]:
        return [host for name, host in HOSTS.items() if self.names is None or name in self.names]


@attrs.frozen(kw_only=True)
class Request:
    apply: bool
    bin_dir: str | None
    hooks: Choice
    mcp: Choice
    models: bool
    replace_original: bool
    reader: str | None
    allow_tools: bool | None
    is_for_hooks: bool = False
    imports: bool = False
    """The history is imported right afterwards."""

    @property
    def is_for_everything(self) -> bool:
        return self.hooks.names is None and self.mcp.names is None

    @property
    def wired_by_hand(self) -> list[str]:
        return [name for name in WIRED_BY_HAND if name in (*(self.hooks.names or ()), *(self.mcp.names or ()))]

    def as_plan(self) -> Self:
        return attrs.evolve(self, apply=False)

    def agreed_to(self) -> Self:
        return attrs.evolve(self, apply=True, imports=True)

    def history(self) -> list[Path]:
        """What there is to import: of the hosts that were named, or else of all."""
        wired = (*self.hooks.to_wire(), *self.mcp.to_wire())
        named = [path for host in HOSTS.values() if host in wired for path in host.history()]
        return [path for path in (hosts_history() if self.is_for_everything else named) if path.exists()]

    def hooks_only(self) -> Self:
        return attrs.evolve(self, mcp=Choice(()), models=False, is_for_hooks=True)


def _choice(_context: click.Context, _option: click.Parameter, value: str | None) -> Choice | None:
    if value is None:
        return None
    words = value.lower().replace(",", " ").split()
    if words in (["auto"], ["none"]):
        return Choice(None if words == ["auto"] else ())
    names, known = tuple(host_named(word).name for word in words), (*HOSTS, *WIRED_BY_HAND)
    if not names or not set(names).issubset(known):
        raise click.BadParameter(f"give auto, none, or some of {', '.join(known)}, with commas between.")
    return Choice(names)


def _gather(command: Command) -> Command:
    @functools.wraps(command)
    def run(*, apply: bool, hosts: Choice | None, hooks: Choice | None, mcp: Choice | None, **options: Any) -> None:
        request = Request(
            apply=apply,
            hooks=hooks or hosts or Choice(),
            mcp=mcp or hosts or Choice(),
            **{name: options.pop(name) for name in ("bin_dir", "models", "replace_original", "reader", "allow_tools")},
        )
        command(request=request, **options)

    return run


hosts_option = functools.partial(click.option, metavar="auto|none|LIST", callback=_choice)
bin_dir_option = click.option("--bin-dir", metavar="FOLDER", help="Where the wrappers go.  [default: ~/.local/bin]")
requested = stacked(
    click.option("--apply", is_flag=True, help="Make the changes. Without it they are shown."),
    hosts_option("--hosts", help=f"Of {', '.join(HOSTS)}.  [default: auto, those found]"),
    hosts_option("--register-hooks", "hooks", help="The hosts for hooks, if other than --hosts."),
    hosts_option("--register-mcp", "mcp", help="The hosts for MCP, if other than --hosts."),
    bin_dir_option,
    click.option("--models/--no-models", default=True, help="Whether `run` fetches the local models."),
    click.option(
        "--reader",
        type=click.Choice(["host", "off"]),
        help="With host, each session is read by the Claude Code or Codex that it was said to. A terminal asks once.",
    ),
    click.option("--allow-tools/--no-allow-tools", default=None, help="Let agents use our MCP tools without asking."),
    click.option("--replace-original", is_flag=True, help="Take out the hooks of the Node.js CarpeOS."),
    click.option(
        "--workspace-root",
        metavar="FOLDER",
        expose_value=False,
        help="Accepted, and not needed: each session's own folder gives its project.",
    ),
    _gather,
)
"""Goes above `invoked`, and gives the command `request`."""
