"""A host's JSON or TOML file, edited so that the rest of it stays as the person had it."""

import copy
import json
import re
import tomllib
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from carpeos.errors import InvalidInput
from carpeos_adapters.storage.files import read_or_none, unavailable

Table = MutableMapping[str, Any]
Edit = Callable[[Table], None]


class Misshapen(ValueError):
    """A part that we have to edit is of another type than its host documents."""


class Document:
    """`content` is None for a file that does not exist. Raises InvalidInput, naming it, for one that does not parse."""

    def __init__(self, path: Path, content: bytes | None) -> None:
        self.path = path
        self.content = content
        self.is_toml = path.suffix == ".toml"
        try:
            self._text = (content or b"").decode("utf-8-sig").replace("\r\n", "\n")
            self.data = tomllib.loads(self._text) if self.is_toml else _parse_json(self._text)
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"is not valid {'TOML' if self.is_toml else 'JSON'} ({error})") from error

    @classmethod
    def read(cls, path: Path) -> "Document":
        try:
            return cls(path, read_or_none(str(path)))
        except OSError as error:
            raise unavailable("read", str(path), error) from error

    @property
    def comments(self) -> list[str]:
        return re.findall("#.*", self._text) if self.is_toml else []

    def after(self, edit: Edit) -> dict[str, Any]:
        data = copy.deepcopy(self.data)
        try:
            edit(data)
        except Misshapen as error:
            raise self._refusal(f"cannot be merged: {error}") from error
        return data

    def rendered(self, edit: Edit) -> bytes:
        """Indents and line ends are kept. A byte order mark is not, since not every host reads one."""
        text = self._toml(edit) if self.is_toml else self._json(edit)
        if b"\r\n" in (self.content or b""):
            text = text.replace("\n", "\r\n")
        return text.encode(errors="backslashreplace")

    def _json(self, edit: Edit) -> str:
        indent = re.search(r'\n([ \t]+)"', self._text)
        return json.dumps(self.after(edit), indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"

    def _toml(self, edit: Edit) -> str:
        import tomlkit

        def in_place() -> str:
            document = tomlkit.parse(self._text)
            edit(document)
            return tomlkit.dumps(document)

        def around() -> str:
            added = _additions(self.data, wanted)
            tables = {key: added.pop(key) for key in list(added) if isinstance(added[key], dict)}
            return f"{tomlkit.dumps(added)}{self._text}\n{tomlkit.dumps(tables)}"

        wanted = self.after(edit)
        # tomlkit misplaces a new table among dotted keys, so each result is read back.
        for render in (in_place, around):
            with suppress(ValueError, tomlkit.exceptions.TOMLKitError):
                if tomllib.loads(text := render()) == wanted:
                    return text
        raise self._refusal("is laid out in a way that cannot be edited safely")

    def _refusal(self, cause: str) -> InvalidInput:
        return InvalidInput(f"{self.path} {cause}. It was left alone; mend it and try again.")


def _additions(before: Table, after: Table) -> dict[str, Any]:
    return {
        key: _additions(before[key], value) if isinstance(before.get(key), dict) and isinstance(value, dict) else value
        for key, value in after.items()
        if before.get(key) != value
    }


def _parse_json(text: str) -> dict[str, Any]:
    data = json.loads(text, object_pairs_hook=_without_loss) if text.strip() else {}
    if not isinstance(data, dict):
        raise ValueError("it holds no object")
    return data


def _without_loss(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Writing the file back would drop one of two values of a key."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        if table.setdefault(key, value) != value:
            raise ValueError(f"the key {json.dumps(key)} stands twice")
    return table
