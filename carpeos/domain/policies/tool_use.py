"""Cuts a tool call down to its record. Masking comes first, since half a secret would no longer be recognised."""

import posixpath

import attrs

from carpeos.domain.evidence import admit
from carpeos.domain.policies.failures import telling_lines, without_escapes
from carpeos.domain.regexes import lazy_regex
from carpeos.domain.shortening import shortened
from carpeos.domain.tool_record import Command, Edit, Plan, parse
from carpeos.domain.turn import Place

_LONGEST_COMMAND, _LONGEST_TITLE, _LONGEST_PATH = 500, 200, 300
_MOST_ITEMS = 40
_HERE_DOCUMENT = lazy_regex(r"""(?<!<)<<-? ?["'\\]?([A-Za-z_]\w*)""")


def condensed(text: str, place: Place) -> str:
    """The text to store for a record as a transcript gave it. Empty when nothing of it is to be kept."""
    match parse(text):
        case Command(command, failed, output):
            command = _cut(_without_documents(command), _LONGEST_COMMAND)
            return Command(command, failed, telling_lines(admit(without_escapes(output))) if failed else "").text
        case Edit(paths):
            inside = [_cut(path, _LONGEST_PATH) for each in paths if (path := _in_the_project(each, place))]
            return Edit(tuple(inside[:_MOST_ITEMS])).text if inside else ""
        case Plan(steps, is_whole):
            cut = (attrs.evolve(step, title=_cut(step.title, _LONGEST_TITLE)) for step in steps[:_MOST_ITEMS])
            return Plan(tuple(cut), is_whole).text
    return ""


def _cut(text: str, limit: int) -> str:
    return shortened(admit(text), limit)


def _without_documents(command: str) -> str:
    """The body of a here-document is most often the content of a file."""
    kept, end = [], None
    for line in command.split("\n"):
        if end is None:
            opening = _HERE_DOCUMENT.search(line)
            kept += [line, "…"] if opening else [line]
            end = opening[1] if opening else None
        elif line.strip() == end:
            kept.append(line)
            end = None
    return "\n".join(kept)


def _in_the_project(path: str, place: Place) -> str | None:
    """A file elsewhere is a scratch file, or belongs to a folder that may be excluded."""
    path = posixpath.normpath(path.replace("\\", "/"))
    roots = (root.replace("\\", "/").rstrip("/") + "/" for root in (place.worktree, place.path) if root)
    return next((path.removeprefix(root) for root in roots if path.startswith(root)), None)
