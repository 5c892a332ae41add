"""The tool calls that are worth a record, whichever host made them. They are masked and cut when they are stored."""

import ntpath
import posixpath
from collections.abc import Iterable

from carpeos.domain.policies.failures import clipped, hides_exit_code, only_looks, reads_as_failure
from carpeos.domain.tool_record import Command, Edit, Plan, Step, StepState
from carpeos.domain.turn import Place
from carpeos_adapters.transcripts.fields import Fields
from carpeos_adapters.transcripts.speech import without_blocks

_STATES: dict[str, StepState] = {
    "inprogress": "begun",
    "completed": "done",
    "deleted": "dropped",
    "cancelled": "dropped",
}


class Commands:
    """One session's. A look at the repository counts when it fails, and when it then works."""

    def __init__(self) -> None:
        self._has_look_failed = False

    def ran(self, command: str, output: str, exit_code: int | None) -> Command | None:
        if only_looks(command, git_too=False):
            return None
        output = clipped(without_blocks(output, "carpeos-memory|system-reminder"))
        is_unsure = exit_code is None or hides_exit_code(command)
        failed = bool(exit_code) or (is_unsure and reads_as_failure(command, output))
        if only_looks(command):
            # `git grep` and `git diff` also exit with 1 to give an answer.
            failed = failed and (exit_code != 1 or reads_as_failure(command, output))
            is_worth_it, self._has_look_failed = failed or self._has_look_failed, failed
            if not is_worth_it:
                return None
        return Command(command.strip(), failed, output if failed else "")


def edit_of(paths: Iterable[str], place: Place | None) -> Edit | None:
    folder = place.path if place else ""
    whole = (path if ntpath.isabs(path) else posixpath.join(folder, path) for path in paths)
    return Edit(distinct) if (distinct := tuple(dict.fromkeys(whole))) else None


def place_of(folder: str | None, session: Place | None) -> Place | None:
    """A command that ran outside the session's folder belongs to that other folder, and falls under its rules."""
    if not (folder and session) or ntpath.splitdrive(folder)[0]:
        return session
    folder = posixpath.normpath(posixpath.join(session.path, folder))
    return session if f"{folder}/".startswith(f"{session.path.rstrip('/')}/") else Place(path=folder)


def step_of(item: Fields, key: str = "") -> Step:
    return Step(item.text("content", "step", "subject", "description"), _STATES.get(item.kind("status"), "open"), key)


def plan_of(items: Iterable[Fields]) -> Plan:
    return Plan(tuple(map(step_of, items)))
