"""`export`, `rebuild` and `detach`, which `carpeos obsidian` and `carpeos okf` share."""

import os
from collections.abc import Callable

import click

from carpeos.errors import NotFound
from carpeos_adapters.exports.folder import Outcome, manifest_name
from carpeos_adapters.exports.managed import Exporter
from carpeos_adapters.exports.okf import OKF_VERSION
from carpeos_adapters.exports.registry import Export, Layout
from carpeos_adapters.home.layout import zones_in
from carpeos_adapters.wiring import open_exporter
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import counted, one_line
from carpeos_cli.parameters import Command, include_held

_MOST_LISTED = 20


def _absolute(_context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    if value is not None and not value.strip():
        raise click.BadParameter("name a folder.")
    return value and os.path.realpath(os.path.expanduser(value))


def _out(help_text: str, *, required: bool) -> Callable[[Command], Command]:
    return click.option("--out", metavar="FOLDER", required=required, callback=_absolute, help=help_text)


def export_group(layout: Layout, summary: str) -> click.Group:
    group = click.Group(layout, help=f"{summary}\n\n\b\ncarpeos {layout} export --out ~/Notes/{layout}")

    @group.command()
    @_out("Where to write. Files of your own in it are left alone.", required=True)
    @include_held
    @invoked
    def export(invocation: Invocation, out: str, include_held: bool) -> None:
        """Write the whole zone, or one --project, as plain text. Safe to repeat."""
        _write(invocation, [_asked_for(invocation, layout, out, include_held)])

    @group.command()
    @_out("One folder, as for `export`. Without it, all of them, each with its own options.", required=False)
    @include_held
    @invoked
    def rebuild(invocation: Invocation, out: str | None, include_held: bool) -> None:
        """Bring earlier exports up to date."""
        if not out and (include_held or invocation.project):
            raise click.UsageError("--include-held and --project need --out.")
        if out:
            _write(invocation, [_asked_for(invocation, layout, out, include_held)])
        elif exports := [each for each in _exporter(invocation).remembered(layout) if os.path.isdir(each.out)]:
            _write(invocation, exports)
        else:
            raise NotFound(f"No earlier export was found. Start with `carpeos {layout} export --out FOLDER`.")

    @group.command()
    @_out("The folder of an earlier export.", required=True)
    @invoked
    def detach(invocation: Invocation, out: str) -> None:
        """Stop updating a folder. Its files stay, also when you forget a memory or make it private."""
        _exporter(invocation).detach(layout, out)
        invocation.emit({"output_root": out}, f"{one_line(out)} is no longer updated.")

    return group


def _exporter(invocation: Invocation) -> Exporter:
    return open_exporter(invocation.memory, invocation.storage.folder)


def _asked_for(invocation: Invocation, layout: Layout, out: str, include_held: bool) -> Export:
    memory, place = invocation.memory, invocation.memory.place
    one_project = bool(invocation.project) and not invocation.all_projects
    if one_project and all(record.scope == "personal" for record in memory.list(status="all")):
        raise NotFound("That project has no memory. `carpeos project list` shows the projects.")
    return Export(
        layout=layout,
        out=out,
        zones=tuple(sorted({memory.zone, *invocation.visible_trust_zones}.intersection(zones_in(invocation.home)))),
        project=(place.remote or place.path) if one_project else None,
        include_held=include_held,
    )


def _write(invocation: Invocation, exports: list[Export]) -> None:
    exporter = _exporter(invocation)
    outcomes = [(export, exporter.write(export)) for export in exports]
    first, *others = (_as_json(*each) for each in outcomes)
    invocation.emit(first | ({"others": others} if others else {}), "\n".join(_as_text(*each) for each in outcomes))


def _as_json(export: Export, outcome: Outcome) -> dict[str, object]:
    return {
        "projection": export.layout,
        **({"okf_version": OKF_VERSION} if export.layout == "okf" else {}),
        "output_root": export.out,
        "visible_trust_zone_ids": export.zones,
        "include_held": export.include_held,
        "concept_count": outcome.memories,
        "file_count": len(outcome.files),
        "files": outcome.files,
        "written": outcome.written,
        "deleted": outcome.deleted,
        "kept": outcome.kept,
        "manifest_status": outcome.manifest_status,
        "manifest_path": os.path.join(export.out, manifest_name(export.layout)),
    }


def _as_text(export: Export, outcome: Outcome) -> str:
    changes = f"{counted(len(outcome.written), 'file')} written, {len(outcome.deleted):,} removed"
    lines = [
        f"{counted(outcome.memories, 'memory', 'memories')} in {one_line(export.out)}: "
        f"{changes if outcome.written or outcome.deleted else 'nothing to change'}."
    ]
    if outcome.manifest_status == "corrupt":
        lines.append("The manifest was damaged, so no earlier file was removed or replaced. A new one is written.")
    if outcome.kept:
        lines.append(f"Kept {counted(len(outcome.kept), 'file')} that you edited or made. Delete one to get ours back:")
        lines += [f"  {one_line(path)}" for path in outcome.kept[:_MOST_LISTED]]
    if len(outcome.kept) > _MOST_LISTED:
        lines.append("  --json lists the rest.")
    return "\n".join(lines)
