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
_TELLING_SIZE = 200


@attrs.frozen(eq=False)
class WordScores:
    strength: Floats
    """About 1 for a document that has every term once. It is not rescaled per query, so a weak match stays weak."""
    coverage: Floats
    """The share of the query, by rarity, that the document has."""
    named: Flags
    """The query names the document's speaker."""


class _Range(NamedTuple):
    term: str
    first: str
    last: str
    weight: float


def score_words(query: str, scope: Scope) -> WordScores:
    weights = dict(list(query_terms(query).items())[:MAX_TERMS])
    found = _lookup([span for term in weights for span in _ranges(term)], scope)
    strength, coverage = np.zeros((2, scope.corpus.size), np.float32)
    named = np.zeros(scope.corpus.size, bool)
    lengths = scope.corpus.column("length")
    possible = expected = 1e-9
    for term, weight in weights.items():
        rows, counts = found[term]
        spoken = found[SPOKEN_BY + term][0]
        presence = np.minimum(counts, 1)
        holders = float(presence.sum()) + len(spoken)
        worth = weight * math.log(1 + (max(scope.size - holders, 0) + 0.5) / (holders + 0.5))
        strength[rows] += worth * counts * (K1 + 1) / (counts + K1 * (1 - B + B * lengths[rows] / scope.mean_length))
        coverage[rows] += worth * presence
        coverage[spoken] += worth
        named[spoken] = True
        possible += worth
        expected += worth if holders else worth * scope.size / (scope.size + _TELLING_SIZE)
    return WordScores(strength / possible, coverage / expected, named)


def _ranges(term: str) -> list[_Range]:
    name = SPOKEN_BY + term
    ranges = [_Range(term, term, term, 1.0), _Range(name, name, name, 1.0)]
    if term.isascii() and term.isalpha() and KIN_LETTERS <= len(term) < KEY_BYTES - 1:
        ranges.append(_Range(term, term + "a", term + "{", KIN_WEIGHT))
        ranges += [_Range(term, term[:end], term[:end], KIN_WEIGHT) for end in range(KIN_LETTERS, len(term))]
    return ranges


def _lookup(ranges: Sequence[_Range], scope: Scope) -> dict[str, tuple[Rows, Floats]]:
    """For each term, the allowed rows that hold it and its weighted count in each."""
    first, last = keys_of(span.first for span in ranges), keys_of(span.last for span in ranges)
    rows: dict[str, list[Rows]] = {span.term: [np.empty(0, np.int64)] for span in ranges}
    counts: dict[str, list[Floats]] = {span.term: [np.empty(0, np.float32)] for span in ranges}
    for _, segment, place in scope.corpus.spans():
        postings = segment.postings
        for span, begin, end in zip(ranges, *postings.spans(first, last), strict=True):
            if begin < end:
                rows[span.term].append(postings.rows[begin:end] + np.int64(place.start))
                counts[span.term].append(postings.counts[begin:end] * np.float32(span.weight))
    return {term: _totals(np.concatenate(rows[term]), np.concatenate(counts[term]), scope) for term in rows}


def _totals(rows: Rows, counts: Floats, scope: Scope) -> tuple[Rows, Floats]:
    allowed = scope.allowed[rows]
    rows, counts = rows[allowed], counts[allowed]
    if (rows[1:] > rows[:-1]).all():
        return rows, counts
    order = np.argsort(rows, kind="stable")
    rows = rows[order]
    firsts = np.flatnonzero(np.diff(rows, prepend=-1))
    return rows[firsts], np.add.reduceat(counts[order], firsts)
