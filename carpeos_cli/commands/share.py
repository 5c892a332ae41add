"""`carpeos share`."""

import click

from carpeos.app.lookup import is_of_a_line
from carpeos_adapters.rule_files import sharing
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import plain
from carpeos_cli.parameters import PERSONS_FLAGS, by_a_person


@click.command("share")
@click.argument("references", metavar="ID...", nargs=-1, required=True)
@click.option("--to", "named", metavar="FILE", help="Another file of this project.  [default: AGENTS.md at its root]")
@click.option("--remove", is_flag=True, help="Take those lines out.")
@by_a_person
@invoked
def command(
    invocation: Invocation, references: tuple[str, ...], named: str | None, remove: bool, confirmed: bool
) -> None:
    """Write memories into AGENTS.md for your team, with your git name and no quote.

    You are shown the exact lines first. A line that the memory has reversed gives way to it. Nothing is committed.

    \b
    carpeos share obs_1a2b3c4d obs_5e6f7a8b
    carpeos share --remove obs_1a2b3c4d
    """
    if remove:
        # A teammate's line is listed under an id of its own.
        references = tuple(
            sharing.id_in(invocation.memory.get(each)) if is_of_a_line(each) else each for each in references
        )
    file = sharing.target_in(invocation.memory.place, named)
    change = (
        sharing.removing(file, references) if remove else sharing.adding(file, invocation.memory.shares(references))
    )
    data = {"files": [file.location], "changed": change.after != change.before, "lines": change.differences()}
    if change.after == change.before:
        invocation.emit(data, f"{plain(file.path)} has that already.")
        return
    shown = "\n".join(
        click.style(plain(each), fg="green" if each[0] == "+" else "red") for each in change.differences()
    )
    if not confirmed and (invocation.is_interactive or not invocation.as_json):
        click.echo(f"{plain(file.location)}\n{shown}\n", err=True)
    question = f"Write this to {plain(file.path)}, which your team will read?"
    invocation.confirm(question, given=confirmed, flags=PERSONS_FLAGS)
    change.write(invocation.storage.folder)
    done = f"Changed {plain(file.path)}. Your team gets it when you commit and push."
    invocation.emit(data, f"{shown}\n\n{done}" if confirmed else done)
