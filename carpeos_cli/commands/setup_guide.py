"""Bare `carpeos setup` on a terminal: the question before it, and the person's own decisions after it."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from carpeos.domain.record import Record
from carpeos_adapters.home.importer.sources import find_sources
from carpeos_adapters.home.reading import reads_by_itself
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.hosts.setup.launcher import Launcher
from carpeos_cli.commands.import_ import imported, summary
from carpeos_cli.commands.setup_report import Report, shortened
from carpeos_cli.invocation import Invocation
from carpeos_cli.output import counted, plain
from carpeos_cli.render import render_record

# Few enough that the steps above them stay on the screen.
_SHOWN = 5


def agrees_to(plan: Report, history: Sequence[Path]) -> bool:
    """Only a typed yes is one. The plan is shown where the question is, even if the output goes to a file."""
    parts = [plan.text(), *map(plain, plan.problems)]
    if history:
        heading = click.style("Would import your past sessions, and keep them encrypted on this machine:", bold=True)
        parts.append("\n  ".join([heading, *(plain(str(shortened(path))) for path in history)]))
        if plan.request.reader == "host" or (not plan.request.reader and _has_reader(plan.launcher)):
            parts.append("With the reader on, they are also sent to its model.")
    click.echo("\n\n".join(parts) + "\n", err=not sys.stdout.isatty())
    answer: str = click.prompt("Go ahead? [y/N]", default="", show_default=False, err=True)
    return answer.strip().lower() in ("y", "yes")


def first_findings(invocation: Invocation, history: Sequence[Path], launcher: Launcher) -> str:
    """Imports the history, and says what memory now holds."""
    report = imported(invocation, find_sources(history, by_the_person=False))
    has_read = report.files or report.unchanged_files
    parts = [summary(report, invocation.zone) if has_read else "No past sessions were found to import."]
    if report.held:
        parts.append(f"{report.held:,} held in doubt. To decide: {_typed(launcher, 'review', '--all-projects')}")
    if report.intake.human_turns and _has_reader(launcher):
        flush = _typed(launcher, "agentic", "flush")
        parts.append(f"The reader will go through these sessions in the background. To do it now: {flush}")
    # Those of other zones are known only while they are new.
    found = {each.id: each for each in (*invocation.memory.list(all_projects=True), *report.memories)}
    own = [each for each in found.values() if each.source.speaker == "human"]
    own.sort(key=lambda each: each.said_at, reverse=True)
    parts += _decisions(own, launcher) if own else [_without_decisions(launcher, has_turns=bool(has_read))]
    return "\n\n".join(parts)


def _decisions(records: Sequence[Record], launcher: Launcher) -> list[str]:
    heading = click.style(f"You have settled {counted(len(records), 'thing')}, in your own words.", bold=True)
    if len(records) > _SHOWN:
        heading += f" These are the latest {_SHOWN}; for all: {_typed(launcher, 'list', '--all-projects')}"
    return [heading, *(render_record(each, with_project=True, with_quote=True) for each in records[:_SHOWN])]


def _without_decisions(launcher: Launcher, *, has_turns: bool) -> str:
    search = _typed(launcher, "search", "WORDS", "--all-projects", "--include-evidence")
    lines = [
        click.style("No decision or rule of yours is in memory yet.", bold=True),
        'Tell your agent something that lasts, such as "From now on use pnpm, never npm", and it is kept.',
        f"  To state one here:     {_typed(launcher, 'remember', 'Never commit secrets.')}",
        f"  To search your turns:  {search}" if has_turns else f"  To see a sample:       {_typed(launcher, 'demo')}",
    ]
    return "\n".join(lines)


def _has_reader(launcher: Launcher) -> bool:
    return reads_by_itself(Settings(launcher.home))


def _typed(launcher: Launcher, *words: str) -> str:
    return plain(launcher.typed(*words))
