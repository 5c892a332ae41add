"""Forgiving access to JSON that other programs wrote."""

from collections.abc import Mapping
from functools import lru_cache

_WITHOUT_SEPARATORS = str.maketrans("", "", "_- ")
_LONGEST_NAME = 64
_LONGEST_LABEL = 4096


def plain(name: str) -> str:
    """One spelling for `session_id`, `sessionId` and `Session-ID`."""
    return _plain(name[:_LONGEST_NAME])


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    return name.translate(_WITHOUT_SEPARATORS).lower()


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
        """An id, a name or a path. Numbers count, and 7.0 is 7."""
        value = self.get(*names)
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            return None
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return str(value).strip()[:_LONGEST_LABEL].encode(errors="replace").decode().replace("\0", "") or None

    def kind(self, *names: str) -> str:
        """A value from a fixed set, in its plain spelling; empty when absent."""
        value = self.get(*names)
        return plain(value) if isinstance(value, str) else ""

    def flag(self, *names: str) -> bool:
        """Whether any of them is set."""
        return any(self.get(name) not in (None, False, "false", "False", "FALSE") for name in names)

    def child(self, name: str) -> "Fields":
        return Fields(self.get(name))

    def children(self, *names: str) -> list["Fields"]:
        value = self.get(*names)
        return [Fields(item) for item in value if isinstance(item, Mapping)] if isinstance(value, list) else []

    def texts(self, *names: str) -> list[str]:
        """A string, or the text blocks of a message. Images, thoughts and tool calls are left out."""
        value = self.get(*names)
        parts = (_text_of(part) for part in (value if isinstance(value, list) else [value]))
        return [part for part in parts if isinstance(part, str)]


def _text_of(part: object) -> object:
    if not isinstance(part, Mapping):
        return part
    block = Fields(part)
    return block.get("text") if block.kind("type") in ("", "text", "inputtext", "outputtext") else None
