"""`carpeos import`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import attrs
import click

from carpeos_adapters.home.importer.first_look import first_look
from carpeos_adapters.home.importer.run import Report, import_sources
from carpeos_adapters.home.importer.sources import Skip, Source, find_sources, hosts_history
from carpeos_adapters.home.importer.zones import Destinations
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.reading import last_failure, read_by_itself, reads_by_itself
from carpeos_adapters.home.settings import Settings
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import counted, note, plain, progress
from carpeos_cli.render import render_records
from carpeos_cli.rule_file_import import RuleFileImport

_SHOWN_MEMORIES = 10
_SHOWN_SKIPS = 10
_FIRST_LOOK = "A first look at your newest sessions, while the whole history is read:"


@click.command("import")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--unfollow", is_flag=True, help="Stop following those rule files.")
@invoked
def command(invocation: Invocation, paths: tuple[str, ...], unfollow: bool) -> None:
    """Read past sessions and rule files, and show the decisions in them.

    Takes files or folders with a coding agent's history, SpecStory's or aider's, or generic turns in JSON Lines.
    With no path it reads the history of every agent that it knows. Safe to repeat and to interrupt.

    A rule file that you name, such as CLAUDE.md, AGENTS.md, .cursor/rules or an ADR, is followed from then on: its
    lines are in force while the file has them.

    \b
    carpeos import
    carpeos import .specstory .aider.chat.history.md
    carpeos import CLAUDE.md docs/adr
    """
    if unfollow and not paths:
        raise click.UsageError("Name the rule files, or their folder.")
    if "" in paths:
        raise click.UsageError("A path is empty. Give `.` for this folder.")
    named, rule_files = [Path(os.path.expanduser(path)) for path in paths], RuleFileImport(invocation)
    if unfollow:
        rule_files.unfollow(named)
        return
    places = rule_files.take(named) if named else hosts_history()
    sources = find_sources(
        places if paths else [place for place in places if place.exists()], by_the_person=bool(paths)
    )
    rule_files.start_following()
    report = imported(invocation, sources)
    nothing = f"No history found in {plain(', '.join(map(str, places)))}."
    data, of_files = rule_files.report(everything=not named)
    of_history = summary(report, invocation.storage.folder.zone) + _findings(report) if sources else nothing
    parts = [of_history if sources or not (named and of_files) else "", of_files]
    invocation.emit(_data(report) | data, "\n\n".join(filter(None, parts)))
    if reads_by_itself(Settings(invocation.home)) and report.intake.human_turns:
        _have_read(invocation, report.zones)


def imported(invocation: Invocation, sources: Sequence[Source | Skip]) -> Report:
    zones = Destinations(invocation.storage, invocation.outlook, invocation.principal)
    if not invocation.as_json and (first := first_look(sources, zones)):
        click.echo(f"{_FIRST_LOOK}\n\n{render_records(first, empty='', with_project=True)}\n")
    report = import_sources(sources, zones, progress)
    if not invocation.as_json:
        _note_skips(report)
    return report


def _have_read(invocation: Invocation, zones: Iterable[str]) -> None:
    """A script is not kept waiting for a model. The background reads on from wherever this stops."""
    if invocation.is_interactive and not invocation.as_json:
        note("The reader now goes through these sessions. You can interrupt it: it goes on in the background later.")
        for zone in zones:
            with progress("Reading sessions") as report:
                read_by_itself(ZoneFolder(invocation.home, zone), progress=report)
        if (failure := last_failure(invocation.home)) and failure.in_a_row:
            note(plain(failure.cause))
    elif not invocation.as_json:
        note("The reader will go through these sessions in the background; `carpeos agentic flush` does it now.")


def _data(report: Report) -> dict[str, object]:
    return attrs.asdict(report.intake) | {
        "skipped": [attrs.asdict(skip) for skip in report.skipped],
        "skipped_count": report.skipped_count,
        "unplaced": report.unplaced,
        "files": report.files,
        "unchanged_files": report.unchanged_files,
        "trust_zones": report.zones,
        "promoted": len(report.memories),
        "held": report.held,
        "unembedded": report.unembedded,
        "memories": [record.to_json() for record in report.memories[:_SHOWN_MEMORIES]],
    }


def _note_skips(report: Report) -> None:
    for skip in report.skipped[:_SHOWN_SKIPS]:
        note(f"Skipped {plain(skip.path)}{f':{skip.line}' if skip.line else ''}: {skip.reason}.")
    if report.skipped_count > _SHOWN_SKIPS:
        note(f"Skipped {report.skipped_count - _SHOWN_SKIPS:,} more; --json lists them.")


def summary(report: Report, own_zone: str) -> str:
    intake = report.intake
    asides = {
        "already stored": intake.duplicates,
        "erased before and left out": intake.erased,
        "left out by a folder rule or a pause": intake.excluded - report.unplaced,
        "left out, as a folder rule may hold and the host did not record the folder": report.unplaced,
        "dated more than a day ahead, and left out until then": intake.postdated,
        "cut to the length limit": intake.cut,
    }
    new = (
        f"{counted(intake.turns, 'new turn')}, {intake.human_turns:,} of them yours" if intake.turns else "nothing new"
    )
    lines = [f"Read {counted(report.files, 'file')}: {new}."]
    lines += [f"  {counted(count, 'turn')} {fate}." for fate, count in asides.items() if count]
    if report.zones.keys() - {own_zone}:
        lines += [f"  {counted(count, 'new turn')} in zone {zone}." for zone, count in report.zones.items()]
    return "\n".join(lines)


def _findings(report: Report) -> str:
    paragraphs = []
    if memories := report.memories:
        latest = f" The latest {_SHOWN_MEMORIES}:" if len(memories) > _SHOWN_MEMORIES else ""
        paragraphs.append(f"Found {counted(len(memories), 'memory', 'memories')}.{latest}")
        paragraphs.append(render_records(memories[:_SHOWN_MEMORIES], empty="", with_project=True))
        paragraphs.append("`carpeos list --all-projects` shows them all.")
    elif report.intake.turns:
        paragraphs.append("No new memory. `carpeos search --all-projects --include-evidence` searches the turns.")
    if report.held:
        paragraphs.append(f"{report.held:,} held in doubt; `carpeos review --all-projects` lets you decide.")
    if report.unembedded:
        paragraphs.append(
            f"{counted(report.unembedded, 'older turn')} can be found by their words alone for now. Search by meaning "
            "reaches them after your next agent turn, or with `carpeos retrieval embed`."
        )
    return "".join(f"\n\n{paragraph}" for paragraph in paragraphs)
