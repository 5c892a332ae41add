"""Gemini CLI's sessions: a log of changes to a list of messages, or in older versions that list as one object."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from carpeos.domain.turn import Mark, Place, Turn
from carpeos_adapters.hosts.gemini import Gemini, log_beside
from carpeos_adapters.hosts.gemini.chat import Chat, text_of
from carpeos_adapters.hosts.gemini.prompt_log import PromptLog, is_a_command, opening_of
from carpeos_adapters.transcripts.fields import Fields, embedded, parsed_file
from carpeos_adapters.transcripts.lines import Line, Problem
from carpeos_adapters.transcripts.records import Format, feed
from carpeos_adapters.transcripts.session import rewound
from carpeos_adapters.transcripts.speech import whole_of, without_blocks
from carpeos_adapters.transcripts.times import time_or_none

# How the messages open that it writes in the person's name.
_ITS_OWN = (
    "I ran the following shell command:\n",
    "Here is the user's editor context as a JSON object.",
    "Here is a summary of changes in the user's editor context,",
    "User has manually exited Plan Mode.",
    "System: Potential loop detected.",
)
_NO_PROJECT = "its project's folder is not recorded; run `carpeos import` in that folder to bring it in"


def _is_a_header(record: Fields) -> bool:
    return record.has("sessionId") and record.has("projectHash")


def _read(lines: Iterable[Line], path: Path) -> Iterator[Turn | Problem]:
    log = _Changes()
    yield from feed(lines, log.take)
    # What a subagent was asked and what it reported are in its parent's session.
    if log.header.kind("kind") == "subagent":
        return
    host, project = Gemini(), _project_of(path, log.header.label("projectHash"))
    chat = Chat(host, log.header.label("sessionId"))
    chat.session.place = Place(path=project) if project else None
    prompt_log = log_beside(str(path))
    for message in _without_copies([*log.messages.values()]):
        if message.kind("type") == "user":
            _take_prompt(chat, message, prompt_log)
        else:
            _take_reply(chat, message)
    if chat.turns and not project and path.is_relative_to(host.folder):
        yield Problem(1, _NO_PROJECT)
        return
    yield from (rewound(turn) if turn.turn_id in log.taken_back else turn for turn in chat.turns)


class _Changes:
    """Patches are passed over: they only shorten or drop what the model is to be shown again."""

    def __init__(self) -> None:
        self.header = Fields()
        self.messages: dict[str, Fields] = {}
        self.taken_back: set[str] = set()

    def take(self, record: Fields) -> None:
        if _is_a_header(record):
            self.header = record
        elif (an_id := record.label("id")) and record.kind("type") in ("user", "gemini"):
            self.messages[an_id] = record
        elif (first := record.label("$rewindTo")) in self.messages:
            self._rewind_to(first)
        for message in (*record.children("messages"), *record.child("$set").children("messages")):
            if message.label("id") not in self.messages:
                self.take(message)

    def _rewind_to(self, first: str) -> None:
        """It also rolls back a turn that failed or was cancelled. The person took nothing back there."""
        ids = [*self.messages]
        last = self.messages[ids[-1]]
        if last.kind("type") == "gemini" and not last.has("toolCalls"):
            self.taken_back.update(ids[ids.index(first) :])


def _without_copies(messages: list[Fields]) -> Iterator[Fields]:
    """A compression writes its summary, and then the latest messages again, under new ids and with today's date."""
    for message, following in zip(messages, [*messages[1:], Fields()], strict=False):
        is_a_copy = _is_made_up(following if message.kind("type") == "user" else message)
        if not (is_a_copy or text_of(message, "content").lstrip().startswith(_ITS_OWN)):
            yield message


def _is_made_up(reply: Fields) -> bool:
    """One that came from the model is saved as plain text."""
    has_parts = any(part.get("text", "functionCall") for part in reply.children("content"))
    return reply.kind("type") == "gemini" and has_parts and not reply.has("model")


def _take_prompt(chat: Chat, message: Fields, log: PromptLog | None) -> None:
    text, shown = text_of(message, "content"), without_blocks(text_of(message, "displayContent"), "hook_context")
    is_a_result = any(part.has("functionResponse") for part in message.children("content"))
    if is_a_result or not (said := whole_of("human", [text])):
        return
    at = time_or_none(message.get("timestamp"))
    mark: Mark | None = "template" if is_a_command(shown, said) else None
    # What it sends to make the model go on is shown as the prompt that began the turn.
    if not (mark or said.startswith(opening_of(shown))):
        return
    if log and at and log.typed(chat.session.id or "", shown or said, at.timestamp()) is None:
        mark = "script"
    chat.session.turn_id = message.label("id")
    chat.prompt(text, at, message.label("id"), mark, shown)


def _take_reply(chat: Chat, message: Fields) -> None:
    chat.reply(text_of(message, "content"), time_or_none(message.get("timestamp")), message.label("id"))
    for call in message.children("toolCalls"):
        at = time_or_none(call.get("timestamp"))
        for result in call.children("result")[:1]:
            response = result.child("functionResponse").child("response")
            chat.call(call, response, at, message.label("id"))
            if call.label("name") == "ask_user":
                answers = embedded(response.text("output")).child("answers")
                for number, form in enumerate(call.child("args").children("questions")):
                    chat.answer(form, answers.texts(str(number)), at, message.label("id"))


def _project_of(path: Path, project_hash: str | None) -> str | None:
    """Older versions recorded only the hash of its path."""
    with suppress(OSError, UnicodeError):
        return (path.parent.parent / ".project_root").read_text(encoding="utf-8").strip()
    known = Fields(parsed_file(str(Gemini().folder / "projects.json"))).get("projects")
    folders = [*(known if isinstance(known, Mapping) else ()), os.getcwd()]
    return next((each for each in folders if hashlib.sha256(os.fsencode(each)).hexdigest() == project_hash), None)


SESSION = Format(Gemini.name, _read, _is_a_header)
