"""Qwen Code's chats. Their lines are like Claude Code's, and their messages like Gemini CLI's."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from carpeos.domain.turn import Mark, Place, Turn
from carpeos_adapters.hosts.gemini.chat import Chat, text_of
from carpeos_adapters.hosts.gemini.prompt_log import PromptLog, is_a_command
from carpeos_adapters.hosts.qwen import PROMPT_NUMBER, Qwen, log_of
from carpeos_adapters.transcripts.fields import Fields
from carpeos_adapters.transcripts.lines import Line, Problem
from carpeos_adapters.transcripts.records import Format, records_of
from carpeos_adapters.transcripts.speech import without_blocks
from carpeos_adapters.transcripts.times import time_or_none

_HOOKS_CONTEXT = "qwen:user-prompt-submit-context"
_TYPED_MEANWHILE = "midturnusermessage"


def _is_of_a_chat(record: Fields) -> bool:
    is_its_own = record.child("message").has("parts") or record.has("systemPayload")
    return is_its_own and record.has("parentUuid")


def _read(lines: Iterable[Line], path: Path) -> Iterator[Turn | Problem]:
    exchanges: list[list[Fields]] = [[]]
    for record in records_of(lines):
        if isinstance(record, Problem):
            yield record
        elif not record.fields.flag("isSidechain"):
            exchanges += [[]] if _opens_an_exchange(record.fields) else []
            exchanges[-1].append(record.fields)
    if first := next((exchange[0] for exchange in exchanges if exchange), None):
        session = first.label("sessionId")
        reader = _Reader(Chat(Qwen(), session), log_of(str(path), first.label("cwd") or "", session or ""))
        for exchange in filter(None, exchanges):
            reader.take(exchange)
        yield from reader.chat.turns


def _opens_an_exchange(line: Fields) -> bool:
    return line.kind("type") == "user" and line.kind("subtype") != _TYPED_MEANWHILE


class _Reader:
    def __init__(self, chat: Chat, log: PromptLog | None) -> None:
        self.chat, self._log = chat, log
        self._calls: dict[str | None, Fields] = {}
        self._turns_up_to: dict[str | None, int] = {None: 0}
        self._command = ""
        """The slash command that the next prompt was expanded from."""

    def take(self, exchange: list[Fields]) -> None:
        session, own, prompt_id = self.chat.session, exchange[0].label("sessionId"), _prompt_id_in(exchange)
        # A fork's copies stay the first session's, so they are stored once, and stay off the record if they were.
        session.id = exchange[0].child("forkedFrom").label("sessionId") or own or session.id
        session.turn_id = prompt_id.replace(own, session.id) if prompt_id and own and session.id else prompt_id
        for line in exchange:
            if cwd := line.label("cwd"):
                self.chat.session.place = Place(path=cwd, branch=line.label("gitBranch"))
            match line.kind("type"):
                case "user":
                    self._prompt(line, exchange)
                case "assistant":
                    self._reply(line)
                case "toolresult":
                    self._results(line)
                case "system":
                    self._note(line)
            self._turns_up_to[line.label("uuid")] = len(self.chat.turns)

    def _prompt(self, line: Fields, exchange: list[Fields]) -> None:
        text = without_blocks(text_of(line.child("message"), "parts"), _HOOKS_CONTEXT)
        shown = line.child("systemPayload").text("displayText").strip() or self._command
        at, self._command = time_or_none(line.get("timestamp")), ""
        mark: Mark | None = "template" if is_a_command(shown, text) else None
        if line.kind("subtype") == _TYPED_MEANWHILE:
            text, mark = shown or text, None
        elif line.kind("subtype") == "cron":
            mark = "scheduled"
        elif line.has("subtype") or line.kind("provenance") not in ("", "realuser"):
            return
        elif self._log and at and not _is_from_an_editor(exchange):
            typed = self._log.typed(self.chat.session.id or "", shown if mark else text, at.timestamp())
            mark = "script" if typed is None else mark
        self.chat.prompt(text, at, line.label("uuid"), mark, shown)

    def _reply(self, line: Fields) -> None:
        message = line.child("message")
        calls = (part.child("functionCall") for part in message.children("parts"))
        self._calls |= {call.label("id"): call for call in calls if call}
        self.chat.reply(text_of(message, "parts"), time_or_none(line.get("timestamp")), line.label("uuid"))

    def _results(self, line: Fields) -> None:
        at, origin = time_or_none(line.get("timestamp")), line.label("uuid")
        answers = line.child("toolCallResult").child("resultDisplay").children("answers")
        for result in (part.child("functionResponse") for part in line.child("message").children("parts")):
            call = self._calls.pop(result.label("id"), Fields())
            self.chat.call(call, result.child("response"), at, origin)
            for form in call.child("args").children("questions") if call.label("name") == "ask_user_question" else ():
                given = (each for each in answers if each.texts("question") == form.texts("question"))
                self.chat.answer(form, [text for each in given for text in each.texts("answer")], at, origin)

    def _note(self, line: Fields) -> None:
        note = line.child("systemPayload")
        if line.kind("subtype") == "slashcommand" and note.kind("phase") == "invocation":
            self._command = note.text("rawCommand") if note.flag("sentToModel") else ""
        elif line.kind("subtype") == "rewind":
            self.chat.rewind(self._turns_up_to.get(line.label("parentUuid"), len(self.chat.turns)))


def _prompt_id_in(exchange: list[Fields]) -> str | None:
    """The id that the hooks were given is only in the statistics of the exchange's requests."""
    ids = (line.child("systemPayload").child("uiEvent").label("prompt_id") or "" for line in exchange)
    return next((each for each in ids if PROMPT_NUMBER in each), exchange[0].label("uuid"))


def _is_from_an_editor(exchange: list[Fields]) -> bool:
    """A prompt from the terminal or a script is followed by this note, in the versions that name a provenance."""
    following = {line.kind("subtype") for line in exchange[1:]}
    return exchange[0].has("provenance") and bool(following) and "attributionsnapshot" not in following


CHAT = Format(Qwen.name, _read, _is_of_a_chat)
