"""`carpeos brief`."""

import os

import click

from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import plain
from carpeos_cli.silence import EXPLANATIONS, why_silent


@click.command("brief")
@invoked
def command(invocation: Invocation) -> None:
    """Show what the next session in this folder is told."""
    invocation.collect_open_turns()
    memory = invocation.memory if invocation.zone_exists else None
    if memory and (text := memory.brief()):
        invocation.emit({"text": text}, plain(text))
        return
    folder = memory.place.path if memory and invocation.project else os.path.abspath(invocation.outlook.folder)
    reason = why_silent(invocation.home, [folder], has_memory=bool(memory and memory.in_force()))
    invocation.emit({"text": "", "reason": reason}, f"The next session is told nothing: {EXPLANATIONS[reason]}")
