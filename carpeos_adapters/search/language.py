"""A quick guess at whether an English model can read a text."""

import re

from carpeos_adapters.search.stopwords import ENGLISH_GRAMMAR, FOREIGN_GRAMMAR

_LETTERS = re.compile(r"[^\W\d_]+|[¿¡]")
# These are also words, or letters of a flag, in other languages.
_ONLY_ENGLISH = ENGLISH_GRAMMAR - {"a", "d", "do", "i", "m", "me", "no", "s", "t", "to"}


def is_english(text: str) -> bool:
    """True unless other scripts, accents and other languages' grammar outweigh English grammar."""
    words = _LETTERS.findall(text.lower())
    foreign = sum(word in FOREIGN_GRAMMAR if word.isascii() else 1 + len(word) // 8 for word in words)
    return foreign <= sum(word in _ONLY_ENGLISH for word in words)
