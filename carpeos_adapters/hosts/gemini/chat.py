"""A conversation in Gemini CLI or Qwen Code, as turns. Their files differ, but their messages and tools do not."""

import re
from collections.abc import Sequence
from datetime import datetime

import attrs

from carpeos.domain.tool_record import ToolRecord
from carpeos.domain.turn import Mark, Turn
from carpeos_adapters.hosts.gemini.tools import outcome_in
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.transcripts.fields import Fields
from carpeos_adapters.transcripts.session import Session, derived_id, rewound, turns_in
from carpeos_adapters.transcripts.tool_calls import Commands, edit_of, place_of, plan_of

_PLANNERS = ("write_todos", "todo_write")
_DELEGATORS = ("invoke_agent", "agent", "task")
_PASTE = r"\[Pasted Content (\d{1,9}) chars\](?: #\d+)?"


class Chat:
    def __init__(self, host: Host, session_id: str | None) -> None:
        self.session = Session(provider=host.name, id=session_id)
        self.turns: list[Turn] = []
        self._host = host
        self._commands = Commands()

    def prompt(self, text: str, at: datetime | None, origin: str | None, mark: Mark | None, typed: str) -> None:
        self.turns += as_typed(self.session.says("human", [text], at, origin, mark=mark), typed)

    def reply(self, text: str, at: datetime | None, origin: str | None) -> None:
        self.turns += self.session.says("assistant", [text], at, origin)

    def call(self, call: Fields, response: Fields, at: datetime | None, message_id: str | None) -> None:
        """A tool call that has ended. Some providers only number their calls, so its message's id counts too."""
        origin, given = derived_id(message_id or "", call.label("id") or ""), call.child("args")
        if record := self._record_of(call.label("name") or "", given, response):
            place = place_of(given.label(*self._host.folder_arguments), self.session.place)
            self.turns += self.session.uses(record, at, origin, place)
        elif call.label("name") in _DELEGATORS and response.has("output"):
            for text in (given.texts("prompt"), response.texts("output")):
                self.reply("".join(text), at, origin)

    def answer(self, form: Fields, answer: Sequence[str], at: datetime | None, origin: str | None) -> None:
        self.turns += self.session.answers(form, answer, at, origin)

    def rewind(self, kept: int) -> None:
        """Takes back all but that many turns."""
        self.turns[kept:] = map(rewound, self.turns[kept:])

    def _record_of(self, tool: str, given: Fields, response: Fields) -> ToolRecord | None:
        if self._host.tools.get(tool) == "shell":
            outcome = outcome_in(response.text("output", "error"))
            return self._commands.ran(given.text("command"), *outcome) if outcome else None
        if not response.has("output"):
            return None
        if self._host.tools.get(tool) == "edit":
            return edit_of(given.texts(*self._host.path_arguments), self.session.place)
        return plan_of(given.children("todos")) if tool in _PLANNERS else None


def text_of(message: Fields, name: str) -> str:
    """Its parts run together, as a hook is given them, without the model's reasoning."""
    parts = message.children(name)
    said = [text for part in parts if not part.flag("thought") for text in part.texts("text")]
    return "".join(said if parts else message.texts(name))


def as_typed(turns: list[Turn], typed: str) -> list[Turn]:
    """A prompt's turns, given what stood in the input box.

    The words after a command are the person's, though its template is not. A placeholder shows where a paste is.
    """
    if not turns:
        return turns
    first, whole = turns[0], turns[0].message or turns[0].text
    if first.mark == "template":
        return [*turns, *(_part(first, text, None, whole) for text in typed.split(maxsplit=1)[1:])]
    if first.mark or not (marked := _with_pastes_marked(whole, typed)):
        return turns
    return [_part(first, each.text, each.mark, whole) for each in turns_in(Turn(text=""), [marked])]


def _part(prompt: Turn, text: str, mark: Mark | None, whole: str) -> Turn:
    return attrs.evolve(prompt, text=text, mark=mark, message=None if text == whole else whole)


def _with_pastes_marked(prompt: str, typed: str) -> str | None:
    """Each paste lies between the typed words round its placeholder, and is about as long as that says."""
    first, *rest = re.split(_PASTE, typed.strip())
    if not rest or not prompt.startswith(first):
        return None
    marked, start = first, len(first)
    for length, after in zip(rest[::2], rest[1::2], strict=True):
        # The prompt was trimmed, so a paste at its edge may have lost some space.
        end = prompt.rfind(after, start, start + int(length) + len(after))
        end = min(start + int(length), len(prompt)) if end < 0 else end
        marked += f'<pasted_content id="{length}">{prompt[start:end]}</pasted_content>{after}'
        start = end + len(after)
    return marked + prompt[start:]
