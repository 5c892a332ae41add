"""Keeps those of a reader's commands and paths that are well-formed and narrow. A wide one would stop daily work."""

import re

from carpeos.domain.excerpt import ReaderNote
from carpeos.domain.guarding import Trigger
from carpeos.domain.regexes import lazy_regex

_MOST = 6
_COMMAND = lazy_regex(r"[\w.][\w./-]{0,60}(?: [\w./:=@*-]{1,60}){0,6}", re.ASCII)
_PATH = lazy_regex(r"(?!.*\.\.)[\w.@*-][\w.@*/-]{1,120}")
_DAILY = lazy_regex(
    r"git|cd|ls|cat|echo|grep|rm|bash|sh|git (?:status|diff|log|show|add|commit|push|pull|fetch|checkout|switch|branch)"
    r"|\S+ (?:run )?(?:test|build|run|lint)"
)
_WIDE_NAMES = frozenset("src lib app apps pkg cmd internal packages test tests docs main".split())


def narrow_triggers(note: ReaderNote, statement: str, quote: str) -> tuple[Trigger, ...]:
    """They were given for the note's statement, so none is kept where the gate has refused that."""
    if note.kind in (None, "fact_candidate") or statement.rstrip(".") != note.statement.rstrip("."):
        return ()
    said = set(re.findall(r"[\w-]+", f"{statement} {quote}".lower()))
    commands = [each for each in note.commands[:_MOST] if _is_a_narrow_command(each, said)]
    paths = [each for each in note.files[:_MOST] if _is_a_narrow_path(each)]
    return (
        *(Trigger(kind="command", glob=each) for each in commands),
        *(Trigger(kind="path", glob=each) for each in paths),
    )


def _is_a_narrow_command(command: str, said: set[str]) -> bool:
    """A whole program only if it was named."""
    words = command.replace("*", "").split()
    is_plain = _COMMAND.fullmatch(command) and not _DAILY.fullmatch(" ".join(words))
    return bool(is_plain) and (len(words) > 1 or words[0].lower() in said)


def _is_a_narrow_path(path: str) -> bool:
    """It names more than a source folder and a file type."""
    names = [re.sub(r"^\*+(?:\.\w+$)?", "", name).strip("*.") for name in path.split("/")]
    return bool(_PATH.fullmatch(path)) and any(len(name) > 1 and name not in _WIDE_NAMES for name in names)
