"""Reads PowerShell as the POSIX commands that do the same, so that one rule holds in both shells."""

import posixpath
import re

from carpeos.app.context.guard import programs
from carpeos.app.context.guard.shell import Command

_UNLIKE_POSIX = r"""(?msx)
    @(?P<quote>['"])\r?\n(?P<here_string>.*?)(?:^(?P=quote)@|\Z)
    |(?P<text>'[^']*+'|"(?:[^"`]|`.)*+"|\$\{[^}]*+\})
    |(?P<nothing><\#.*?(?:\#>|\Z)|(?<!\S)\#[^\n]*|`\r?\n|,)
    |\$(?P<environment>(?i:env:))?(?P<variable>\w++)[ \t]*+=[ \t]*+(?P<is_literal>(?=['"\d]))?
    |(?P<block>[{}])|`.|\\"""
_SWITCHES = {"recurse": "-r", "force": "-f", "whatif": "--dry-run"}
_PATHS = ("path", "literalpath", "filepath")
_TARGETS = ("destination", "newname", "outfile", "argumentlist")
_FILTERS = ("filter", "include")
_OTHER_VALUES = (
    *("value", "pattern", "name", "itemtype", "type", "encoding", "erroraction", "ea", "exclude", "inputobject"),
    *("totalcount", "tail", "uri", "method", "workingdirectory"),
)


def as_posix(script: str) -> str:
    """The script in a POSIX shell's quoting, with slashes in its paths. A block's commands stand by themselves."""
    return re.sub(_UNLIKE_POSIX, _respelt, script)


def _respelt(found: re.Match[str]) -> str:
    if found["quote"]:
        return "'{}'".format(found["here_string"].replace("'", '"'))
    if found["is_literal"] is not None:
        return f"{'export ' if found['environment'] else ''}{found['variable']}="
    if found["nothing"] or found["variable"]:
        return " "
    if found["block"]:
        return ";"
    text = found[0].replace("\\", "/")
    return text if text.startswith("'") else text.replace("`", "\\")


def equivalent_of(words: list[str], command: Command, *, with_aliases: bool) -> list[str] | None:
    """None unless the words run a cmdlet that the guard knows. Names such as `rm` are cmdlets in PowerShell alone."""
    name = words[0].lower()
    if not (program := programs.CMDLETS.get(name)) or not (with_aliases or "-" in name):
        return None
    call = _Call(words[1:])
    paths, targets = call.paths, call.values_of(_TARGETS)
    match program[0]:
        case "tee":  # What follows the path is the text.
            named = call.values_of(("name",))
            return ["tee", *call.options, posixpath.join(*(paths[:1] or _piped_to(command) or ["."]), *named)]
        case "grep":
            patterns = call.values_of(("pattern",))
            return ["grep", *(patterns + call.paths if patterns else call.operands + call.values_of(_PATHS))]
        case "rename":
            old, *new = [*paths, *targets] or [""]
            return ["mv", *call.options, old, *(posixpath.join(posixpath.dirname(old), each) for each in new)]
        case "curl":
            return ["curl", *call.values_of(("uri",)), *call.operands, *(["-o", *targets] if targets else [])]
        case "start":
            return ["env", *paths[:1], *" ".join(paths[1:] + targets).split()]
    filters = call.values_of(_FILTERS)
    paths = [posixpath.join(path, each) for path in paths for each in filters] or paths or _piped_to(command)
    return [*program, *call.options, *paths, *targets]


class _Call:
    """A cmdlet's arguments. A parameter may be in any case, and cut short."""

    def __init__(self, words: list[str]) -> None:
        self.options: list[str] = []
        self.operands: list[str] = []
        self._values: list[tuple[str, str]] = []
        remaining = iter(words)
        for word in remaining:
            if not word.startswith("-") or word == "-":
                self.operands.append(word)
                continue
            given, _, value = word[1:].partition(":")
            known = (*_SWITCHES, *_PATHS, *_TARGETS, *_FILTERS, *_OTHER_VALUES)
            name = next((each for each in known if each.startswith(given.lower())), None)
            if name is None or name in _SWITCHES:
                self.options += [] if value == "$false" else [_SWITCHES.get(name or "", word)]
            else:
                self._values.append((name, value or next(remaining, "")))

    @property
    def paths(self) -> list[str]:
        return self.values_of(_PATHS) + self.operands

    def values_of(self, names: tuple[str, ...]) -> list[str]:
        return [value for name, value in self._values if name in names]


def _piped_to(command: Command) -> list[str]:
    """One path that stands for all that a listing at the head of the pipeline gives."""
    while command.piped_from:
        command = command.piped_from
    if not command.words or command.words[0].lower() not in ("get-childitem", "gci", "ls", "dir", "get-item", "gi"):
        return []
    listing = _Call(command.words[1:])
    return [posixpath.join(*(listing.paths[:1] or ["."]), *listing.values_of(_FILTERS)[:1])]
