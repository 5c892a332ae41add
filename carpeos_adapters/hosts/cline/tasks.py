"""A task of Cline's older extensions: `tasks/ID/ui_messages.json`, which lists what the panel showed.

`api_conversation_history.json` has what the model was sent, where the person's words lie among tools' results. It is
read only for a task that lacks the other file.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from carpeos.domain.tool_record import Plan, Step, ToolRecord
from carpeos.domain.turn import Mark, Turn
from carpeos_adapters.hosts.cline import Cline
from carpeos_adapters.transcripts.chats import chat_records, clock_from, used
from carpeos_adapters.transcripts.fields import Fields, embedded, label_of, objects_in, parsed_file
from carpeos_adapters.transcripts.lines import Line, Problem
from carpeos_adapters.transcripts.records import Record
from carpeos_adapters.transcripts.session import Session, question_of
from carpeos_adapters.transcripts.speech import without_blocks
from carpeos_adapters.transcripts.times import time_or_none
from carpeos_adapters.transcripts.tool_calls import Commands, edit_of
from carpeos_adapters.transcripts.workspaces import path_of, window_of

_FILES = ("ui_messages.json", "api_conversation_history.json")
_FOLDER = r"(?m)^# Current Working Directory \((.+)\) Files"
_EDITS = ("editedexistingfile", "newfilecreated", "filedeleted")
_STEP = r"(?m)^\s*- \[([ xX])\] (.+)"
_REFUSAL = "The user denied this operation"
# The model can start a task itself, with a summary under these headings.
_HANDED_OVER = r"(?is)current work\W{0,4}\n.*key technical concepts"
_SENT_PROMPT = r"(?s)\s*(?:The user (?:has provided|denied)[^<]{0,300})?<(task|feedback|answer|user_message)>(.*?)</\1>"


def recognises(record: Fields) -> bool:
    return record.has("ts") and record.kind("type") == "say" and record.has("say")


def file_in(task: Path) -> Path | None:
    return next((task / name for name in _FILES if (task / name).is_file()), None)


def file_for(path: Path) -> Path | None:
    return file_in(path.parent) if path.name in _FILES else None


def read(_lines: Iterable[Line], path: Path) -> Iterator[Turn | Problem]:
    records = list(chat_records(path))
    yield from (each for each in records if isinstance(each, Problem))
    if not (messages := [each.fields for each in records if isinstance(each, Record)]):
        return
    # A task's folder is named for the time at which it began.
    is_in_place = path.parent.parent.name == "tasks"
    task_id = label_of(path.parent.name if is_in_place else messages[0].get("ts")) or "task"
    place = window_of([_folder_told(messages) or _folder_listed(path, task_id)], task_id)
    clock = clock_from(path, task_id if task_id.isdigit() else None, messages[0].get("ts"))
    task = _Task(Session(provider=Cline.name, id=task_id, place=place, clock=clock))
    for message in messages:
        yield from task.turns_sent(message) if message.has("role") else task.turns_shown(message)
    yield from task.finish_call("")


def _folder_told(messages: list[Fields]) -> str | None:
    """The first request ends with the folder. A file that was attached before that may name another."""
    requests = (each for each in messages if each.kind("say") == "apireqstarted" or each.has("role"))
    first = next(requests, Fields())
    text = "\n".join(first.texts("content") or embedded(first.get("text")).texts("request"))
    return next(map(path_of, re.findall(_FOLDER, text)[-1:]), None)


def _folder_listed(path: Path, task_id: str) -> str | None:
    listed = objects_in(parsed_file(str(path.parent.parent.parent / "state" / "taskHistory.json")))
    task = next((each for each in listed if each.label("id") == task_id), Fields())
    return path_of(task.get("cwdOnTaskInitialization", "shadowGitConfigWorkTree"))


class _Task:
    def __init__(self, session: Session) -> None:
        self._session, self._commands = session, Commands()
        self._is_begun = False
        self._call: Fields | None = None
        """The command or the tool that was shown last. The next request tells what became of it."""
        self._output: list[str] = []
        self._plan: Plan | None = None

    def turns_shown(self, message: Fields) -> Iterator[Turn]:
        kind, text, at = message.kind("say", "ask"), message.text("text"), time_or_none(message.get("ts"))
        is_first, self._is_begun = not self._is_begun, True
        if message.flag("partial"):
            return
        if kind in ("task", "userfeedback") or (kind == "text" and is_first):
            yield from self._prompt(text, at, message.label("ts"))
        elif kind in ("text", "completionresult"):
            yield from self._session.says("assistant", [text.removesuffix("HAS_CHANGES")], at)
        elif kind in ("followup", "planmoderespond"):
            form = embedded(text)
            yield from self._session.says("assistant", [question_of(form) if form else text], at)
            yield from self._prompt(form.text("selected"), at, message.label("ts"))
        elif kind in ("command", "tool", "apireqstarted"):
            yield from self.finish_call(text if kind == "apireqstarted" else "")
            self._call = None if kind == "apireqstarted" else message
        elif kind == "commandoutput":
            self._output.append(text)
        elif kind in ("differror", "clineignoreerror", "commandpermissiondenied"):
            self._call = None
        elif kind == "taskprogress":
            plan = Plan(tuple(Step(title, "open" if box == " " else "done") for box, title in re.findall(_STEP, text)))
            if plan.steps and plan != self._plan:
                self._plan = plan
                yield from used(self._session, plan, at, message.label("ts") or "")

    def turns_sent(self, message: Fields) -> Iterator[Turn]:
        at, texts = time_or_none(message.get("ts")), message.texts("content")
        if message.kind("role") == "assistant":
            # The model calls a tool by writing an element with its name.
            yield from self._session.says(
                "assistant", [without_blocks("\n".join(texts), "thinking|[a-z]+_[a-z_]+")], at
            )
        elif message.kind("role") == "user":
            for found in filter(None, (re.match(_SENT_PROMPT, text) for text in texts)):
                yield from self._prompt(found[2], at, None)

    def _prompt(self, text: str, at: datetime | None, turn_id: str | None) -> list[Turn]:
        if not text.strip():
            return []
        self._session.turn_id = turn_id
        mark: Mark | None = "host" if re.search(_HANDED_OVER, text[:20_000]) else None
        return self._session.says("human", [text], at, mark=mark)

    def finish_call(self, request: str) -> list[Turn]:
        call, output, self._call, self._output = self._call, self._output, None, []
        if call is None or _REFUSAL in request[:1000]:
            return []
        record = self._record_of(call, output, request)
        return used(self._session, record, time_or_none(call.get("ts")), call.label("ts") or "")

    def _record_of(self, call: Fields, output: list[str], request: str) -> ToolRecord | None:
        text = call.text("text")
        if call.kind("say", "ask") == "tool":
            tool, was_allowed = embedded(text), bool(request) or call.has("say")
            is_edit = tool.kind("tool") in _EDITS and was_allowed
            return edit_of(tool.texts("path"), self._session.place) if is_edit else None
        if not (output or call.flag("commandCompleted")):
            return None
        exited = re.search(r"Command (?:failed with|executed[^.]{0,20}) \(?exit code (\d{1,9})", request)
        return self._commands.ran(text.removesuffix("REQ_APP"), "\n".join(output), int(exited[1]) if exited else None)
