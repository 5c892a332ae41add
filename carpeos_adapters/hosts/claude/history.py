"""Claude Code's transcripts, where most lines of type `user` are not the person's, and its list of prompts."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import attrs

from carpeos.domain.regexes import lazy_regex
from carpeos.domain.turn import Mark, Place, Speaker, Turn
from carpeos_adapters.hosts.claude import Claude, mark_of_line
from carpeos_adapters.hosts.claude.tools import EDITS, record_of
from carpeos_adapters.transcripts.fields import Fields, texts_in
from carpeos_adapters.transcripts.lines import Line, Problem
from carpeos_adapters.transcripts.records import Format, records_of
from carpeos_adapters.transcripts.session import Session, derived_id, rewound, turns_in
from carpeos_adapters.transcripts.speech import is_built_in
from carpeos_adapters.transcripts.times import time_or_none
from carpeos_adapters.transcripts.tool_calls import Commands

_OF_A_SUBAGENT = ("isSidechain", "parent_tool_use_id")
_WRITTEN_BY_THE_HOST = (
    *("isCompactSummary", "isVisibleInTranscriptOnly", "isSynthetic", "isApiErrorMessage"),
    *("sourceToolUseID", "planContent"),
)
_REFUSAL = "The user doesn't want to proceed with this tool use."
_BEFORE_REASON = "To tell you how to proceed, the user said:"
_AFTER_REASON = "\n\nNote: The user's next message"
_EDITS = EDITS | {"ExitPlanMode"}
_PASTE = lazy_regex(r"\[(?:Pasted text|\.\.\.Truncated text) #(\d+)[^\]\n]*\]")


def _is_of_a_transcript(record: Fields) -> bool:
    kind = record.kind("type")
    if kind in ("user", "assistant"):
        return record.child("message").has("content")
    is_in_the_tree = record.has("leafUuid", "parentUuid") and not record.has("message", "systemPayload")
    return kind in ("queueoperation", "filehistorysnapshot") or (bool(kind) and is_in_the_tree)


def _read_transcript(lines: Iterable[Line], _path: Path) -> Iterator[Turn | Problem]:
    transcript = _Transcript()
    for record in records_of(lines):
        if isinstance(record, Problem):
            yield record
        elif record.fields.kind("type") in ("user", "assistant") and not record.fields.child("message").has("content"):
            yield Problem(record.line, "a message without content")
        elif not record.fields.flag(*_OF_A_SUBAGENT):
            transcript.take(record.fields)
    yield from transcript.turns()


@attrs.define(eq=False)
class _Exchange:
    """A prompt and all that follows it. After a rewind, the next prompt hangs from an earlier exchange."""

    parent: "_Exchange | None" = None
    mark: Mark | None = None
    said_in: str | None = None
    """For a fork's copy, the session that it came from."""


class _Transcript:
    def __init__(self) -> None:
        self._session = Session(provider=Claude.name)
        self._calls: dict[str | None, Fields] = {}
        self._commands = Commands()
        self._root = self._latest = _Exchange()
        self._exchanges: dict[str | None, _Exchange] = {}
        self._is_a_tree = False
        self._said: list[tuple[_Exchange, Turn]] = []
        self._kept: set[_Exchange] = set()

    def turns(self) -> Iterator[Turn]:
        self._keep_latest_branch()
        for exchange, turn in self._said:
            if exchange.said_in:
                yield attrs.evolve(turn, session_id=exchange.said_in)
            else:
                yield turn if exchange in self._kept else rewound(turn)

    def take(self, line: Fields) -> None:
        kind = line.kind("type")
        is_new_prompt = line.label("promptId") not in (None, self._session.turn_id)
        if kind in ("user", "assistant", "attachment"):
            self._follow(line)
        exchange, turns = self._parent_of(line), []
        message = line.child("message")
        results = [block for block in message.children("content") if block.kind("type") == "toolresult"]
        if line.flag(*_WRITTEN_BY_THE_HOST) or message.label("model") == "<synthetic>":
            pass
        elif kind == "assistant" and not line.flag("isMeta"):
            self._calls |= {call.label("id"): call for call in message.children("content")}
            turns = self._says("assistant", message.texts("content"), line)
        elif kind == "attachment":
            turns = self._typed_meanwhile(line)
        elif kind == "user" and (results or line.has("toolUseResult")):
            turns = [turn for result in results for turn in self._result(result, line)]
        elif kind == "user" and (turns := self._prompt(line, is_new_prompt)):
            is_first = self._is_a_tree and line.has("parentUuid") and line.get("parentUuid") is None
            exchange = self._latest = _Exchange(self._root if is_first else exchange, mark_of_line(line))
        self._said += [(exchange, turn) for turn in turns]
        self._exchanges[line.label("uuid")] = exchange
        parent = line.label("requestSessionId") or line.child("forkedFrom").label("sessionId")
        if parent and parent != self._session.id:
            exchange.said_in = parent

    def _keep_latest_branch(self) -> None:
        exchange: _Exchange | None = self._latest
        while exchange:
            self._kept.add(exchange)
            exchange = exchange.parent

    def _follow(self, line: Fields) -> None:
        session_id = line.label("sessionId")
        if session_id and session_id != self._session.id:
            self._keep_latest_branch()
            self._session = Session(provider=Claude.name, id=session_id)
        if cwd := line.label("cwd"):
            self._session.place = Place(path=cwd, branch=line.label("gitBranch"))
        # A reply does not carry the id of the prompt that it answers. A fork rewrites `promptId` alone.
        self._session.turn_id = line.label("turnPromptId", "promptId") or self._session.turn_id

    def _parent_of(self, line: Fields) -> _Exchange:
        """Summaries and reports of progress may hang from any older line, and take nothing back."""
        parent = line.label("parentUuid")
        is_loose = line.kind("type") == "progress" or line.has("isCompactSummary", "compactMetadata")
        if is_loose or not parent or parent not in self._exchanges:
            return self._latest
        self._is_a_tree = True
        return self._exchanges[parent]

    def _says(
        self, speaker: Speaker, blocks: Sequence[str], line: Fields, mark: Mark | None = None, is_numbered: bool = True
    ) -> list[Turn]:
        time, origin = time_or_none(line.get("timestamp")), line.label("uuid")
        return self._session.says(speaker, blocks, time, origin, mark=mark, is_numbered=is_numbered)

    def _prompt(self, line: Fields, is_new_prompt: bool) -> list[Turn]:
        """What the host adds to a prompt, such as a skill's text, is no prompt."""
        if line.flag("isMeta") and not (is_new_prompt or line.has("turnOrigin", "promptSource")):
            return []
        mark = mark_of_line(line)
        return self._says("human", line.child("message").texts("content"), line, mark, mark in (None, "script"))

    def _typed_meanwhile(self, line: Fields) -> list[Turn]:
        """A prompt sent while the agent works is saved as an attachment, not as a message."""
        queued = line.child("attachment")
        if queued.kind("type") != "queuedcommand" or queued.kind("commandMode") not in ("", "prompt"):
            return []
        mark = mark_of_line(queued) or mark_of_line(line)
        return self._says("human", queued.texts("prompt"), line, mark, mark in (None, "script"))

    def _result(self, result: Fields, line: Fields) -> list[Turn]:
        call_id = result.label("tool_use_id")
        call = self._calls.pop(call_id, Fields())
        if record := record_of(call, result, self._session.place, self._commands):
            origin = derived_id(line.label("uuid") or self._session.id or "", call_id or "")
            return self._session.uses(record, time_or_none(line.get("timestamp")), origin)
        return self._said_to_a_tool(call.label("name") or "", result, line)

    def _said_to_a_tool(self, tool: str, result: Fields, line: Fields) -> list[Turn]:
        """The person's answers to questions, and their reason for turning a step down. Neither reaches a hook."""
        text = result.text("content")
        mark: Mark | None = "script" if self._latest.mark == "script" else None
        if not (result.flag("is_error") and text.startswith(_REFUSAL)):
            return self._answers(line, mark) if tool == "AskUserQuestion" else []
        is_certain = line.kind("toolDenialKind") == "userrejected" or tool in _EDITS
        # A failed command's output follows its exit code, but a server words its errors as it likes.
        if not is_certain and (not tool or tool.startswith("mcp__")):
            return []
        reason = text.partition(_BEFORE_REASON)[2].partition(_AFTER_REASON)[0]
        return self._says("human", [reason], line, mark, is_certain)

    def _answers(self, line: Fields, mark: Mark | None) -> list[Turn]:
        form, turns = line.child("toolUseResult"), []
        answers, notes = form.get("answers"), form.get("annotations")
        for asked in form.children("questions"):
            question = asked.text("question")
            given = texts_in(answers.get(question)) if isinstance(answers, Mapping) else []
            given += Fields(notes.get(question)).texts("notes") if isinstance(notes, Mapping) else []
            time = time_or_none(line.get("timestamp"))
            turns += self._session.answers(asked, given, time, line.label("uuid"), mark=mark)
        return turns


def _is_of_the_list(record: Fields) -> bool:
    return record.has("display") and record.has("project") and record.has("timestamp")


def _read_list(lines: Iterable[Line], path: Path) -> Iterator[Turn | Problem]:
    """The typed prompts of the sessions whose transcripts Claude Code has deleted."""
    kept = {each.stem for folder in {path.parent, Claude().folder} for each in folder.glob("projects/*/*.jsonl")}
    nameless = []
    for record in records_of(lines):
        if isinstance(record, Problem):
            yield record
        elif (session := record.fields.label("sessionId")) is None:
            nameless.append(record.line)
        elif session not in kept:
            yield from _listed(record.fields, session)
    if nameless:
        reason = f"names no session, so it cannot be told from a prompt that was erased ({len(nameless):,} such lines)"
        yield Problem(nameless[0], reason)


def _listed(entry: Fields, session: str) -> list[Turn]:
    shown, said_at = entry.text("display").strip(), time_or_none(entry.get("timestamp"))
    project = entry.label("project")
    if not (project and said_at) or shown.startswith("!") or is_built_in(shown):
        return []

    def marked(paste: re.Match[str]) -> str:
        text = "".join(entry.child("pastedContents").child(paste[1]).texts("content"))
        return f'<pasted_content id="{paste[1]}">{text}</pasted_content>'

    blank = Turn(text="", provider=Claude.name, session_id=session, said_at=said_at, place=Place(path=project))
    return turns_in(blank, [_PASTE.sub(marked, shown)])


TRANSCRIPT = Format(Claude.name, _read_transcript, _is_of_a_transcript)
PROMPT_LIST = Format("claude prompts", _read_list, _is_of_the_list, repeats_transcripts=True)
