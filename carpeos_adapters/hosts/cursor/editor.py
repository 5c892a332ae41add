"""The chats of Cursor's editor, in `globalStorage/state.vscdb`.

Its table `cursorDiskKV` has each chat under `composerData:CHAT`, and each message under `bubbleId:CHAT:MESSAGE`.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from carpeos.domain.evidence import is_global
from carpeos.domain.tool_record import ToolRecord
from carpeos.domain.turn import Mark, Place, Turn
from carpeos_adapters.hosts.cursor import Cursor, is_cursors_own
from carpeos_adapters.hosts.cursor.projects import folder_of_project
from carpeos_adapters.transcripts.chats import clock_from, taken_back, used
from carpeos_adapters.transcripts.database import Database
from carpeos_adapters.transcripts.fields import Fields, embedded
from carpeos_adapters.transcripts.lines import Problem
from carpeos_adapters.transcripts.session import Session
from carpeos_adapters.transcripts.times import time_or_none
from carpeos_adapters.transcripts.tool_calls import Commands, edit_of, plan_of
from carpeos_adapters.transcripts.workspaces import folders_in_workspace_file, folders_of_window, path_of, window_of

TABLE = "cursorDiskKV"

_PROMPT, _REPLY = 1, 2
_EDITORS = ("editfile", "searchreplace", "applypatch", "write", "multiedit", "deletefile", "editnotebook")


class Editor:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._windows = database.path.parent.parent / "workspaceStorage"

    def read(self) -> Iterator[Turn | Problem]:
        chats = self._keys_under("composerData:")
        subagents = {each for chat in chats for each in self._chat(chat).texts("subagentComposerIds")}
        for chat in chats:
            if chat not in subagents:
                yield from self.read_chat(chat)

    def has(self, chat_id: str) -> bool:
        return bool(self._chat(chat_id).children("conversation") or self._keys_under(f"bubbleId:{chat_id}:"))

    def read_chat(self, chat_id: str) -> Iterator[Turn | Problem]:
        chat = self._chat(chat_id)
        if not chat and self._value(f"composerData:{chat_id}"):
            yield Problem(0, f"the chat {chat_id} is not valid JSON")
        if not chat or chat.child("subagentInfo") or chat.flag("isSubagent", "isBestOfNSubcomposer"):
            return
        stored, headers = self._keys_under(f"bubbleId:{chat_id}:"), chat.children("fullConversationHeadersOnly")
        shown = [each.label("bubbleId") or "" for each in headers]
        inline = chat.children("conversation")
        if not (shown or inline or chat.has("fullConversationHeadersOnly")):
            shown = sorted(stored, key=lambda each: str(_time_of(self._bubble(chat_id, each))))
        if not (shown or inline):
            return
        first = self._bubble(chat_id, shown[0]) if shown else inline[0]
        place = window_of(self._folders_of(chat_id, chat, first), chat_id)
        reader, turns = self._reader(chat_id, place, chat.get("createdAt"), _time_of(first)), []
        for bubble in () if shown else inline:
            turns += reader.turns_in(bubble)
        for bubble_id in shown:
            if bubble := self._bubble(chat_id, bubble_id):
                turns += reader.turns_in(bubble)
            elif self._value(f"bubbleId:{chat_id}:{bubble_id}"):
                yield Problem(0, f"the message {bubble_id} of the chat {chat_id} is not valid JSON")
        yield from turns
        if shown and reader.last_prompt_at:
            hidden = (self._bubble(chat_id, each) for each in sorted(set(stored) - set(shown)))
            yield from taken_back(self._said_before(reader.last_prompt_at, hidden, chat_id, place), turns)

    def _said_before(self, limit: datetime, bubbles: Iterable[Fields], chat_id: str, place: Place) -> Iterator[Turn]:
        """A later message was not replaced: it may be so new that the chat does not list it yet."""
        for bubble in bubbles:
            if (time := _time_of(bubble)) and time < limit:
                yield from self._reader(chat_id, place, time).turns_in(bubble)

    def _reader(self, chat_id: str, place: Place, *times: object) -> "_Chat":
        clock = clock_from(self._database.path, *times)
        return _Chat(Session(provider=Cursor.name, id=chat_id, place=place, clock=clock))

    def _folders_of(self, chat_id: str, chat: Fields, first: Fields) -> list[str]:
        project = path_of(first.get("workspaceProjectDir"))
        return (
            self._folders_named_by(chat.child("workspaceIdentifier"))
            or self._listed_folders.get(chat_id)
            or [*filter(None, map(path_of, first.texts("workspaceUris")))]
            or [*filter(None, [folder_of_project(Path(project)) if project and ".cursor" in project else project])]
        )

    def _folders_named_by(self, window: Fields) -> list[str]:
        if folder := path_of(window.get("uri")):
            return [folder]
        listed = folders_in_workspace_file(path_of(window.get("configPath")))
        return listed or folders_of_window(self._windows / (window.label("id") or ""))

    @cached_property
    def _listed_folders(self) -> dict[str, list[str]]:
        """Before version 3, a chat did not name its window. Each window's own database listed its chats."""
        found: dict[str, list[str]] = {}
        for path in sorted(self._windows.glob("*/state.vscdb")):
            folders = folders_of_window(path.parent)
            listed = _setting(path, "composer.composerData")
            ids = [each.label("composerId") or "" for each in listed.children("allComposers")]
            for chat_id in (*ids, *listed.texts("selectedComposerIds")):
                found.setdefault(chat_id, []).extend(folders)
        for each in _setting(self._database.path, "composer.composerHeaders").children("allComposers"):
            if folders := self._folders_named_by(each.child("workspaceIdentifier")):
                found[each.label("composerId") or ""] = folders
        return found

    def _chat(self, chat_id: str) -> Fields:
        return embedded(self._value(f"composerData:{chat_id}"))

    def _bubble(self, chat_id: str, bubble_id: str) -> Fields:
        return embedded(self._value(f"bubbleId:{chat_id}:{bubble_id}"))

    def _value(self, key: str) -> object:
        rows = self._database.rows(f"SELECT value FROM {TABLE} WHERE key = ?", key)
        return rows[0][0] if rows else None

    def _keys_under(self, prefix: str) -> list[str]:
        """A range uses the index, where LIKE would go through gigabytes. The semicolon sorts just after the colon."""
        rows = self._database.rows(f"SELECT key FROM {TABLE} WHERE key > ? AND key < ?", prefix, f"{prefix[:-1]};")
        return [str(key).removeprefix(prefix) for (key,) in rows]


def _setting(path: Path, key: str) -> Fields:
    """The table also holds the person's access tokens, so only this one key is asked for."""
    with suppress(OSError), closing(Database(path, ["ItemTable"])) as database:
        for (value,) in database.rows("SELECT value FROM ItemTable WHERE key = ?", key):
            return embedded(value)
    return Fields()


def _time_of(bubble: Fields) -> datetime | None:
    sent_at = bubble.child("timingInfo").get("clientRpcSendTime")
    return time_or_none(bubble.get("createdAt", "timestamp") or sent_at)


class _Chat:
    def __init__(self, session: Session) -> None:
        self.last_prompt_at: datetime | None = None
        self._session, self._commands = session, Commands()

    def turns_in(self, bubble: Fields) -> list[Turn]:
        session, kind, at = self._session, bubble.integer("type"), _time_of(bubble)
        texts, bubble_id = bubble.texts("text", "rawText"), bubble.label("bubbleId") or ""
        origin = bubble_id if is_global(bubble_id) else None  # A duplicated chat keeps its messages' ids.
        if kind == _PROMPT:
            # The hooks know the request as `generation_id`.
            session.turn_id, self.last_prompt_at = bubble.label("requestId", "bubbleId"), at
            is_typed = not (bubble.flag("isSimulatedMsg", "isPlanExecution") or any(map(is_cursors_own, texts)))
            mark: Mark | None = None if is_typed else "host"
            return session.says("human", texts, at, origin, mark=mark)
        if kind != _REPLY or bubble.flag("isThought"):
            return []
        record = self._record_of(bubble.child("toolFormerData"))
        return [*session.says("assistant", texts, at, origin), *used(session, record, at, bubble_id)]

    def _record_of(self, call: Fields) -> ToolRecord | None:
        tool, result = call.kind("name").removesuffix("v2"), embedded(call.get("result"))
        given, asked = embedded(call.get("params")), embedded(call.get("rawArgs"))
        if call.kind("status") != "completed" or call.kind("userDecision") == "rejected" or result.flag("rejected"):
            return None
        if tool in ("runterminalcmd", "runterminalcommand"):
            if given.flag("isBackground") or asked.flag("isBackground") or result.flag("isRunningInBackground"):
                return None
            command, output = given.texts("command") or asked.texts("command"), result.text("output")
            return self._commands.ran("".join(command), output, result.integer("exitCodeV2", "exitCode"))
        if tool in _EDITORS:
            paths = given.texts("relativeWorkspacePath") or asked.texts("file_path", "target_file", "path")
            return edit_of(paths, self._session.place)
        if tool == "todowrite" and (steps := result.children("finalTodos")):
            return plan_of(steps)
        return None
