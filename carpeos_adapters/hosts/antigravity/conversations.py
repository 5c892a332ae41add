"""What Antigravity knows of a conversation besides its transcript: its folders, and who started it."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from datetime import timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from carpeos.domain.regexes import lazy_regex
from carpeos.domain.turn import Turn
from carpeos_adapters.transcripts.database import Database
from carpeos_adapters.transcripts.fields import Fields, parsed, texts_in
from carpeos_adapters.transcripts.lines import lines_of
from carpeos_adapters.transcripts.times import time_or_none
from carpeos_adapters.transcripts.workspaces import path_of

LOGS = ".system_generated/logs"

_WORKSPACE, _FOLDER_URI, _PARENT = 1, 1, 5
"""Field numbers in a conversation's metadata, which is a protocol buffer."""
_FIXED_SIZES = {1: 8, 5: 4}
_VARINT, _DELIMITED = 0, 2
_SAME_MOMENT = timedelta(minutes=1)
_SUBAGENT_ID = lazy_regex(r'conversationId\\": *\\"([\w-]+)')


class Conversation:
    """`root` is a folder such as `~/.gemini/antigravity-cli`. Each source is missing in some versions."""

    def __init__(self, root: Path, an_id: str) -> None:
        self._root, self._id = root, an_id
        rows = _rows(root / "conversations" / f"{an_id}.db", "trajectory_metadata_blob", "data")
        self._metadata = next((data for (data,) in rows if isinstance(data, bytes)), b"")
        columns, database = "workspace_uris, parent_conversation_id", root / "conversation_summaries.db"
        self._summaries = _rows(database, "conversation_summaries", columns, an_id)

    @property
    def is_a_subagents(self) -> bool:
        if self._metadata or self._summaries:
            return any(_values(self._metadata, _PARENT)) or any(parent for _, parent in self._summaries)
        brain = self._root / "brain"
        return brain.is_dir() and self._id in _subagents_in(brain, brain.stat().st_mtime_ns)

    def folders(self, prompts: Sequence[Turn]) -> list[str]:
        workspaces = _values(self._metadata, _WORKSPACE)
        uris = [uri.decode(errors="replace") for each in workspaces for uri in _values(each, _FOLDER_URI)]
        listed = [uri for text, _ in self._summaries for uri in texts_in(parsed(str(text)))]
        typed_in = (each.get("workspace") for each in self._listed(prompts))
        return [*filter(None, map(path_of, uris or listed or typed_in))]

    def is_scripted(self, prompts: Sequence[Turn]) -> bool:
        """The CLI lists the prompts that are typed into it, and so none of `agy -p`."""
        start = next(filter(None, (time_or_none(each.get("timestamp")) for each in self._typed)), None)
        is_covered = start is not None and any(each.said_at and each.said_at > start for each in prompts)
        return is_covered and not any(self._listed(prompts))

    def _listed(self, prompts: Sequence[Turn]) -> Iterator[Fields]:
        """The line of a conversation's first prompt has no id yet."""
        said = {turn.text: turn.said_at for turn in prompts}
        for line in self._typed:
            said_at = said.get(line.text("display").strip())
            typed_at = said_at and time_or_none(line.get("timestamp"))
            is_its_prompt = said_at and typed_at and abs(said_at - typed_at) < _SAME_MOMENT
            if line.label("conversationId") == self._id or (is_its_prompt and not line.has("conversationId")):
                yield line

    @cached_property
    def _typed(self) -> list[Fields]:
        with suppress(OSError):
            status = (path := self._root / "history.jsonl").stat()
            return _lines_in(path, status.st_size, status.st_mtime_ns)
        return []


@lru_cache(maxsize=1)
def _lines_in(path: Path, *_version: int) -> list[Fields]:
    return [Fields(parsed(line.text)) for line in lines_of(path)]


@lru_cache(maxsize=1)
def _subagents_in(brain: Path, _version: int) -> set[str]:
    """A subagent's transcript looks like a person's. Its parent's names it."""
    found = set()
    for path in brain.glob(f"*/{LOGS}/transcript*.jsonl"):
        with suppress(OSError):
            reports = (line.text for line in lines_of(path) if "Created the following subagents" in line.text)
            found |= {an_id for text in reports for an_id in _SUBAGENT_ID.findall(text)}
    return found


def _rows(path: Path, table: str, columns: str, *conversation_id: str) -> list[tuple[Any, ...]]:
    condition = " WHERE conversation_id = ?" if conversation_id else ""
    with suppress(OSError), closing(Database(path, [table])) as database:
        return database.rows(f"SELECT {columns} FROM {table}{condition}", *conversation_id)
    return []


def _values(message: bytes, field: int) -> Iterator[bytes]:
    """The strings or the nested messages in one field of a protocol buffer, up to any damage."""
    position = 0
    with suppress(LookupError):
        while position < len(message):
            tag, position = _varint(message, position)
            number, kind = divmod(tag, 8)
            if kind in (_VARINT, _DELIMITED):
                value, position = _varint(message, position)
                size = value if kind == _DELIMITED else 0
            else:
                size = _FIXED_SIZES[kind]
            if (number, kind) == (field, _DELIMITED) and position + size <= len(message):
                yield message[position : position + size]
            position += size


def _varint(data: bytes, position: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        byte, position = data[position], position + 1
        value, shift = value | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            return value, position
