"""The blocks that CarpeOS writes for AGENTS.md: the one that `share` keeps, and the one that is printed as an export.

A marker is a line of its own, and a statement is one line behind a bullet, so no statement can end a block.
"""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from carpeos.domain.regexes import lazy_regex
from carpeos.errors import InvalidInput
from carpeos_adapters.exports.markdown import inline

Name = Literal["shared", "export"]

_MARKER = r"^[ \t]*<!-- carpeos:{} {} -->[ \t]*(?=\r?$)"
# Release 0.1.0 printed its export without markers.
_UNMARKED_EXPORT = (
    r"^## Settled with the user\n+Kept by CarpeOS\..*\n"
    r"(?:(?:### \w+(?: claims)?|- .*\d\)|.* more: `carpeos search.*|Nothing is settled yet\.|)(?:\n|\Z))*"
)
_SHARED_LINE = lazy_regex(
    r"^[ \t]*[-*+] +(?P<markdown>[^ \n].*) \(by (?P<author>[^()\n]+), \d{4}-\d\d-\d\d\)"
    r" *<!-- (?P<id>(?:obs|claim)_[0-9a-f]{8,24}) -->[ \t]*(?=\r?$)",
    re.MULTILINE,
)
_HEADING, _INTRODUCTION = "## Shared decisions", "Settled by members of the team, and added with `carpeos share`."
_BEGIN, _END = (_MARKER.format("export", side) for side in ("begin", "end"))
_EXPORT = rf"{_BEGIN}(?s:(?!{_BEGIN}).)*?{_END}"
OUR_LINES = lazy_regex(
    "|".join([_EXPORT, _UNMARKED_EXPORT, _SHARED_LINE.pattern, f"^{_HEADING}$", f"^{re.escape(_INTRODUCTION)}$"]),
    re.MULTILINE,
)
"""All that we wrote. A line that somebody added to the shared block by hand is not."""


class SharedLine(NamedTuple):
    number: int
    markdown: str
    author: str
    id: str


def block(name: Name, body: str) -> str:
    return f"<!-- carpeos:{name} begin -->\n{body}\n<!-- carpeos:{name} end -->"


def bullet(statement: str, remark: str) -> str:
    """`remark` is Markdown already."""
    return f"- {inline(statement)} ({remark})"


def shared_line(statement: str, author: str, day: str, an_id: str) -> str:
    name = inline(author.replace("(", "[").replace(")", "]"))
    return f"{bullet(statement, f'by {name}, {day}')} <!-- {an_id} -->"


def shared_lines(text: str) -> list[SharedLine]:
    found = ((number, _SHARED_LINE.match(row)) for number, row in enumerate(text.split("\n"), 1))
    return [SharedLine(number, *each.group("markdown", "author", "id")) for number, each in found if each]


def with_shared(text: str, changes: dict[int, str | None], added: Sequence[str]) -> str:
    """`changes` replaces or removes lines by number. Every other line stays as it is, with its ending."""
    rows = text.split("\n")
    ending = "\r" if 2 * text.count("\r\n") > text.count("\n") else ""
    begins, ends = (
        [at for at, row in enumerate(rows) if re.match(_MARKER.format("shared", side), row)]
        for side in ("begin", "end")
    )
    if len(begins) != len(ends) or any(begin > end for begin, end in zip(begins, ends, strict=True)):
        raise InvalidInput("its `carpeos:shared` markers do not pair up. Mend them by hand")
    if any(row.startswith(("<<<<<<< ", ">>>>>>> ")) for row in rows):
        raise InvalidInput("it has a merge conflict. Resolve that first")
    edited = [[row] for row in rows]
    for number, line in changes.items():
        edited[number - 1] = [] if line is None else [line + ending]
    if ends:
        last = max(at for at in range(begins[-1], ends[-1]) if rows[at].strip())
        edited[last] += [line + ending for line in added]
        _drop_if_empty(edited, begins[-1], ends[-1])
    elif added:
        ended = "\n" if rows[-1] else ""
        gap = "\n" if (rows[-1] or rows[-2:][0]).strip() else ""
        new = block("shared", "\n".join([_HEADING, "", _INTRODUCTION, "", *added]))
        edited[-1] = [rows[-1] + f"{ended}{gap}{new}\n".replace("\n", f"{ending}\n")]
    return "\n".join(row for each in edited for row in each)


def _drop_if_empty(edited: list[list[str]], begin: int, end: int) -> None:
    """With the blank line that was put before it."""
    if all(row.strip() in ("", _HEADING, _INTRODUCTION) for each in edited[begin + 1 : end] for row in each):
        start = begin - 1 if begin and not "".join(edited[begin - 1]).strip() else begin
        del edited[start : end + 1]
