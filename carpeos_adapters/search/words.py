"""Text as search terms, the way programmers type. Light enough for a hook: it does not import numpy.

A word gives its stem. An identifier or a path gives its whole and its parts, so `maxRetryCount`, `MAX_RETRY_COUNT`
and "retry count" find each other. Scripts written without spaces give overlapping pairs of characters.
"""

import re
import threading
import unicodedata
from functools import lru_cache

import snowballstemmer

from carpeos.domain.regexes import lazy_regex
from carpeos_adapters.search.language import STOP_CHARACTERS, STOP_WORDS

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
_HIRAGANA = "\u3041-\u3096"
_KATAKANA = "\u30a1-\u30fa\u30fc"
_HANGUL = "\uac00-\ud7a3"
_THAI_AND_LAO = "\u0e01-\u0edf"
_UNSPACED = (_HAN, _HIRAGANA, _KATAKANA, _HANGUL, _THAI_AND_LAO)
# Indic vowel signs are marks, which `\w` leaves out.
_INDIC = "\u0900-\u0963\u0966-\u0dff"
_LONGEST_WORD = 80

_NAME = rf"[\w{_INDIC}]+"
_TOKEN = lazy_regex(rf"(?:(?<![\w.])\.)?{_NAME}(?:[-./\\]{_NAME})*(?:(?<=[a-zA-Z])(?:\+\+|#(?!\w)))?")
_HUMP = lazy_regex(r"_+|(?<=[a-z0-9])(?=[A-Z][a-zA-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[a-zA-Z]{3})(?=\d+$)")
_ACCENT = lazy_regex("[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff]")
_STROKED = str.maketrans("łŁøØđĐı", "lLoOdDi")

# How much a term says of the word that it came from. A weight of 0 marks grammar.
Weighted = tuple[tuple[str, float], ...]
_stemmer = snowballstemmer.stemmer("english")
_stemmer_lock = threading.Lock()


def terms(text: str) -> list[str]:
    """Everything that the text can be found by, with repeats."""
    return [term for word in _words(text) for term, _ in word]


def query_terms(query: str) -> dict[str, float]:
    """The terms to look for, each with a weight up to 1. Grammar counts only in a query of one word."""
    words = _words(query)
    weights: dict[str, float] = {}
    for word in words:
        for term, weight in word:
            if weight > weights.get(term, 0):
                weights[term] = weight
    if not weights and len(words) == 1:
        return {term: 1.0 for term, _ in words[0]}
    return weights


def _words(text: str) -> list[Weighted]:
    runs: list[str] = []
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))).translate(_STROKED)
        runs = _unspaced().findall(text)
        text = _unspaced().sub(" ", text)
    return [*map(_token_terms, _TOKEN.findall(text)), *map(_run_terms, runs)]


@lru_cache(maxsize=1)
def _unspaced() -> re.Pattern[str]:
    # Compiling these ranges takes milliseconds, which ASCII text need not pay.
    return re.compile("|".join(f"[{script}]+" for script in _UNSPACED))


@lru_cache(maxsize=50_000)
def _token_terms(token: str) -> Weighted:
    names = [name for name in re.split(r"[-./\\]", token) if name]
    found = [(term, weight / len(names) ** 0.5) for name in names for term, weight in _name_terms(name)]
    if names != [token]:
        # Hyphens come and go (e-mail, email); dots and slashes make a name of their own (.env, 3.11, api/db.py).
        whole = token.casefold().replace("\\", "/").replace("-", "")
        found += [(_stem(spelling), 1.0) for spelling in dict.fromkeys([whole, whole.rpartition("/")[2]])]
    return tuple(dict(found).items())


def _name_terms(name: str) -> list[tuple[str, float]]:
    parts = [part.casefold() for part in _HUMP.split(name[:_LONGEST_WORD]) if part]
    found = [(_stem(part), 0.0 if part in STOP_WORDS else 1 / len(parts)) for part in parts]
    return [*found, (_stem("".join(parts)), 1.0)] if len(parts) > 1 else found


def _stem(word: str) -> str:
    if not word.isalpha():
        return word
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


def _run_terms(run: str) -> Weighted:
    pairs = [run[start : start + 2] for start in range(len(run) - 1)]
    script = unicodedata.name(run[0], "CJK")
    if script.startswith("HIRAGANA"):
        return tuple((pair, 0.0) for pair in pairs or [run])
    if script.startswith(("CJK", "IDEOGRAPHIC")):
        # One character often means something by itself.
        single = 0.3 if pairs else 0.6
        return (
            *((pair, 0.6 if STOP_CHARACTERS.isdisjoint(pair) else 0.0) for pair in pairs),
            *((character, 0.0 if character in STOP_CHARACTERS else single) for character in run),
        )
    if script.startswith("HANGUL"):
        # A Korean word begins with its stem and ends in grammar.
        return ((run[0], 0.2 if pairs else 0.6), *((pair, 0.3 if n else 1.0) for n, pair in enumerate(pairs)))
    return tuple((pair, 1 / len(pairs)) for pair in pairs) or ((run, 0.5),)
