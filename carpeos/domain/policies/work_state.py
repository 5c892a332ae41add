"""What a run of tool records comes to: the files touched, the checks that still fail, and the steps still open."""

import re
from collections.abc import Iterable, Sequence

import attrs

from carpeos.domain.regexes import lazy_regex
from carpeos.domain.tool_record import Command, Edit, Plan, Step, ToolRecord

_CHECKS = lazy_regex(
    r"test|spec\b|lint|build|check|\b(?:make|tsc|mypy|pyright|ruff|clippy|vet|jest|tox|nox|mvn|gradlew?|ci|compile)\b"
)
_PLUMBING = lazy_regex(r"\|(?!\|)[^;&\n]*|\d?>&?\s*\S+|\bcd \S+")
_OPTIONS_OF_OUTPUT = lazy_regex(r"-(?:[vqxs]+|-verbose|-quiet|-tb\S*|count=1)")


def edited_paths(records: Iterable[ToolRecord]) -> list[str]:
    """The latest first."""
    paths = [path for record in records if isinstance(record, Edit) for path in reversed(record.paths)]
    return list(dict.fromkeys(reversed(paths)))


def open_steps(records: Iterable[ToolRecord]) -> list[Step]:
    steps: dict[str, Step] = {}
    for plan in (record for record in records if isinstance(record, Plan)):
        steps = {} if plan.is_whole else steps
        for step in plan.steps:
            key = step.key or step.title
            steps[key] = attrs.evolve(step, title=step.title or steps.get(key, step).title)
    return [step for step in steps.values() if step.title and step.state in ("open", "begun")]


def is_a_check(command: Command) -> bool:
    return any(_checks(words) for words in _parts_of(command) if words[0] not in ("git", "gh"))


def still_failing(records: Sequence[ToolRecord]) -> list[Command]:
    """The latest first. Any other command than a check counts only if it was the last: agents mistype, and move on."""
    commands = [record for record in records if isinstance(record, Command)]
    failing: list[Command] = []
    for command in commands:
        failing = [each for each in failing if not _covers(command, each)]
        if command.failed and (is_a_check(command) or command is commands[-1]):
            failing.insert(0, command)
    return failing


def without_plumbing(command: str) -> str:
    """Without what only filters or redirects its output."""
    return " ".join(re.split(r"\s(?:2>&1\s*(?:\||$)|\| ?(?:tail|head|grep|tee)\b)", command)[0].split())


def _covers(later: Command, failed: Command) -> bool:
    """Whether it ran the same again, or more of it: `pytest tests` covers `pytest tests/billing -k refund`."""

    def is_within(narrow: list[str], wide: list[str]) -> bool:
        return all(
            any(each == word or each.startswith((f"{word.rstrip('./')}/", f"{word}::")) for each in narrow)
            for word in wide
            if word.strip("./")
        )

    parts = _parts_of(failed)
    checks = [words for words in parts if _checks(words)] or parts
    return all(any(is_within(narrow, wide) for wide in _parts_of(later)) for narrow in checks)


def _checks(words: list[str]) -> bool:
    return bool(_CHECKS.search(" ".join(words[:4])))


def _parts_of(command: Command) -> list[list[str]]:
    parts = re.split(r"&&|\|\||[;\n]", _PLUMBING.sub("", command.command))
    words = ([word for word in part.split() if not _OPTIONS_OF_OUTPUT.fullmatch(word)] for part in parts)
    return [each for each in words if each]
