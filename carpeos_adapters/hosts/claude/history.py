"""Claude Code's transcripts. Most lines of type `user` are not the person's."""

from collections.abc import Iterable, Iterator

from carpeos.domain.turn import Place, Speaker, Turn
from carpeos_adapters.transcripts.fields import Fields
from carpeos_adapters.transcripts.lines import Problem
from carpeos_adapters.transcripts.records import Record
from carpeos_adapters.transcripts.session import Session
from carpeos_adapters.transcripts.times import time_or_none

_OF_A_SUBAGENT = ("isSidechain", "parent_tool_use_id")
_WRITTEN_BY_THE_HOST = (
    *("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isSynthetic", "isApiErrorMessage"),
    *("sourceToolUseID", "planContent"),
)
_REFUSAL = "The user doesn't want to proceed with this tool use."
_BEFORE_REASON = "To tell you how to proceed, the user said:"
_AFTER_REASON = "\n\nNote: The user's next message"
# A command or a server could print a refusal of its own making; these tools' errors come from the host.
_TOOLS_WITHOUT_OUTPUT = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit", "ExitPlanMode"})


def recognises(record: Fields) -> bool:
    kind = record.kind("type")
    if kind in ("user", "assistant"):
        return record.child("message").has("content")
    return kind in ("queueoperation", "filehistorysnapshot") or (bool(kind) and record.has("leafUuid", "parentUuid"))


def read(records: Iterable[Record | Problem]) -> Iterator[Turn | Problem]:
    transcript = _Transcript()
    for record in records:
        if isinstance(record, Problem):
            yield record
        elif record.fields.kind("type") in ("user", "assistant") and not record.fields.child("message").has("content"):
            yield Problem(record.line, "a message without content")
        elif not record.fields.flag(*_OF_A_SUBAGENT):
            yield from transcript.turns_in(record.fields)


class _Transcript:
    def __init__(self) -> None:
        self._session = Session(provider="claude")
        self._calls_without_output: set[str | None] = set()

    def turns_in(self, line: Fields) -> Iterator[Turn]:
        kind = line.kind("type")
        if kind not in ("user", "assistant", "attachment"):
            return
        self._follow(line)
        speaker: Speaker = "assistant" if kind == "assistant" else "human"
        if parts := self._reply(line) if kind == "assistant" else self._prompt(line):
            yield from self._session.says(speaker, parts, time_or_none(line.get("timestamp")), line.label("uuid"))

    def _follow(self, line: Fields) -> None:
        session_id = line.label("sessionId")
        if session_id and session_id != self._session.id:
            self._session = Session(provider="claude", id=session_id)
        if cwd := line.label("cwd"):
            self._session.place = Place(path=cwd, branch=line.label("gitBranch"))
        # A reply does not carry the id of the prompt that it answers. A fork rewrites `promptId` alone.
        self._session.turn_id = line.label("turnPromptId", "promptId") or self._session.turn_id

    def _reply(self, line: Fields) -> list[str]:
        message = line.child("message")
        for block in message.children("content"):
            if block.label("name") in _TOOLS_WITHOUT_OUTPUT:
                self._calls_without_output.add(block.label("id"))
        return [] if _is_the_hosts(line) or message.label("model") == "<synthetic>" else message.texts("content")

    def _prompt(self, line: Fields) -> list[str]:
        if _is_the_hosts(line):
            return []
        if line.kind("type") == "attachment":
            return _typed_meanwhile(line.child("attachment"))
        message = line.child("message")
        results = [block for block in message.children("content") if block.kind("type") == "toolresult"]
        if not results and not line.has("toolUseResult"):
            return message.texts("content")
        refused = line.kind("toolDenialKind") == "userrejected"
        return [
            _reason_for_refusal(result)
            for result in results
            if refused or result.label("tool_use_id") in self._calls_without_output
        ]


def _is_the_hosts(line: Fields) -> bool:
    return (
        line.flag(*_WRITTEN_BY_THE_HOST)
        or line.kind("promptSource") == "system"
        or line.child("origin").kind("kind") not in ("", "human", "user")
    )


def _typed_meanwhile(attachment: Fields) -> list[str]:
    """A prompt sent while the agent works is saved as an attachment, not as a message."""
    queued = attachment.kind("type") == "queuedcommand" and attachment.kind("commandMode") in ("", "prompt")
    return attachment.texts("prompt") if queued and not _is_the_hosts(attachment) else []


def _reason_for_refusal(result: Fields) -> str:
    """What the person typed when they turned a step down. It reaches no hook, and is often a correction."""
    text = "".join(result.texts("content"))
    if not (result.flag("is_error") and text.startswith(_REFUSAL)):
        return ""
    return text.partition(_BEFORE_REASON)[2].partition(_AFTER_REASON)[0]
