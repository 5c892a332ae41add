"""`carpeos setup`."""

import os
import sys

import click

from carpeos.errors import ModelUnavailable
from carpeos_adapters.crypto.recovery import protect_new_zone
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.setup.launcher import Launcher, find_bin_dir
from carpeos_adapters.hosts.setup.plan import plan_install, plan_uninstall
from carpeos_adapters.hosts.setup.plugin import can_stand_in
from carpeos_adapters.hosts.setup.survey import survey, wiring_of
from carpeos_adapters.hosts.setup.timer import Timer
from carpeos_adapters.models import catalog
from carpeos_adapters.models.llm.reader import name_of
from carpeos_adapters.models.onnx.spec import models_folder
from carpeos_cli.commands import doctor, setup_guide
from carpeos_cli.commands.config import render_settings, settings_json
from carpeos_cli.commands.setup_options import Request, requested
from carpeos_cli.commands.setup_reader import asked_for_reader, asked_for_tools, set_reader
from carpeos_cli.commands.setup_report import Report
from carpeos_cli.groups import DefaultingGroup
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import note, one_line


@click.group("setup", cls=DefaultingGroup, default="guided", commands=[doctor.command])
def command() -> None:
    """Wire up your agents: hooks, MCP and the local models.

    \b
    carpeos setup               show the plan and ask; a yes also imports your history
    carpeos setup plan          only show what would change
    carpeos setup run --apply   do it, as a script would

    Nothing changes without --apply or a typed yes. `carpeos setup run --help` lists the flags: --home, --bin-dir,
    --trust-zone, --register-mcp, --register-hooks, --workspace-root and more.
    """


@command.command(hidden=True)
@requested
@invoked
def guided(invocation: Invocation, request: Request) -> None:
    """What `carpeos setup` does by itself: on a terminal it shows the plan and asks. Elsewhere it is `run`."""
    if request.apply or invocation.as_json or not invocation.is_interactive:
        _set_up(invocation, request).emit()
        return
    history, planned = request.history(), _set_up(invocation, request)
    if not (planned.has_changes or history):
        planned.emit()
    elif setup_guide.agrees_to(planned, history):
        done = _set_up(invocation, request.agreed_to())
        click.echo(f"\n{done.text()}\n")
        # Here --trust-zone has set the default zone. To an import it would mean: in spite of the folder rules.
        click.echo(setup_guide.first_findings(invocation.in_zone(None), history, done.launcher))
        done.raise_problems()
    else:
        click.echo("Nothing was changed.")


@command.command()
@requested
@invoked
def run(invocation: Invocation, request: Request) -> None:
    """Make the home, wire up each host that is found, and fetch the local models."""
    _set_up(invocation, request).emit()


@command.command()
@requested
@invoked
def plan(invocation: Invocation, request: Request) -> None:
    """Show what `run --apply` would change."""
    _set_up(invocation, request.as_plan()).emit()


@command.command()
@requested
@invoked
def uninstall(invocation: Invocation, request: Request) -> None:
    """Take out the hooks, the MCP server, the wrappers and the timer. Your memory stays."""
    launcher, timer = _launcher(invocation, request), Timer(invocation.home)
    changes = plan_uninstall(request.hooks.to_unwire(), request.mcp.to_unwire())
    report = Report(invocation, request, launcher, changes, removing=True)
    if request.is_for_everything:
        changes.changes += launcher.wrappers_to_remove()
        if timer.script.exists():
            report.also("timer", timer.script)
            if request.apply:
                timer.uninstall()
    report.apply_files()
    report.warn_of_plugins(request.hooks.to_unwire())
    report.remarks.append(f"Your memory stays in {invocation.home}.")
    report.emit()


@command.command()
@invoked
def show(invocation: Invocation) -> None:
    """Print the settings, and which hosts are wired up."""
    settings, hosts = Settings(invocation.home), survey()
    config = {"home": invocation.home, "trust_zone_id": settings.get("trust_zone"), **settings_json(settings)}
    wired = {
        each.host.name: {"hooks": bool(each.hooks or each.plugin_hooks), "mcp": bool(each.server or each.plugin_hooks)}
        for each in hosts
    }
    lines = [f"{each.host.title:20} {each.summary}" for each in hosts]
    invocation.emit({"config": config, "hosts": wired}, "\n".join([*lines, render_settings(settings)]))


@command.group(cls=DefaultingGroup, default="plan", commands={"doctor": doctor.hooks_command})
def hooks() -> None:
    """The hooks alone: capture, and recall without searching."""


@hooks.command("install")
@requested
@invoked
def install_hooks(invocation: Invocation, request: Request) -> None:
    """Add the hooks after your own."""
    _set_up(invocation, request.hooks_only()).emit()


@hooks.command("plan")
@requested
@invoked
def plan_hooks(invocation: Invocation, request: Request) -> None:
    """Show what `install --apply` would change."""
    _set_up(invocation, request.hooks_only().as_plan()).emit()


@hooks.command("uninstall")
@requested
@invoked
def uninstall_hooks(invocation: Invocation, request: Request) -> None:
    """Take the hooks out, and leave your own."""
    changes = plan_uninstall(request.hooks.to_unwire(), [])
    report = Report(invocation, request.hooks_only(), _launcher(invocation, request), changes, removing=True)
    report.apply_files()
    report.warn_of_plugins(request.hooks.to_unwire())
    report.emit()


def _set_up(invocation: Invocation, request: Request) -> Report:
    launcher, settings = _launcher(invocation, request), Settings(invocation.home)
    folder = ZoneFolder(invocation.home, invocation.trust_zone or str(settings.get("trust_zone")))
    hook_hosts, mcp_hosts = request.hooks.to_wire(), request.mcp.to_wire()
    reader, allow_tools = request.reader, request.allow_tools
    is_first_time = "read_sessions" not in settings.stored
    if (
        request.apply
        and not request.is_for_hooks
        and is_first_time
        and invocation.is_interactive
        and not invocation.as_json
    ):
        reader = reader or asked_for_reader(settings, [host.name for host in hook_hosts])
        if reader and allow_tools is None and any(host.tool_permission or host.approval_keys for host in mcp_hosts):
            allow_tools = asked_for_tools()
    by_plugin = [] if request.replace_original else [host for host in hook_hosts if _plugin_serves(host, launcher)]
    changes = plan_install(
        launcher,
        [host for host in hook_hosts if host not in by_plugin],
        mcp_hosts,
        replace_original=request.replace_original,
        allow_tools=bool(allow_tools),
    )
    changes.unchanged += [(host.folder / "plugins", f"{host.title} hooks, by the plugin") for host in by_plugin]
    report = Report(invocation, request, launcher, changes, removing=False)
    if folder.zone != settings.get("trust_zone") or not os.path.isdir(folder.path):
        report.also(f"home, with zone {folder.zone}", folder.home)
    if reader:
        report.also(f"reader: {name_of(reader)}", settings.path)
    code = None
    if request.apply:
        if code := protect_new_zone(folder):
            report.remarks.append(
                "The zone's key is locked by the OS keychain. Keep this recovery code somewhere safe; with it,"
                f" `carpeos keys recover` opens your memory if the keychain is lost:\n  {code}"
            )
        if folder.zone != settings.get("trust_zone"):
            settings.save({"trust_zone": folder.zone})
        if reader:
            set_reader(settings, reader)
    # Before the download, which may take minutes: a running host rewrites its files too.
    report.apply_files()
    if request.models and catalog.missing():
        _fetch_models(report)
    report.advise(hook_hosts, mcp_hosts)
    report.details = {"trust_zone_id": folder.zone, "recovery_code": code}
    return report


def _plugin_serves(host: Host, launcher: Launcher) -> bool:
    """Hooks of ours that are there already are kept up to date, since the plugin's stand aside for them."""
    wiring = wiring_of(host)
    return bool(wiring.plugin_hooks) and not wiring.hooks and not wiring.missing_events and can_stand_in(launcher)


def _fetch_models(report: Report) -> None:
    try:
        if report.request.apply:
            note("Fetching the local models from Hugging Face (1.1 GB), once for this machine. --no-models skips this.")
            catalog.download_all(progress_bar=sys.stderr.isatty())
        report.also("local models, from Hugging Face", models_folder())
    except ModelUnavailable as error:
        report.warnings.append(
            f"The local models were not fetched: {one_line(str(error).splitlines()[0])} "
            "Memory works on rules and words without them."
        )
        report.steps.append(("Fetch the models when you are online", report.launcher.typed("model", "download")))


def _launcher(invocation: Invocation, request: Request) -> Launcher:
    return Launcher(invocation.home, find_bin_dir(request.bin_dir))
