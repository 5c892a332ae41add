"""How well each document's words answer a query: BM25, as a share of what the query could score."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from carpeos_adapters.arrays import Flags, Floats, Rows
from carpeos_adapters.search.corpus import Subset
from carpeos_adapters.search.postings import KEY_BYTES, keys_of
from carpeos_adapters.search.segment import SPOKEN_BY
from carpeos_adapters.search.words import query_terms

K1, B = 0.9, 0.4
MAX_TERMS = 128
# A word also matches its clipped and lengthened forms (auth, authentication), for less.
KIN_WEIGHT, KIN_LETTERS = 0.4, 4
# A speaker's name covers a term of the query, but adds nothing to BM25.
_AS_SPEAKER = 0.0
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
    """Terms of the index, from `first` to `last`, that count towards one term of the query."""

    first: str
    last: str
    term: int
    weight: float


class _Hits(NamedTuple):
    """One entry for each query term and allowed row that holds it."""

    terms: Rows
    rows: Rows
    counts: Floats
    presence: Floats
    """1 where the term itself is there, and KIN_WEIGHT where only another form of it is."""
    spoken: Flags
    """The term is in the name of the row's speaker."""


def score_words(query: str, subset: Subset) -> WordScores:
    weights = dict(list(query_terms(query).items())[:MAX_TERMS])
    size = subset.corpus.size
    strength, coverage = np.zeros((2, size), np.float32)
    named = np.zeros(size, bool)
    if not weights:
        return WordScores(strength, coverage, 0.0, named)
    hits = _lookup([span for number, term in enumerate(weights) for span in _ranges(term, number)], subset)
    holders = np.bincount(hits.terms, hits.presence, len(weights))
    rarity = np.log(1 + (subset.size - holders + _UNSEEN_DOCUMENTS) / (holders + 0.5))
    worth = (rarity * list(weights.values())).astype(np.float32)
    known, unknown = float(worth[holders > 0].sum()), float(worth[holders == 0].sum())
    expected = known + unknown * max(_LEAST_TELLING, subset.size / (subset.size + _TELLING_SIZE))

    lengths = subset.corpus.column("length")[hits.rows] / subset.mean_length
    saturated = hits.counts * (K1 + 1) / (hits.counts + K1 * (1 - B + B * lengths))
    np.add.at(strength, hits.rows, (worth / (known + unknown))[hits.terms] * saturated)
    np.add.at(coverage, hits.rows, (worth / expected)[hits.terms] * hits.presence)
    named[hits.rows[hits.spoken]] = True
    return WordScores(strength, coverage, known / expected, named)


def _ranges(term: str, number: int) -> list[_Range]:
    ranges = [_Range(term, term, number, 1.0), _Range(SPOKEN_BY + term, SPOKEN_BY + term, number, _AS_SPEAKER)]
    if term.isascii() and term.isalpha() and KIN_LETTERS <= len(term) < KEY_BYTES - 1:
        ranges.append(_Range(term + "a", term + "{", number, KIN_WEIGHT))
        ranges += [_Range(term[:end], term[:end], number, KIN_WEIGHT) for end in range(KIN_LETTERS, len(term))]
    return ranges


def _lookup(ranges: Sequence[_Range], subset: Subset) -> _Hits:
    firsts, lasts, terms, weights = zip(*ranges, strict=True)
    first, last = keys_of(firsts), keys_of(lasts)
    pieces = []
    for _, segment, place in subset.corpus.spans():
        sources, own_rows, counts = segment.postings.find(first, last)
        pieces.append((sources, own_rows.astype(np.int64) + place.start, counts))
    sources, rows, counts = map(np.concatenate, zip(*pieces, strict=True))

    pairs = np.array(terms)[sources] * subset.corpus.size + rows
    order = np.flatnonzero(subset.allowed[rows])
    order = order[np.argsort(pairs[order], kind="stable")]
    starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
    weight = np.array(weights, np.float32)[sources[order]]
    spoken = np.logical_or.reduceat(weight == _AS_SPEAKER, starts)
    return _Hits(
        terms=np.array(terms)[sources[order[starts]]],
        rows=rows[order[starts]],
        counts=np.add.reduceat(counts[order] * weight, starts),
        presence=np.maximum(np.maximum.reduceat(weight, starts), spoken),
        spoken=spoken,
    )
