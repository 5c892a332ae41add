"""Regular expressions that cost nothing until they are used, since every read imports the rules."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from carpeos.domain.regexes import compiled

CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Unlike \b alone, these do not hold inside "read-only" or "src/always".
_WORD_START = r"\b(?<![-/'])"
_WORD_END = r"\b(?![-/']\w)"
_SYNTAX = re.compile(r"\\.|\[(?:\\.|[^\]])+\]|[()|]")
_LATIN = re.compile(r"(?<!\\)[a-z]|\\d")
# A capital, a part that keeps to case, or a letter that matches one of ASCII's when case is ignored.
_CASED = re.compile(r"(?<!\\)[A-Z]|\(\?-i|[İıſ\u212a]")


class Pattern:
    """Any of several alternatives, ignoring case. In each, `«` and `»` stand for the start and end of a word."""

    def __init__(self, *alternatives: str) -> None:
        self.source = "|".join(alternatives)

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return _compiled(_branches(self.source))

    @cached_property
    def _for_ascii(self) -> re.Pattern[str]:
        """Without the branches in other scripts, which most turns need neither compiled nor tried."""
        branches = _branches(self.source)
        latin = (b for b in branches if _LATIN.search(b) or "[" in b[:1] or b.strip("«»").isascii())
        return _compiled(latin, re.IGNORECASE if self._minds_case else 0)

    @cached_property
    def _minds_case(self) -> bool:
        """If not, lower-casing the text does the same as ignoring case, and is several times quicker."""
        return _CASED.search(self.source) is not None

    def _lowered(self, text: str) -> str:
        return text if self._minds_case else text.lower()

    def within(self, text: str) -> bool:
        return bool(self._for_ascii.search(self._lowered(text)) if text.isascii() else self.regex.search(text))

    def opens(self, text: str) -> bool:
        return bool(self._for_ascii.match(self._lowered(text)) if text.isascii() else self.regex.match(text))

    def covers(self, text: str) -> bool:
        return self.regex.fullmatch(text) is not None

    def removed_from(self, text: str) -> str:
        return self.regex.sub("", text)


def _branches(source: str) -> Iterator[str]:
    depth = start = 0
    for mark in _SYNTAX.finditer(source):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if mark[0] == "|" and depth == 0:
            yield source[start : mark.start()]
            start = mark.end()
    yield source[start:]


def _compiled(branches: Iterable[str], flags: int = re.IGNORECASE) -> re.Pattern[str]:
    """Branches that begin a word share one test for it, which most positions fail."""
    words: list[str] = []
    others: list[str] = []
    for branch in branches:
        (words if branch.startswith("«") else others).append(branch.removeprefix("«"))
    source = "|".join([f"«(?=\\w)(?:{'|'.join(words)})", *others] if words else others) or "(?!)"
    return compiled(source.replace("«", _WORD_START).replace("»", _WORD_END), flags)
