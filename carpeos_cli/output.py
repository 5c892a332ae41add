"""Printing: JSON for programs, and text that stays text for terminals."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from carpeos.domain.shortening import shortened
from carpeos.errors import CarpeOSError

# Control characters, those that reorder text on a terminal, and those that only a model can read.
_CONTROLS = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\u200b\u2060-\u2064\ufe00-\ufe0d\ufeff\U000e0000-\U000e01ef]"
)


class Failure(CarpeOSError):
    """A command that did what it could and still has to exit 1. `details` join the JSON."""

    def __init__(self, code: str, message: str, **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.details = details


def plain(text: str) -> str:
    """Anybody's text, safe to print: control characters show as escapes."""
    return _CONTROLS.sub(lambda found: ascii(found.group())[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, width: int | None = None) -> str:
    line = plain(" ".join(text.split()))
    return line if width is None else shortened(line, width)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def labelled(rows: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"{label:14}{value}" for label, value in rows)


def json_text(data: Mapping[str, object], *, is_unicode: bool | None = None) -> str:
    """One line, in which what a person cannot see is escaped. By default in what stdout can take."""
    if is_unicode is None:
        is_unicode = (getattr(sys.stdout, "encoding", None) or "").lower().startswith("utf")
    text = json.dumps(data, ensure_ascii=not is_unicode, separators=(",", ":"))
    return _CONTROLS.sub(lambda found: json.dumps(found.group())[1:-1], text)


def print_json(data: Mapping[str, object]) -> None:
    click.echo(json_text(data))


def note(message: str) -> None:
    """A remark beside the result. It goes to stderr, so pipes stay clean."""
    click.secho(message, dim=True, err=True)


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, which appears at the first report. Elsewhere nothing."""
    with ExitStack() as stack:
        bars: list[Any] = []

        def report(done: int, total: int) -> None:
            if not bars and done < total and sys.stderr.isatty():
                bars.append(stack.enter_context(click.progressbar(length=total, label=label, file=sys.stderr)))
            for bar in bars:
                bar.length = total
                bar.update(done - bar.pos)

        yield report
