"""A quick guess at how well an English model can read a text."""

import re
import unicodedata
from typing import Literal

from carpeos_adapters.search.stopwords import ENGLISH_GRAMMAR, FOREIGN_GRAMMAR

Language = Literal["english", "latin", "han", "other"]
"""`latin` is any other language in Latin letters, and `han` is Chinese or Japanese."""

_FIRST_NON_LATIN, _FIRST_KANA, _LAST_HAN = "\u0370", "\u3041", "\u9fff"
_LETTERS = re.compile(r"[^\W\d_]+|[¿¡]")
# These are also words, or letters of a flag, in other languages.
_ONLY_ENGLISH = ENGLISH_GRAMMAR - {"a", "d", "do", "i", "m", "me", "no", "s", "t", "to"}


def language_of(text: str) -> Language:
    """English, unless other scripts, accents and other languages' grammar outweigh English grammar."""
    words = _LETTERS.findall(unicodedata.normalize("NFKC", text).lower())
    foreign = sum(word in FOREIGN_GRAMMAR if word.isascii() else 1 + len(word) // 8 for word in words)
    if foreign <= sum(word in _ONLY_ENGLISH for word in words):
        return "english"
    highest = max("".join(words))
    if _FIRST_KANA <= highest <= _LAST_HAN:
        return "han"
    return "latin" if highest < _FIRST_NON_LATIN else "other"
