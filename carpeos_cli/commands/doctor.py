"""`carpeos doctor`, which is also `setup doctor`, and `setup hooks doctor`."""

import attrs
import click

from carpeos_adapters.home.doctor.check import Check
from carpeos_adapters.home.doctor.sections import Sections, examine, examine_hooks
from carpeos_adapters.home.problems import clear_problems
from carpeos_adapters.hosts.setup.launcher import Launcher, find_bin_dir
from carpeos_cli.commands.setup_options import Choice, bin_dir_option, hosts_option
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import Failure, counted, plain
from carpeos_cli.parameters import stacked

_MARKS = {"ok": ("ok", "green"), "warning": ("warn", "yellow"), "failure": ("FAIL", "red")}
_options = stacked(
    hosts_option("--hosts", "--register-hooks", "hosts", help="The hosts to check.  [default: auto, those found]"),
    bin_dir_option,
    click.option("--require-hooks", is_flag=True, help="Fail unless every host has its hooks and runs them."),
)


@click.command("doctor")
@_options
@click.option("--require-capture", is_flag=True, help="Fail unless a turn has been stored.")
@click.option("--require-units", is_flag=True, help="Fail unless a memory is in force.")
@click.option("--clear-errors", is_flag=True, help="Forget the errors that hooks have noted.")
@invoked
def command(
    invocation: Invocation,
    hosts: Choice | None,
    bin_dir: str | None,
    require_hooks: bool,
    require_capture: bool,
    require_units: bool,
    clear_errors: bool,
) -> None:
    """Check keys, stores, hooks, MCP, models and the timer, and say how to mend them.

    Exits 1 on a failure, and 0 when there are only warnings.
    """
    launcher = Launcher(invocation.home, find_bin_dir(bin_dir))
    if clear_errors:
        clear_problems(invocation.home)
    sections = examine(launcher, invocation.trust_zone, hosts.names if hosts else None)
    stores = [check.details for checks in sections.values() for check in checks if check.name == "store"]
    wants = {"turns": ("No turn is stored.", require_capture), "in_force": ("No memory is in force.", require_units)}
    sections["Required"] = [
        Check(figure.replace("_", " "), "failure", message, launcher.typed("import"))
        for figure, (message, is_required) in wants.items()
        if is_required and not any(store.get(figure) for store in stores)
    ]
    _emit(invocation, sections, require_hooks)


@click.command("doctor")
@_options
@invoked
def hooks_command(invocation: Invocation, hosts: Choice | None, bin_dir: str | None, require_hooks: bool) -> None:
    """Check each host's hooks, and Codex's trust in them."""
    launcher = Launcher(invocation.home, find_bin_dir(bin_dir))
    _emit(invocation, examine_hooks(launcher, hosts.names if hosts else None), require_hooks)


def _emit(invocation: Invocation, sections: Sections, require_hooks: bool) -> None:
    if require_hooks:
        sections["Hosts"] = list(map(_as_required, sections["Hosts"]))
    checks = [{"section": title, **check.to_json()} for title, each in sections.items() for check in each]
    failures, warnings = ([each for each in checks if each["status"] == status] for status in ("failure", "warning"))
    data = {"checks": checks, "failures": failures, "warnings": warnings}
    text = "\n\n".join(_section(title, each) for title, each in sections.items() if each)
    if not failures:
        verdict = f"No failures; {counted(len(warnings), 'warning')}." if warnings else "All is well."
        invocation.emit(data, f"{text}\n\n{verdict}")
        return
    if not invocation.as_json:
        click.echo(f"{text}\n")
    names = ", ".join(dict.fromkeys(str(each["name"]) for each in failures))
    raise Failure("unhealthy", f"{counted(len(failures), 'check')} failed: {names}.", **data)


def _as_required(check: Check) -> Check:
    is_unmet = check.status == "warning" and check.name.endswith(("hooks", "trust"))
    return attrs.evolve(check, status="failure") if is_unmet else check


def _section(title: str, checks: list[Check]) -> str:
    lines = [click.style(title, bold=True)]
    for check in checks:
        mark, colour = _MARKS[check.status]
        first, *more = plain(check.message).split("\n")
        more += [click.style(f"$ {plain(check.fix)}", bold=True)] if check.fix else []
        lines += [
            f"  {click.style(f'{mark:4}', fg=colour)}  {check.name:18} {first}",
            *(" " * 27 + line for line in more),
        ]
    return "\n".join(lines)
