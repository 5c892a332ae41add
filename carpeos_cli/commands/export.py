"""`carpeos export`."""

import os
from pathlib import Path
from typing import get_args

import click

from carpeos_adapters.exports.json_lines import Part, dump
from carpeos_adapters.exports.user_file import user_file
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import counted, json_text, plain


@click.command("export")
@click.argument("file", required=False)
@click.option(
    "--only",
    type=click.Choice(get_args(Part)),
    help="`sessions` come with their hand-offs, and `turns` in the form that `import` reads.",
)
@invoked
def command(invocation: Invocation, file: str | None, only: Part | None) -> None:
    """Write all of a zone as readable JSON Lines, to FILE or stdout.

    First each memory as it stands, then every event. The result is not encrypted, and `forget` does not reach it.
    """
    if invocation.project:
        raise click.UsageError("This writes a whole zone. For one project, use `carpeos okf export --project`.")
    lines = dump(invocation.memory, only)
    if file and file != "-":
        path, count = _checked(invocation, file), 0
        with user_file(path) as written:
            for line in lines:
                written.write(json_text(line, is_unicode=True).encode() + b"\n")
                count += 1
        invocation.emit({"file": path, "lines": count}, f"Wrote {counted(count, 'line')} to {plain(path)}.")
    elif invocation.as_json:
        invocation.emit({"results": list(lines)}, "")
    else:
        for line in lines:
            click.echo(json_text(line))


def _checked(invocation: Invocation, target: str) -> str:
    path = os.path.abspath(os.path.expanduser(target))
    if os.path.exists(path) and not os.path.isfile(path):
        raise click.UsageError(f"{plain(path)} is not a file. Name one, such as memory.jsonl, or none for stdout.")
    if Path(path).resolve().is_relative_to(Path(invocation.home).resolve()):
        raise click.UsageError("Nothing readable belongs in the CarpeOS home. Name a file outside it.")
    return path
