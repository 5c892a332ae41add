"""A Cline session: `ID.messages.json`, with the manifest `ID.json` beside it."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path

from carpeos.domain.tool_record import ToolRecord
from carpeos.domain.turn import Mark, Turn
from carpeos_adapters.hosts.cline import Cline
from carpeos_adapters.hosts.extension.history import templates_among
from carpeos_adapters.hosts.tool_call import files_in_patch
from carpeos_adapters.transcripts.chats import chat_records, clock_from, used
from carpeos_adapters.transcripts.fields import Fields, embedded, label_of, parsed, parsed_file
from carpeos_adapters.transcripts.lines import Line, Problem
from carpeos_adapters.transcripts.session import Session
from carpeos_adapters.transcripts.speech import without_blocks
from carpeos_adapters.transcripts.times import time_or_none
from carpeos_adapters.transcripts.tool_calls import Commands, edit_of
from carpeos_adapters.transcripts.workspaces import path_of, window_of

SUFFIX = ".messages.json"

_CONTEXT = "mode_notice|file_content|environment_details|user_command"
_CLINES_OWN = ("[TASK RESUMPTION]", "[SYSTEM]", "The user approved switching to act mode.", "System-delivered ")
_END_OF_AN_OLD_TASK = "Warning: this is a legacy conversation"
_TEMPLATES = ("workflows/*", "Workflows/*", "skills/*/SKILL.md")
_SHORTEST_TEMPLATE = 20


def recognises(record: Fields) -> bool:
    return record.has("messages") and record.has("sessionId") and record.has("agent")


def file_for(path: Path) -> Path | None:
    """The files of subagents lie in the same folder, under other names."""
    return path if path.name.endswith(SUFFIX) and path.parent.parent.name == "sessions" else None


def read(_lines: Iterable[Line], path: Path) -> Iterator[Turn | Problem]:
    for record in chat_records(path):
        if isinstance(record, Problem):
            yield record
        elif record.fields.kind("agent") in ("", "lead"):
            yield from _Reader(record.fields, path).turns()


class _Reader:
    def __init__(self, file: Fields, path: Path) -> None:
        name = path.name.removesuffix(SUFFIX)
        manifest = Fields(parsed_file(str(path.with_name(f"{name}.json"))))
        session_id = file.label("sessionId") or label_of(name) or "session"
        self._messages = _without_an_old_task(file.children("messages"))
        self._roots = [*filter(None, (path_of(manifest.get(key)) for key in ("cwd", "workspace_root")))]
        clock = clock_from(path, manifest.get("started_at"), *(each.get("ts") for each in self._messages))
        place = window_of(self._roots[:1], session_id)
        self._session = Session(provider=Cline.name, id=session_id, place=place, clock=clock)
        is_scripted = manifest.get("interactive") is False or file.child("origin").kind("mode") not in ("", "user")
        self._mark: Mark | None = "script" if is_scripted else None
        self._calls: dict[str | None, Fields] = {}
        self._commands = Commands()

    def turns(self) -> Iterator[Turn]:
        for message, following in zip(self._messages, [*self._messages[1:], Fields()], strict=False):
            at, about = time_or_none(message.get("ts")), message.child("metadata")
            if about.get("kind") or about.get("userRunSpan") == 0 or about.kind("displayRole") not in ("", "user"):
                continue
            blocks = message.children("content")
            if message.kind("role") == "assistant":
                yield from self._session.says("assistant", message.texts("content"), at)
                self._calls |= {each.label("id"): each for each in blocks if each.kind("type") == "tooluse"}
            elif results := [each for each in blocks if each.kind("type") == "toolresult"]:
                for result in results:
                    yield from self._outcome(result, at)
            elif message.kind("role") == "user":
                # Some versions date only the replies.
                yield from self._prompt(message, at or time_or_none(following.get("ts")))

    def _prompt(self, message: Fields, at: datetime | None) -> Iterator[Turn]:
        text = re.sub(r"</?user_input\b[^<>]*>", "", without_blocks("\n".join(message.texts("content")), _CONTEXT))
        if text.strip().startswith(_CLINES_OWN):
            return
        self._session.turn_id = message.label("id")
        if template := next((each for each in self._templates if each in text), None):
            yield from self._session.says("human", [template], at, mark="template")
            text = text.replace(template, "")
        yield from self._session.says("human", [text], at, mark=self._mark)

    @cached_property
    def _templates(self) -> list[str]:
        """Cline puts a workflow's or a skill's text in place of its command, and leaves no mark."""
        folders = [Path(root, name) for root in self._roots for name in (".clinerules", ".cline", ".agents")]
        folders += [Cline().folder, Path.home() / ".agents", Path.home() / "Documents" / "Cline"]
        files = (path for folder in folders for pattern in _TEMPLATES for path in folder.glob(pattern))
        bodies = set(map(str.strip, templates_among(files)))
        return sorted((each for each in bodies if len(each) >= _SHORTEST_TEMPLATE), key=len, reverse=True)

    def _outcome(self, result: Fields, at: datetime | None) -> Iterator[Turn]:
        call_id = result.label("tool_use_id")
        call = self._calls.pop(call_id, Fields())
        if result.flag("is_error"):
            return
        if call.kind("name") == "askquestion":
            yield from self._session.answers(call.child("input"), result.texts("content"), at, mark=self._mark)
        for number, record in enumerate(self._records_of(call, result.get("content"))):
            yield from used(self._session, record, at, f"{call_id}.{number}")

    def _records_of(self, call: Fields, content: object) -> Iterator[ToolRecord | None]:
        """A result is a list of `{query, result, success}`, or one of them, and may be saved as a string."""
        content = parsed(content) if isinstance(content, str) else content
        for outcome in map(embedded, content if isinstance(content, list) else [content]):
            has_worked, output = outcome.get("success") is True, outcome.text("result")
            if call.kind("name") == "runcommands":
                exited = re.search(r"exited with code (\d{1,9})", outcome.text("error") + output[:40])
                if has_worked or exited:
                    exit_code = int(exited[1]) if exited and not has_worked else 0
                    yield self._commands.ran(outcome.text("query"), output, exit_code)
            elif call.kind("name") in ("editor", "applypatch") and has_worked:
                patch = "".join(call.texts("input") or call.child("input").texts("input"))
                yield edit_of(call.child("input").texts("path") or files_in_patch(patch), self._session.place)


def _without_an_old_task(messages: list[Fields]) -> list[Fields]:
    """A resumed task is copied into a session, with its tools' results as the user's text. The task itself is read."""
    texts = (each.text("content") for each in messages)
    ends = [number for number, text in enumerate(texts, 1) if text.startswith(_END_OF_AN_OLD_TASK)]
    return messages[ends[0] :] if ends else messages
