"""Copilot CLI's `events.jsonl`. It has each prompt as it was typed, and before it as the hook was given it."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import attrs

from carpeos.domain.regexes import lazy_regex
from carpeos.domain.tool_record import Command
from carpeos.domain.turn import Mark, Place, Turn
from carpeos_adapters.hosts.copilot import Copilot, mark_by_opening, outcome_of, without_plan_request
from carpeos_adapters.hosts.payload import Payload
from carpeos_adapters.hosts.tool_call import files_in_patch
from carpeos_adapters.transcripts.fields import Fields, lines_holding
from carpeos_adapters.transcripts.lines import Line, Problem, lines_of
from carpeos_adapters.transcripts.records import Format, feed
from carpeos_adapters.transcripts.session import Session, derived_id, turns_in
from carpeos_adapters.transcripts.times import time_or_none
from carpeos_adapters.transcripts.tool_calls import Commands, edit_of

_WRITE_SECONDS, _POLL_SECONDS = 5, 0.05
_OF_PROMPTS = ('"session.', '"user.message"', '"system.message"', '"userPromptSubmitted"')
_HEADLESS = lazy_regex(r"(?s).{0,1000}?running in non-interactive mode")
_FORKED_FROM = lazy_regex(r'(?s)Forked from .*\(([\w-]{36})\) as "')
_SHELL = lazy_regex(r"<command [^<>]*shellId: ([^\s<>]+)")
_ANSWER = lazy_regex(r"(?s)User (?:responded|selected): ?(.*?)(?:\n\nTool \"|\Z)")
_SHELLS, _EDITORS = ("bash", "powershell"), ("create", "edit", "applypatch")


def await_turn(transcript: str, stop: Payload) -> None:
    """Waits, at most until a few seconds after the turn's end, for the line of the hook that ran then."""
    if not ((ended := time_or_none(stop.get("timestamp"))) and os.path.isdir(os.path.dirname(transcript))):
        return
    while time.time() < min(ended.timestamp(), stop.received_at) + _WRITE_SECONDS:
        if any(_time_of_hook(line) == ended for line in lines_holding(transcript, '"agentStop"', '"hook.start"')):
            return
        time.sleep(_POLL_SECONDS)


def prompt_turns(transcript: str, payload: Payload, as_sent: list[Turn]) -> list[Turn]:
    """A hook's prompt as the history tells it. If that comes later, it corrects these at the turn's end."""
    if not (as_sent and (sent_at := time_or_none(payload.get("timestamp")))):
        return as_sent
    turn_id = _turn_id(sent_at)
    with suppress(OSError):
        prompts = _prompts_in(Path(transcript), os.path.getsize(transcript))
        if told := [turn for turn in prompts if turn.turn_id == turn_id]:
            return told
    blank = attrs.evolve(as_sent[0], turn_id=turn_id, mark=mark_by_opening(payload.prompt), message=None)
    return [] if blank.mark == "host" else turns_in(blank, [without_plan_request(payload.prompt)])


@lru_cache(maxsize=8)
def _prompts_in(path: Path, _size: int) -> list[Turn]:
    """From the whole file, since a script's one prompt stands at its start."""
    lines = (line for line in lines_of(path) if any(sign in line.text for sign in _OF_PROMPTS))
    return [turn for turn in _read(lines, path) if isinstance(turn, Turn) and turn.speaker == "human"]


def _time_of_hook(line: Fields) -> datetime | None:
    return time_or_none(line.child("data").child("input").get("timestamp"))


def _turn_id(sent_at: datetime) -> str:
    """The time of a prompt's hook is all that its payload and the history have in common."""
    return derived_id(Copilot.name, sent_at.isoformat())


def _is_a_start(record: Fields) -> bool:
    """VS Code writes such lines too, for sessions that are imported from its own history."""
    return record.label("type") == "session.start" and not record.child("data").has("vscodeVersion")


def _read(lines: Iterable[Line], _path: Path) -> Iterator[Turn | Problem]:
    transcript = _Transcript()
    yield from feed(lines, transcript.take)
    yield from transcript.turns


class _Transcript:
    def __init__(self) -> None:
        self.turns: list[Turn] = []
        self._session = Session(provider=Copilot.name)
        self._commands = Commands()
        self._calls: dict[str | None, Fields] = {}
        self._running: dict[str | None, str] = {}
        self._hooks: list[Fields] = []
        self._unanswered = 0
        """Where the turns begin that the model has not answered yet."""
        self._mark: Mark | None = None

    def take(self, line: Fields) -> None:
        kind, data, said_at = line.label("type"), line.child("data"), time_or_none(line.get("timestamp"))
        if line.get("agentId") or data.get("parentToolCallId"):
            return
        match kind:
            case "session.start" | "session.resume" | "session.context_changed":
                self._session.id = data.label("sessionId") or self._session.id
                context = data.child("context") or data
                if cwd := context.label("cwd"):
                    self._session.place = Place(path=cwd, branch=context.label("branch"))
            case "session.info" if parent := _FORKED_FROM.match(data.label("message") or ""):
                self._give_back_to(parent[1])
            case "hook.start" if data.label("hookType") == "userPromptSubmitted":
                self._hooks.append(line)
            case "user.message":
                self.turns += self._prompt(line, said_at)
            case "system.message" if data.label("role") == "system":
                self._follow_mode(data.text("content"))
            case "assistant.message" | "session.task_complete":
                self.turns += self._session.says("assistant", data.texts("content", "summary"), said_at)
                self._unanswered = len(self.turns)
            case "tool.execution_start":
                self._calls[data.label("toolCallId")] = data
            case "tool.execution_complete" if call := self._calls.pop(data.label("toolCallId"), None):
                self.turns += self._result(call, data, said_at) if data.flag("success") else []

    def _give_back_to(self, parent: str) -> None:
        """A fork's copies stay the first session's, so they are stored once, and stay off the record if they were."""
        own = self._session.id
        self.turns = [attrs.evolve(each, session_id=parent) if each.session_id == own else each for each in self.turns]

    def _follow_mode(self, instructions: str) -> None:
        """Each run of the client writes its instructions after its first prompt. Only they show a headless run."""
        if not instructions.startswith("You are"):
            return
        earlier, self._mark = self._mark, "script" if _HEADLESS.match(instructions) else None
        self.turns[self._unanswered :] = [
            attrs.evolve(turn, mark=self._mark) if turn.speaker == "human" and turn.mark == earlier else turn
            for turn in self.turns[self._unanswered :]
        ]

    def _prompt(self, line: Fields, said_at: datetime | None) -> list[Turn]:
        data = line.child("data")
        typed, whole = data.text("content"), data.text("transformedContent", "content")
        sent = {_time_of_hook(each): each.child("data").child("input").text("prompt") for each in self._hooks}
        sent_at = next((each for each in reversed(sent) if sent[each] in whole), None)
        self._hooks = [each for each in self._hooks if _time_of_hook(each) != sent_at]
        self._session.turn_id = _turn_id(sent_at) if sent_at else line.label("id")
        self._unanswered = self._unanswered if data.kind("delivery") == "steering" else len(self.turns)
        expanded = without_plan_request(sent[sent_at]) if sent_at else typed
        says = self._session.says
        template = says("human", [expanded], said_at, mark="template") if expanded.strip() != typed.strip() else []
        return [*template, *says("human", [typed], said_at, mark=_mark_of(data) or self._mark)]

    def _result(self, call: Fields, done: Fields, said_at: datetime | None) -> list[Turn]:
        tool, given = call.kind("toolName"), call.child("arguments")
        text, says = done.child("result").text("content"), self._session.says
        if tool == "task":
            return [*says("assistant", given.texts("prompt"), said_at), *says("assistant", [_report(done)], said_at)]
        if tool == "askuser" and (answer := _ANSWER.match(text)):
            return self._session.answers(_form_of(given), [answer[1]], said_at, mark=self._mark)
        record = edit_of(_paths_of(call, done), self._session.place) or self._command(tool, given, text)
        origin = derived_id(Copilot.name, done.label("toolCallId") or "", str(said_at))
        return self._session.uses(record, said_at, origin)

    def _command(self, tool: str, given: Fields, result: str) -> Command | None:
        """One that takes long goes on in its shell, and a later call reads how it ended."""
        output, exit_code = outcome_of(result)
        command = given.text("command") if tool in _SHELLS else ""
        if exit_code is None:
            if command and (shell := _SHELL.search(result)):
                self._running[shell[1]] = command
            return None
        command = command or self._running.pop(given.label("shellId"), "")
        return self._commands.ran(command, output, exit_code) if command else None


def _mark_of(message: Fields) -> Mark | None:
    source = message.label("source") or "user"
    if source.startswith("schedule-"):
        return "scheduled"
    if source.startswith(("skill-", "command-")):
        return "template"
    return "host" if source != "user" or message.flag("isAutopilotContinuation") else None


def _form_of(form: Fields) -> Fields:
    """Its choices are listed, or are those of the one field of a schema."""
    fields = form.child("requestedSchema").get("properties")
    field = Fields(*fields.values()) if isinstance(fields, dict) and len(fields) == 1 else Fields()
    titles = [title for each in field.children("oneOf") for title in each.texts("title", "const")]
    options = form.texts("choices") or field.texts("enum") or titles
    return Fields({"question": form.get("question", "message"), "options": options})


def _report(done: Fields) -> str:
    """A subagent's, unless it only began in the background."""
    report = done.child("result").text("content").partition('\n\nTool "task" succeeded.')[0]
    return "" if report.startswith("Agent started in background") else report


def _paths_of(call: Fields, done: Fields) -> list[str]:
    """Older versions do not list the files that an edit changed."""
    if call.kind("toolName") not in _EDITORS:
        return []
    listed = [path for edit in done.children("fileEdits") for path in edit.texts("path")]
    return listed or call.child("arguments").texts("path") or files_in_patch(call.text("arguments"))


EVENTS = Format(Copilot.name, _read, _is_a_start)
