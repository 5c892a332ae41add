"""`carpeos brief`."""

import click

from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import plain

_EXPLANATIONS = {
    "paused": "memory is paused. `carpeos resume` turns it on.",
    "excluded": "this folder is excluded. `carpeos config include FOLDER` undoes that.",
    "no_room": "no memory fits in the setting `brief_characters`.",
    "nothing_in_force": "nothing is in force here. `carpeos import` reads your history.",
}


@click.command("brief")
@invoked
def command(invocation: Invocation) -> None:
    """Show what the next session in this folder is told."""
    invocation.collect_open_turns()
    if invocation.zone_exists and (text := invocation.memory.brief()):
        invocation.emit({"text": text}, plain(text))
    else:
        reason = _why_empty(invocation)
        invocation.emit({"text": "", "reason": reason}, f"The next session is told nothing: {_EXPLANATIONS[reason]}")


def _why_empty(invocation: Invocation) -> str:
    routes, memory = Routes(Settings(invocation.home)), invocation.memory if invocation.zone_exists else None
    if routes.is_paused():
        return "paused"
    if routes.excludes(memory.place.path if memory and invocation.project else invocation.outlook.folder):
        return "excluded"
    return "no_room" if memory and memory.in_force() else "nothing_in_force"
