"""How well each document's words answer a query: BM25, as a share of what the query could score."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from carpeos_adapters.search.arrays import Flags, Floats, Rows
from carpeos_adapters.search.corpus import Scope
from carpeos_adapters.search.postings import KEY_BYTES, keys_of
from carpeos_adapters.search.segment import SPOKEN_BY
from carpeos_adapters.search.words import query_terms

K1, B = 0.9, 0.4
MAX_TERMS = 128
# A word also matches its clipped and lengthened forms (auth, authentication), for less.
KIN_WEIGHT, KIN_LETTERS = 0.4, 4
# In a small store most words are unknown by chance. From about this size, an unknown word suggests another subject.
_TELLING_SIZE, _LEAST_TELLING = 200, 0.3
# Among a handful of documents, a word that all of them hold is not yet a common word.
_UNSEEN_DOCUMENTS = 10


@attrs.frozen(eq=False)
class WordScores:
    strength: Floats
    """About 1 for a document that has every term once. It is not rescaled per query, so a weak match stays weak."""
    coverage: Floats
    """The share of the query, by rarity, that the document has."""
    familiarity: float
    """The share that any document has."""
    named: Flags
    """The query names the document's speaker."""


class _Range(NamedTuple):
    term: str
    first: str
    last: str
    weight: float


class _Holders(NamedTuple):
    """The allowed rows that hold a term."""

    rows: Rows
    counts: Floats
    presence: Floats
    """1 where the term itself is there, and KIN_WEIGHT where only another form of it is."""


_NOBODY = _Holders(np.empty(0, np.int64), np.empty(0, np.float32), np.empty(0, np.float32))


def score_words(query: str, scope: Scope) -> WordScores:
    weights = dict(list(query_terms(query).items())[:MAX_TERMS])
    found = _lookup([span for term in weights for span in _ranges(term)], scope)
    strength, coverage = np.zeros((2, scope.corpus.size), np.float32)
    named = np.zeros(scope.corpus.size, bool)
    lengths = scope.corpus.column("length")
    known, unknown = 0.0, 1e-9
    for term, weight in weights.items():
        rows, counts, presence = found[term]
        spoken = found[SPOKEN_BY + term].rows
        holders = float(presence.sum()) + len(spoken)
        worth = weight * _rarity(holders, scope.size)
        strength[rows] += worth * counts * (K1 + 1) / (counts + K1 * (1 - B + B * lengths[rows] / scope.mean_length))
        coverage[rows] += worth * presence
        coverage[spoken] += worth
        named[spoken] = True
        known, unknown = (known + worth, unknown) if holders else (known, unknown + worth)
    expected = known + unknown * max(_LEAST_TELLING, scope.size / (scope.size + _TELLING_SIZE))
    return WordScores(strength / (known + unknown), coverage / expected, known / expected, named)


def _rarity(holders: float, documents: int) -> float:
    return math.log(1 + (max(documents - holders, 0) + _UNSEEN_DOCUMENTS) / (holders + 0.5))


def _ranges(term: str) -> list[_Range]:
    name = SPOKEN_BY + term
    ranges = [_Range(term, term, term, 1.0), _Range(name, name, name, 1.0)]
    if term.isascii() and term.isalpha() and KIN_LETTERS <= len(term) < KEY_BYTES - 1:
        ranges.append(_Range(term, term + "a", term + "{", KIN_WEIGHT))
        ranges += [_Range(term, term[:end], term[:end], KIN_WEIGHT) for end in range(KIN_LETTERS, len(term))]
    return ranges


def _lookup(ranges: Sequence[_Range], scope: Scope) -> dict[str, _Holders]:
    first, last = keys_of(span.first for span in ranges), keys_of(span.last for span in ranges)
    pieces: dict[str, list[_Holders]] = {span.term: [] for span in ranges}
    for _, segment, place in scope.corpus.spans():
        postings = segment.postings
        for span, begin, end in zip(ranges, *postings.spans(first, last), strict=True):
            if begin < end:
                presence = np.full(end - begin, span.weight, np.float32)
                rows = postings.rows[begin:end] + np.int64(place.start)
                pieces[span.term].append(_Holders(rows, postings.counts[begin:end] * presence, presence))
    return {term: _combined(own, scope) for term, own in pieces.items()}


def _combined(pieces: Sequence[_Holders], scope: Scope) -> _Holders:
    """With each allowed row once."""
    if not pieces:
        return _NOBODY
    rows, counts, presence = map(np.concatenate, zip(*pieces, strict=True))
    order = np.flatnonzero(scope.allowed[rows])
    order = order[np.argsort(rows[order], kind="stable")]
    firsts = np.flatnonzero(np.diff(rows[order], prepend=-1))
    return _Holders(
        rows[order[firsts]], np.add.reduceat(counts[order], firsts), np.maximum.reduceat(presence[order], firsts)
    )
