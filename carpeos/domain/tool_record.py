"""What is kept of an agent's tool use: a command and its outcome, the paths that it edited, or its to-do list.

A tool record is ordinary evidence, with the speaker `tool` and the name `TOOL_RECORD`. Its text is one of these:

    $ pytest tests/billing        Edited:                    Plan:                     Plan changed:
    => failed                     src/billing/refunds.py     [x] Add the endpoint      [x] #1
    FAILED test_rounding                                     [ ] Write the webhook     [ ] #2 Write the webhook
"""

import posixpath
import re
from collections.abc import Collection
from typing import Literal

import attrs

from carpeos.domain.evidence import Evidence
from carpeos.domain.regexes import lazy_regex
from carpeos.domain.turn import TOOL_RECORD, Place

StepState = Literal["open", "begun", "done", "dropped"]
_BOXES: dict[StepState, str] = {"open": " ", "begun": ">", "done": "x", "dropped": "-"}
_STATES = {box: state for state, box in _BOXES.items()}
# A command's further lines are indented, so nothing in it can pass for the outcome.
_COMMAND = lazy_regex(r"\$ (.*?)\n=> (ok|failed)(?:\n(.*))?", re.DOTALL)
_STEP = lazy_regex(r"\[([ >x-])\](?: #(\S+))? ?(.*)")


@attrs.frozen
class Command:
    command: str
    failed: bool = False
    output: str = ""
    """The telling lines of a failure. Empty for a success."""

    @property
    def text(self) -> str:
        command = self.command.replace("\n", "\n  ")
        return f"$ {command}\n=> {'failed' if self.failed else 'ok'}\n{self.output}".strip()


@attrs.frozen
class Edit:
    paths: tuple[str, ...]
    """Relative to the repository, once stored."""

    @property
    def text(self) -> str:
        return "\n".join(["Edited:", *(path.replace("\n", " ") for path in self.paths)])


@attrs.frozen
class Step:
    title: str
    state: StepState = "open"
    key: str = ""
    """The host's id, by which a later change names the step. Such a change may have no title."""

    @property
    def text(self) -> str:
        key = f" #{''.join(self.key.split())}" if self.key else ""
        return f"[{_BOXES[self.state]}]{key} {' '.join(self.title.split())}".rstrip()


@attrs.frozen
class Plan:
    steps: tuple[Step, ...]
    is_whole: bool = True
    """Otherwise these steps are added to the list, or changed in it."""

    @property
    def text(self) -> str:
        return "\n".join(["Plan:" if self.is_whole else "Plan changed:", *(step.text for step in self.steps)])


ToolRecord = Command | Edit | Plan


def tool_record_in(turn: Evidence) -> ToolRecord | None:
    """None for a prompt or a capture, whatever its text looks like: only a host's transcript gives the name."""
    is_named = turn.words is not None and turn.words.name == TOOL_RECORD
    return parse(turn.text) if is_named and turn.speaker == "tool" else None


def place_of(path: str, session: Place) -> Place:
    """A session may edit files in a folder without ever working in it."""
    return attrs.evolve(session, folder=posixpath.dirname(path))


def places_edited(text: str, session: Place) -> set[Place]:
    return {place_of(path, session) for path in edit.paths} if isinstance(edit := parse(text), Edit) else set()


def less_excluded(text: str, session: Place, excluded: Collection[Place]) -> str:
    """A tool record's text, without the edited paths that lie in an excluded folder. Empty if none is left."""
    if not isinstance(edit := parse(text), Edit):
        return text
    kept = tuple(path for path in edit.paths if place_of(path, session) not in excluded)
    return Edit(kept).text if kept else ""


def parse(text: str) -> ToolRecord | None:
    if found := _COMMAND.fullmatch(text):
        return Command(found[1].replace("\n  ", "\n"), found[2] == "failed", found[3] or "")
    head, *lines = text.split("\n")
    if head == "Edited:":
        return Edit(tuple(lines))
    if head in ("Plan:", "Plan changed:"):
        steps = (Step(each[3], _STATES[each[1]], each[2] or "") for each in map(_STEP.fullmatch, lines) if each)
        return Plan(tuple(steps), is_whole=head == "Plan:")
    return None
