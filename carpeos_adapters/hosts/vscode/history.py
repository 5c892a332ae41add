"""VS Code's chats: a whole session in a `.json` file or, in newer versions, a `.jsonl` log of changes to one."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from carpeos.domain.tool_record import Plan, Step, ToolRecord
from carpeos.domain.turn import Mark, Turn
from carpeos_adapters.hosts.vscode import VSCode
from carpeos_adapters.transcripts.chats import chat_records, clock_from, taken_back, used
from carpeos_adapters.transcripts.fields import Fields, label_of
from carpeos_adapters.transcripts.lines import Line, Problem
from carpeos_adapters.transcripts.records import Format
from carpeos_adapters.transcripts.session import Session
from carpeos_adapters.transcripts.times import time_or_none
from carpeos_adapters.transcripts.tool_calls import Commands, edit_of, step_of
from carpeos_adapters.transcripts.workspaces import folders_of_window, path_of, user_folders, window_of

_FOLDERS = ("workspaceStorage/*/chatSessions", "globalStorage/emptyWindowChatSessions")
_INITIAL, _SET, _PUSH, _DELETE = range(4)
_DENIED, _SKIPPED = 0, 5
_COMMAND_PARTS = ("agent", "subcommand", "slash", "prompt")
# An edit is drawn inside a code block, which is empty without it.
_EMPTY_BLOCK = r"(?m)^(`{3,})\w*\s*\n\1$"


def places() -> list[Path]:
    users = user_folders("Code", "Code - Insiders", "VSCodium")
    return [each for user in users for pattern in _FOLDERS for each in sorted(user.glob(pattern))]


def _is_a_chat(record: Fields) -> bool:
    chat = record.child("v") if record.integer("kind") == _INITIAL else record
    return isinstance(chat.get("requests"), list) and chat.has("responderUsername", "creationDate")


def _file_for(path: Path) -> Path | None:
    """Where a chat has both files, the log is the later."""
    if path.suffix not in (".json", ".jsonl") or not any(path.parent.match(each) for each in _FOLDERS):
        return None
    return log if (log := path.with_suffix(".jsonl")).is_file() else path


def _read(_lines: Iterable[Line], path: Path) -> Iterator[Turn | Problem]:
    log = _Log()
    for record in chat_records(path):
        if isinstance(record, Problem):
            yield record
            continue
        try:
            log.apply(record.fields)
        except (LookupError, TypeError, AttributeError):
            yield Problem(record.line, "changes a part of the chat that is not there")
    chat = Fields(log.chat)
    session_id = chat.label("sessionId") or label_of(path.stem) or "chat"
    place = window_of(folders_of_window(path.parent.parent), session_id)

    def turns_in(requests: list[Fields]) -> list[Turn]:
        clock = clock_from(path, chat.get("creationDate"), *(each.get("timestamp") for each in requests[:1]))
        reader = _Chat(Session(provider=VSCode.name, id=session_id, place=place, clock=clock))
        return [turn for request in requests for turn in reader.turns_in(request)]

    requests = chat.children("requests")
    shown = turns_in([each for each in requests if not _is_undone(each)])
    yield from shown
    for request in (*filter(_is_undone, requests), *map(Fields, log.removed)):
        yield from taken_back(turns_in([request]), shown)


def _is_undone(request: Fields) -> bool:
    """With `afterUndoStop`, only the last edits of the reply were undone."""
    return request.flag("shouldBeRemovedOnSend") and not request.child("shouldBeRemovedOnSend").get("afterUndoStop")


class _Log:
    """Each change names a place in the chat by its keys `k`, and gives a value `v`."""

    def __init__(self) -> None:
        self.chat: Any = {}
        self.removed: list[object] = []
        """The requests that were cut off, by an edit or a return to a checkpoint."""

    def apply(self, change: Fields) -> None:
        kind, value = change.integer("kind"), change.get("v")
        if not change.has("kind"):
            self.chat = {name: change.get(name) for name in ("sessionId", "creationDate", "requests")}
        elif kind == _INITIAL:
            self.chat = value
        elif kind in (_SET, _PUSH, _DELETE):
            self._change(kind, change.get("k"), value, change.integer("i"))

    def _change(self, kind: int, keys: Any, value: Any, kept: int | None) -> None:
        if keys[0] != "requests":
            return
        holder = self.chat
        for key in keys[:-1]:
            holder = holder[key]
        if kind != _PUSH:
            holder[keys[-1]] = value
            return
        items = holder.get(keys[-1]) or []
        kept = len(items) if kept is None else kept
        holder[keys[-1]] = items[:kept] + (value or [])
        if len(keys) == 1:
            self.removed += items[kept:]


class _Chat:
    def __init__(self, session: Session) -> None:
        self._session, self._commands = session, Commands()

    def turns_in(self, request: Fields) -> Iterator[Turn]:
        session, at = self._session, time_or_none(request.get("timestamp"))
        session.turn_id = request.label("requestId")
        # A confirmation is the label of a button, such as Continue.
        mark: Mark | None = "host" if request.flag("isSystemInitiated", "confirmation", "isHidden") else None
        yield from session.says("human", [_typed(request)], at, mark=mark)
        text = ""
        for number, part in enumerate(request.children("response")):
            if part.get("subAgentInvocationId"):
                continue
            text += _text_of(part)
            if part.kind("kind") == "toolinvocationserialized":
                yield from self._replies(text, at)
                text = ""
            call_id = part.label("toolCallId") or f"{session.turn_id or at} {number}"
            yield from used(session, self._record_of(part), at, call_id)
        yield from self._replies(text, at)

    def _replies(self, text: str, at: datetime | None) -> list[Turn]:
        return self._session.says("assistant", [re.sub(_EMPTY_BLOCK, "", text)], at)

    def _record_of(self, part: Fields) -> ToolRecord | None:
        if part.kind("kind") in ("texteditgroup", "notebookeditgroup"):
            return edit_of(filter(None, [path_of(part.get("uri"))]), self._session.place)
        details, answer = part.child("toolSpecificData"), part.child("isConfirmed").integer("type")
        if part.get("isConfirmed") is False or answer in (_DENIED, _SKIPPED):
            return None
        if details.kind("kind") == "todolist" and (todos := details.children("todoList")):
            return Plan(tuple(Step(each.text("title"), step_of(each).state) for each in todos))
        exit_code = details.child("terminalCommandState").integer("exitCode")
        output = details.child("terminalCommandOutput").text("text")
        if details.kind("kind") != "terminal" or (exit_code is None and not output):
            return None
        command = details.child("commandLine").texts("userEdited", "original") or details.texts("command")
        return self._commands.ran("".join(command), output, exit_code)


def _typed(request: Fields) -> str:
    """Without `@workspace` and `/fix` at its start. The files and the template that these bring are kept elsewhere."""
    message = request.child("message")
    text = "".join(message.texts("text") if message else request.texts("message"))
    for part in message.children("parts"):
        if part.kind("kind") in _COMMAND_PARTS:
            text = re.sub(r"\A\s*[@/]\S+", "", text)
    return text


def _text_of(part: Fields) -> str:
    kind = part.kind("kind")
    if kind == "inlinereference":
        target = part.child("inlineReference")
        path = target.label("path") or target.child("uri").label("path") or ""
        return f"`{part.label('name') or target.label('name') or path.rpartition('/')[2]}`"
    if kind in ("markdowncontent", "markdownvuln"):
        return part.child("content").text("value")
    return "" if kind else part.text("value")


CHAT = Format("vscode chat", _read, _is_a_chat, file_for=_file_for, has_own_ids=True)
