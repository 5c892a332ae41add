"""File names that Windows, macOS, Linux and Obsidian all accept, made from anybody's text."""

import re
import unicodedata
from collections import Counter

from carpeos.domain.regexes import lazy_regex

_TITLE_CHARACTERS = 70
_NAME_BYTES = 120
_PUNCTUATION = frozenset(".,-_+'’()、。…")
# Windows' devices, OKF's own files, and the files that coding agents load as instructions.
_RESERVED = lazy_regex(
    r"(con|prn|aux|nul|(com|lpt)[0-9¹²³]|index|log|readme|skill|agents?|claude|gemini) *(\.|$)", re.I
)


def title_of(text: str) -> str:
    """The start of the text on one line, cut between words where it has any."""
    line = " ".join(text.split())
    if len(line) <= _TITLE_CHARACTERS:
        return line.rstrip(".。") or line
    start = line[:_TITLE_CHARACTERS]
    whole_words = start.rpartition(" ")[0]
    return f"{whole_words if len(whole_words) > _TITLE_CHARACTERS / 2 else start}…"


def readable_name(text: str) -> str:
    """Keeps case, spaces and harmless punctuation."""
    name = " ".join(_words(text, _PUNCTUATION))
    name = re.sub(r"(?<!\S)\.+|\.{2,}", "", name)
    return re.sub(r"(?i)\.(md)$", r" \1", _cut(" ".join(name.split())).strip(" .,、。-")) or "Untitled"


def slug(text: str) -> str:
    """Needs no escaping in a Markdown link."""
    return _cut("-".join(_words(re.sub("['’]", "", text).lower(), frozenset()))).strip("-") or "untitled"


class Namer:
    """Hands out names that differ even where case does not count. Whoever asks first gets the plain one."""

    def __init__(self, separator: str) -> None:
        self._separator = separator
        self._asked: Counter[str] = Counter()
        self._taken: set[str] = set()

    def unique(self, name: str, folder: str = "") -> str:
        if reserved := _RESERVED.match(name):
            name = f"{reserved[1]}{self._separator}note{name[reserved.end(1) :]}"
        path = candidate = f"{folder}/{name}" if folder else name
        while _folded(candidate) in self._taken:
            self._asked[_folded(path)] += 1
            candidate = f"{path}{self._separator}{self._asked[_folded(path)] + 1}"
        self._taken.add(_folded(candidate))
        return candidate


def _words(text: str, also: frozenset[str]) -> list[str]:
    composed = unicodedata.normalize("NFC", text)
    return "".join(each if each in also or unicodedata.category(each)[0] in "LMN" else " " for each in composed).split()


def _cut(name: str) -> str:
    return name.encode()[:_NAME_BYTES].decode(errors="ignore")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name.upper().casefold())
