"""The part of a long turn that matters to a query."""

import re

from carpeos.domain.regexes import lazy_regex

_LENGTH = 300
_LEAD_IN = 60
_MAX_HITS = 400
_TERM = lazy_regex(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{2}|[^\W_]{3,6}")
_BOUNDARY = lazy_regex(r"\s+|(?<=[。！？、，])")


def excerpt(text: str, query: str, length: int = _LENGTH) -> str:
    """An exact substring of the text: the window that holds the most of the query's word beginnings."""
    if len(text) <= length:
        return text
    terms = {found.group() for word in query.split() for found in _TERM.finditer(word)}
    start = _best_start(text, terms, length - _LEAD_IN) if terms else 0
    if start <= _LEAD_IN:
        start = 0
    elif boundary := _BOUNDARY.search(text, start - _LEAD_IN, start):
        start = boundary.end()
    window = text[start : start + length]
    whole_words = window.rpartition(" ")[0] if start + length < len(text) else window
    return (whole_words if len(whole_words) > length * 0.8 else window).strip()


def _best_start(text: str, terms: set[str], reach: int) -> int:
    pattern = re.compile("|".join(map(re.escape, sorted(terms))), re.IGNORECASE)
    hits = [
        (found.start(), found.group().lower())
        for found, _ in zip(pattern.finditer(text), range(_MAX_HITS), strict=False)
    ]
    best, most = 0, 0
    for index, (start, _) in enumerate(hits):
        weight = sum(map(len, {term for at, term in hits[index : index + 30] if at < start + reach}))
        if weight > most:
            best, most = start, weight
    return best
