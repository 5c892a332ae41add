"""Forgiving access to JSON that other programs wrote. Light enough for a hook to import."""

import os
from _collections_abc import Mapping

from carpeos import quick_json

_LONGEST_NAME = 64
_LONGEST_LABEL = 4096
_NEAR_BYTES = 1_000_000


def plain(name: str) -> str:
    """One spelling for `session_id`, `sessionId` and `Session-ID`."""
    return name[:_LONGEST_NAME].replace("_", "").replace("-", "").replace(" ", "").lower()


class Fields:
    """A JSON object, read by any spelling of its keys. A value of the wrong type reads as absent.

    Where a method takes several names, the first that has a value counts.
    """

    def __init__(self, value: object = None) -> None:
        items = value.items() if isinstance(value, Mapping) else ()
        self._values: dict[str, object] = {plain(key): item for key, item in items}

    def __bool__(self) -> bool:
        return bool(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def has(self, *names: str) -> bool:
        """Whether any of the keys is there, even with null."""
        return any(plain(name) in self._values for name in names)

    def get(self, *names: str) -> object:
        for name in names:
            value = self._values.get(plain(name))
            if value is not None and value != "":
                return value
        return None

    def label(self, *names: str) -> str | None:
        return label_of(self.get(*names))

    def integer(self, *names: str) -> int | None:
        value = self.get(*names)
        return value if isinstance(value, int) and not isinstance(value, bool) else None

    def kind(self, *names: str) -> str:
        """A value from a fixed set, in its plain spelling; empty when absent."""
        value = self.get(*names)
        return plain(value) if isinstance(value, str) else ""

    def flag(self, *names: str) -> bool:
        """Whether any of them is set."""
        return any(self.get(name) not in (None, False, "false", "False", "FALSE") for name in names)

    def is_set_to(self, wanted: bool, *names: str) -> bool | None:
        """None when none of them is set."""
        value = self.get(*names)
        return None if value is None else value is wanted

    def child(self, name: str) -> "Fields":
        return Fields(self.get(name))

    def children(self, *names: str) -> list["Fields"]:
        return objects_in(self.get(*names))

    def texts(self, *names: str) -> list[str]:
        return texts_in(self.get(*names))

    def text(self, *names: str) -> str:
        return "".join(self.texts(*names))


def embedded(value: object) -> Fields:
    """An object that may have been saved as a string of JSON."""
    return Fields(parsed(value) if isinstance(value, str | bytes) else value)


def label_of(value: object) -> str | None:
    """An id, a name or a path. Numbers count, and 7.0 is 7."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip()[:_LONGEST_LABEL].encode(errors="replace").decode().replace("\0", "") or None


def objects_in(value: object) -> list[Fields]:
    return [Fields(item) for item in value if isinstance(item, Mapping)] if isinstance(value, list) else []


def texts_in(value: object) -> list[str]:
    """A string, or the text blocks of a message. Images, thoughts and tool calls are left out."""
    parts = (_text_of(part) for part in (value if isinstance(value, list) else [value]))
    return [part for part in parts if isinstance(part, str)]


def _text_of(part: object) -> object:
    if not isinstance(part, Mapping):
        return part
    block = Fields(part)
    return block.get("text") if block.kind("type") in ("", "text", "inputtext", "outputtext") else None


def seconds_of(timestamp: object) -> float:
    """An ISO 8601 time, since the epoch. 0 for anything else."""
    import datetime

    try:
        return datetime.datetime.fromisoformat(str(timestamp)).timestamp()
    except (ValueError, OverflowError):
        return 0


def parsed(data: str | bytes) -> object:
    """None for what is not JSON. A stray byte costs only its own character."""
    try:
        text = data if isinstance(data, str) else data.decode(_encoding_of(data), "replace")
        return quick_json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def _encoding_of(data: bytes) -> str:
    if data.startswith(b'{"'):
        return "utf-8"
    from json import detect_encoding

    return detect_encoding(data)


def usual_slip(text: str, position: int) -> str | None:
    """What a person has most likely typed where JSON stops parsing. The parser only says what it expected."""
    before, rest = text[:position].rstrip(), text[position:]
    if rest.startswith(("//", "/*", "#")):
        return "a comment"
    if rest.startswith("```"):
        return "a Markdown fence"
    # Python 3.13 points at the comma, and earlier versions after it.
    after_comma = rest[1:].lstrip() if rest.startswith(",") else rest if before.endswith(",") else ""
    return "a comma before a closing bracket" if after_comma.startswith(("}", "]")) else None


def parsed_file(path: str) -> object:
    """None also for a file that cannot be read."""
    try:
        with open(path, "rb") as file:
            return parsed(file.read())
    except OSError:
        return None


def lines_holding(path: str | None, *texts: str, at_start: bool = False) -> list[Fields]:
    """The lines that hold all those texts near the end of a JSON Lines file, or near its start. Quick, for hooks."""
    data, wanted = edge_of(path, at_start=at_start), [text.encode(errors="replace") for text in texts]
    lines = data.splitlines() if wanted[0] in data else ()
    return [Fields(parsed(line)) for line in lines if all(text in line for text in wanted)]


def edge_of(path: str | None, *, at_start: bool) -> bytes:
    """A file's last megabyte, or its first. Empty if it cannot be read."""
    try:
        if not (path and os.path.isfile(path)):
            return b""
        with open(path, "rb") as file:
            file.seek(0 if at_start else max(os.fstat(file.fileno()).st_size - _NEAR_BYTES, 0))
            return file.read(_NEAR_BYTES)
    except OSError:
        return b""
