"""`carpeos guard`."""

from collections.abc import Sequence

import click

from carpeos.app.context.brief import short_id
from carpeos.app.context.guard.rules import Guarded
from carpeos.domain.record import IN_FORCE, Record
from carpeos_adapters.home.settings import Settings
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import note, one_line
from carpeos_cli.parameters import by_a_person
from carpeos_cli.questions import confirm_each
from carpeos_cli.render import GUARD_ORIGINS, guard_caveat


@click.command("guard")
@click.argument("reference", metavar="[ID]", required=False)
@click.option("--command", "commands", metavar="GLOB", multiple=True, help="A command, such as 'terraform apply'.")
@click.option("--path", "paths", metavar="GLOB", multiple=True, help="Files not to change, as in .gitignore.")
@click.option("--deny", is_flag=True, help="Refuse these every time. Alone: all that the rule guards.")
@click.option("--clear", is_flag=True, help="Go back to what the rule's words give.")
@click.option("--off", is_flag=True, help="Stop nothing for this rule. It stays in the brief.")
@by_a_person
@invoked
def command(
    invocation: Invocation,
    reference: str | None,
    commands: tuple[str, ...],
    paths: tuple[str, ...],
    deny: bool,
    clear: bool,
    off: bool,
    confirmed: bool,
) -> None:
    """See or set which commands and paths a rule stops.

    \b
    carpeos guard
    carpeos guard obs_1a2b3c4d --command 'terraform apply'
    carpeos guard obs_1a2b3c4d --path 'src/ledger/**' --deny
    """
    tightens = bool(commands or paths or deny)
    if tightens + clear + off > 1:
        raise click.UsageError("Give --clear or --off alone, and then set what you want.")
    if reference is None:
        if tightens or clear or off:
            raise click.UsageError("Name the rule. `carpeos list` shows the ids.")
        _show_all(invocation)
        return
    memory = invocation.memory
    record = memory.get(reference)
    if clear or off:
        confirm_each(invocation, "Stop nothing for" if off else "Clear what you set for", record, given=confirmed)
        record = memory.clear_guard(reference, off=off)
    elif tightens:
        record = memory.guard(reference, commands=commands, paths=paths, deny=deny)
    triggers = memory.triggers(record.id).get(record.id, [])
    invocation.emit(_entry(record, triggers), _render(record, triggers))
    _note_the_setting(invocation)


def _show_all(invocation: Invocation) -> None:
    triggers = invocation.memory.triggers()
    found = [(record, triggers[record.id]) for record in invocation.memory.in_force() if triggers.get(record.id)]
    text = "\n".join(_render(*each) for each in found) or "No rule in force here names a command or a path."
    invocation.emit({"results": [_entry(*each) for each in found]}, text)
    _note_the_setting(invocation)


def _entry(record: Record, triggers: Sequence[Guarded]) -> dict[str, object]:
    return {"memory": record.to_json(), "triggers": [each.to_json() for each in triggers]}


def _render(record: Record, triggers: Sequence[Guarded]) -> str:
    lines = [
        f"{'always' if each.deny else 'once':6}  {one_line(str(each))} ({GUARD_ORIGINS[each.origin]})"
        for each in triggers
    ]
    if record.status not in IN_FORCE:
        lines = [f"It is {record.status}, and stops nothing."]
    nothing = "It stops nothing. --command and --path say what it is about."
    return "\n  ".join([f"{short_id(record.id)}  {one_line(record.statement, 200)}", *(lines or [nothing])])


def _note_the_setting(invocation: Invocation) -> None:
    if (mode := Settings(invocation.home).text("guard")) != "once" and not invocation.as_json:
        note(guard_caveat(mode))
