"""What `carpeos setup` did or would do, and what is left for the person."""

import sys
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

import click

from carpeos_adapters.home.doctor.hosts import check_original
from carpeos_adapters.home.importer.sources import hosts_history
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.hosts.setup.launcher import Launcher, typed_program
from carpeos_adapters.hosts.setup.plan import Plan
from carpeos_adapters.hosts.setup.plugin import REMOVALS, plugin_hooks
from carpeos_adapters.hosts.setup.quoting import command_line
from carpeos_adapters.hosts.setup.survey import obstacles_to, wiring_of
from carpeos_adapters.rule_files.follow import unfollowed_in
from carpeos_cli.commands.setup_options import Request
from carpeos_cli.invocation import Invocation
from carpeos_cli.output import Failure, plain
from carpeos_cli.rule_file_import import offer


class Report:
    def __init__(
        self, invocation: Invocation, request: Request, launcher: Launcher, plan: Plan, *, removing: bool
    ) -> None:
        self.request = request
        self.launcher = launcher
        self.remarks: list[str] = []
        self.warnings: list[str] = []
        self.steps: list[tuple[str, str]] = []
        """What to do, and the command for it."""
        self.details: dict[str, object] = {}
        """More for the JSON."""
        self._invocation = invocation
        self._plan = plan
        self._removing = removing
        self._done: list[tuple[Path, str]] = []
        self._hosts: list[str] = []
        self._rule_files: list[str] = []

    @property
    def has_changes(self) -> bool:
        return bool(self._done)

    @property
    def problems(self) -> list[str]:
        return self._plan.problems

    def also(self, purpose: str, path: str | Path) -> None:
        self._done.append((Path(path), purpose))

    def apply_files(self) -> None:
        if self.request.apply:
            self._plan.apply()
        self._done += [(change.path, change.purpose) for change in self._plan.changes]

    def advise(self, hooks: Sequence[Host], mcp: Sequence[Host]) -> None:
        self._hosts = list(dict.fromkeys(host.name for host in (*hooks, *mcp)))
        self._warn()
        for host in HOSTS.values():
            if host in hooks or (self.request.hooks.names is None and host.mistaken_identity()):
                self.warnings += [f"{host.title} hooks: {each}" for each in obstacles_to(host, Path.cwd())]
        self._rule_files = [
            each.location for each in unfollowed_in(self._invocation.outlook.folder, self.launcher.home)
        ]
        self.remarks += filter(None, [offer(self._rule_files)])
        if not self.request.apply:
            return
        rewritten = {change.path for change in self._plan.changes}
        steps = (host.step_after_setup(wiring_of(host), is_rewritten=host.hooks_file in rewritten) for host in hooks)
        self.steps[:0] = filter(None, steps)
        if not self.request.imports:
            self.steps.append(self._first_memories())
        self.steps.append(("Check that everything works", self.launcher.typed("doctor")))
        if self._hosts and self._done:
            self.remarks.append("Sessions that are open now need a restart.")

    def warn_of_plugins(self, hosts: Sequence[Host]) -> None:
        self.warnings += [
            f"{host.title} has the CarpeOS plugin, which goes on capturing. To take it out: {REMOVALS[host.name]}"
            for host in hosts
            if plugin_hooks(host)
        ]

    def emit(self) -> None:
        """Raises Failure if a file had to be left alone."""
        if self._done and not self.request.apply:
            self.steps.append(("Nothing was changed. To do this", self._with_apply()))
        data = {
            "applied": self.request.apply,
            "home": self.launcher.home,
            "bin_dir": str(self.launcher.bin_dir),
            "hosts": self._hosts,
            "changes": [{"path": str(path), "purpose": purpose} for path, purpose in self._done],
            "unchanged": [{"path": str(path), "purpose": purpose} for path, purpose in self._plan.unchanged],
            "rule_files": [{"path": each, "followed": False} for each in self._rule_files],
            "warnings": self.warnings,
            "next": [{"step": step, "command": command} for step, command in self.steps],
            **self.details,
        }
        if self.problems and not self._invocation.as_json:
            click.echo(f"{self.text()}\n")
        self.raise_problems(**data)
        self._invocation.emit(data, self.text())

    def raise_problems(self, **data: object) -> None:
        if self.problems:
            raise Failure("invalid_input", "\n".join(self.problems), **data)

    def _first_memories(self) -> tuple[str, str]:
        if any(path.exists() for path in hosts_history()):
            return "Bring in what you have already told your agents", self.launcher.typed("import")
        example = self.launcher.typed("remember", "Never commit secrets.")
        return "No history was found to import. Work as usual, or state a first memory", example

    def _warn(self) -> None:
        if not self._hosts and None in (self.request.hooks.names, self.request.mcp.names):
            self.warnings.append(
                "No agent was found. Run this again once one is installed, or name it: --hosts claude."
            )
        for name in self.request.wired_by_hand:
            self.warnings.append(f"{name} has to be wired by hand; examples/hosts in the repository shows how.")
        if self.launcher.is_displaced:
            self.warnings.append(
                f"{self.launcher.bin_dir / 'carpeos'} is another program, perhaps the Node.js CarpeOS, and was left "
                f"alone. The hosts will run {self.launcher.program}."
            )
        if self.request.apply or not self.request.replace_original:
            self.warnings += [
                f"{each.message} To take them out: {each.fix}" if each.fix else each.message
                for each in check_original(self.launcher)
            ]

    def _with_apply(self) -> str:
        """The command that was just given, with its flags, made to take effect."""
        flags = list(dropwhile(lambda word: not word.startswith("-"), sys.argv[1:]))
        kept = [flag for flag in flags if flag not in ("--json", "--apply")]
        verb = ["uninstall"] if self._removing else ["install"] if self.request.is_for_hooks else ["run"]
        group = ["setup", "hooks"] if self.request.is_for_hooks else ["setup"]
        return command_line([typed_program(), *group, *verb, "--apply", *kept])

    def text(self) -> str:
        verbs = ("Removed", "Would remove") if self._removing else ("Set up", "Would set up")
        sections = {
            f"{verbs[not self.request.apply]}:": _table(self._done),
            "Already in place:": _table(self._plan.unchanged),
            "Note:": self.warnings,
            "Next:": [
                f"{number}. {step}:\n       {command}" for number, (step, command) in enumerate(self.steps, start=1)
            ],
        }
        parts = [
            "\n  ".join([click.style(title, bold=True), *map(plain, lines)])
            for title, lines in sections.items()
            if lines
        ]
        nothing = [] if self._done or self._plan.problems else ["Nothing to change."]
        return "\n\n".join([*nothing, *parts, *map(plain, self.remarks)])


def _table(rows: Sequence[tuple[Path, str]]) -> list[str]:
    width = max((len(purpose) for _, purpose in rows), default=0)
    return [f"{purpose:{width}}  {shortened(path)}" for path, purpose in rows]


def shortened(path: Path) -> Path:
    return "~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path
