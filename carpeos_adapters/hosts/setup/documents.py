"""A host's JSON or TOML file, edited so that the rest of it stays as the person had it."""

import copy
import json
import re
import tomllib
from collections.abc import Callable, MutableMapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from carpeos.errors import InvalidInput
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.storage.files import read_or_none, unavailable
from carpeos_adapters.transcripts.fields import usual_slip

Table = MutableMapping[str, Any]
Edit = Callable[[Table], None]

_STRING, _COMMENT = r'"(?:[^"\\]|\\.)*"', r"//[^\n]*\n?|/\*[\s\S]*?\*/"
_STRING_OR_COMMENT = re.compile(f"{_STRING}|({_COMMENT})")
_TEXT_OR_TRAILING_COMMA = re.compile(rf"{_STRING}|{_COMMENT}|(,)(?=(?:\s|{_COMMENT})*+[]}}])")
_REMARK = re.compile(r"[ \t]*//.*")
_GAP_AND_TOKEN = re.compile(rf"((?:\s|{_COMMENT})*+)({_STRING}|[\w.+-]+|\S|\Z)")


class Misshapen(ValueError):
    """A part that we have to edit is of another type than its host documents."""


class Document:
    """`content` is None for a file that does not exist. Raises InvalidInput, naming it, for one that does not parse."""

    def __init__(
        self, path: Path, content: bytes | None, *, allows_comments: bool = False, allows_trailing_commas: bool = False
    ) -> None:
        self.path = path
        self.content = content
        self.is_toml = path.suffix == ".toml"
        try:
            self._text = (content or b"").decode("utf-8-sig").replace("\r\n", "\n")
            plain = _blank_comments(self._text) if allows_comments else self._text
            plain = _without_trailing_commas(plain) if allows_trailing_commas else plain
            self.data = tomllib.loads(self._text) if self.is_toml else _parse_json(plain)
        except UnicodeDecodeError as error:
            raise self._refusal("is not saved as UTF-8") from error
        except json.JSONDecodeError as error:
            cause = usual_slip(error.doc, error.pos) or error.msg.lower()
            raise self._refusal(f"is not valid JSON ({cause} at line {error.lineno}, column {error.colno})") from error
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"is not valid {'TOML' if self.is_toml else 'JSON'} ({error})") from error

    @classmethod
    def read(cls, path: Path, **leniency: bool) -> "Document":
        try:
            return cls(path, read_or_none(str(path)), **leniency)
        except OSError as error:
            raise unavailable("read", str(path), error) from error

    @classmethod
    def of(cls, host: Host, path: Path) -> "Document":
        """As leniently as that host reads it."""
        return cls.read(path, allows_comments=host.allows_comments, allows_trailing_commas=host.allows_trailing_commas)

    @property
    def comments(self) -> list[str]:
        return (
            re.findall("#.*", self._text) if self.is_toml else [*filter(None, _STRING_OR_COMMENT.findall(self._text))]
        )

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
        text = json.dumps(self.after(edit), indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        return _with_comments(self._text, text) if self.comments else text

    def _toml(self, edit: Edit) -> str:
        import tomlkit

        document, wanted = tomlkit.parse(self._text), self.after(edit)
        # tomlkit would put a new table in the middle of dotted keys, so those that change are written as tables.
        for name in {key.key for key, _ in document.body if key and key.is_dotted()}:
            if self.data[name] != wanted.get(name):
                del document[name]
                document[name] = self.data[name]
        edit(document)
        if Document(self.path, (text := tomlkit.dumps(document)).encode()).data != wanted:
            raise self._refusal("is laid out in a way that cannot be edited safely")
        return text

    def _refusal(self, cause: str) -> InvalidInput:
        return InvalidInput(f"{self.path} {cause}. It was left alone; mend it and try again.")


def _blank_comments(text: str) -> str:
    """Lines and columns stay, for the parser's messages."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"\S", " ", found[0]) if found[1] else found[0], text)


def _without_trailing_commas(text: str) -> str:
    return _TEXT_OR_TRAILING_COMMA.sub(lambda found: "" if found[1] else found[0], text)


def _with_comments(before: str, after: str) -> str:
    """The tokens of `after`. Those that `before` has too keep the space and comments that led up to them."""
    old, new = _GAP_AND_TOKEN.findall(_without_trailing_commas(before)), _GAP_AND_TOKEN.findall(after)
    changes = SequenceMatcher(None, [token for _, token in old], [token for _, token in new], autojunk=False)
    pieces: list[str] = []
    for change, old_start, old_end, new_start, new_end in changes.get_opcodes():
        if change == "insert" and new[new_start][1] == "," and (remark := _REMARK.match(old[old_start][0])):
            # It stays on the line that it is about, and does not end up after what we add.
            new[new_start] = ("", f",{remark[0]}")
            old[old_start] = (old[old_start][0][remark.end() :], old[old_start][1])
        if change != "equal":
            pieces += [gap for gap, _ in old[old_start:old_end] if gap.strip()]
        pieces += map("".join, old[old_start:old_end] if change == "equal" else new[new_start:new_end])
    return "".join(pieces)


def _parse_json(text: str) -> dict[str, Any]:
    data = json.loads(text, object_pairs_hook=_without_loss) if text.strip() else {}
    if not isinstance(data, dict):
        raise ValueError("it holds no object")
    return data


def _without_loss(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Writing the file back would drop one of two values of a key."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table and table[key] != value:
            raise ValueError(f"the key {json.dumps(key)} stands twice")
        table[key] = value
    return table
