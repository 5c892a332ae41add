"""What commands ask of the person, on a terminal or from a script."""

import json
import sys
from typing import TYPE_CHECKING

import click

from carpeos_cli.invocation import Invocation
from carpeos_cli.output import one_line
from carpeos_cli.parameters import PERSONS_FLAGS

if TYPE_CHECKING:
    from carpeos.domain.record import Record

_LONGEST_STATEMENT = 200
_LONGEST_SECRET = 16_000


def confirm_each(invocation: Invocation, verb: str, *records: "Record", given: bool) -> None:
    """Asks, as in: Retract “Never deploy on Fridays.”?"""
    for record in records:
        question = f"{verb} “{one_line(record.statement, _LONGEST_STATEMENT)}”?"
        invocation.confirm(question, given=given, flags=PERSONS_FLAGS)


def read_secret(invocation: Invocation, prompt: str) -> str:
    """From stdin, so that it stays out of the shell's history."""
    if invocation.is_interactive:
        return str(click.prompt(prompt, hide_input=True, err=True))
    data = sys.stdin.buffer.read(_LONGEST_SECRET) if sys.stdin else b""
    # PowerShell saves what is redirected as UTF-16.
    return data.decode(json.detect_encoding(data), errors="replace")
