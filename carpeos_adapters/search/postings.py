"""An inverted index in flat arrays: which rows hold each term, and how often."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from carpeos_adapters.arrays import Arrays, Rows, encode, starts_of

KEY_BYTES = 16
Keys = NDArray[np.bytes_]


def keys_of(terms: Iterable[str]) -> Keys:
    """Fixed-width keys that sort like their terms. A long term keeps its start, and a checksum for the rest."""
    spelled = map(encode, terms)
    return np.array(
        [term if len(term) <= KEY_BYTES else term[: KEY_BYTES - 4] + zlib.crc32(term).to_bytes(4) for term in spelled],
        f"S{KEY_BYTES}",
    )


@attrs.frozen(eq=False)
class Postings:
    vocabulary: Keys
    """Sorted, so the terms that share a prefix have their postings side by side."""
    starts: Rows
    rows: NDArray[np.uint16]
    counts: NDArray[np.uint8]

    @classmethod
    def build(cls, documents: Sequence[Sequence[str]]) -> "Postings":
        tallies = [Counter(terms) for terms in documents]
        numbers: dict[str, int] = {}
        terms = np.array([numbers.setdefault(term, len(numbers)) for term in chain(*tallies)], np.int64)
        rows = np.repeat(np.arange(len(tallies)), [len(tally) for tally in tallies])
        counts = np.fromiter(chain(*(tally.values() for tally in tallies)), np.int64)
        return cls._sorted(keys_of(numbers), terms, rows, np.minimum(counts, 255))

    @classmethod
    def join(cls, parts: Sequence[tuple["Postings", Rows]]) -> "Postings":
        """Each part comes with the new number of each of its rows, or -1 to drop the row and its terms."""
        vocabulary = np.concatenate([part.vocabulary for part, _ in parts])
        sizes = np.concatenate([np.diff(part.starts) for part, _ in parts])
        terms = np.arange(len(vocabulary), dtype=np.int32).repeat(sizes)
        rows = np.concatenate([moves.astype(np.int32)[part.rows] for part, moves in parts])
        counts = np.concatenate([part.counts for part, _ in parts])
        kept = rows >= 0
        return cls._sorted(vocabulary, terms[kept], rows[kept], counts[kept])

    @classmethod
    def _sorted(cls, keys: Keys, terms: Rows, rows: Rows, counts: NDArray[Any]) -> "Postings":
        vocabulary, ranks = np.unique(keys, return_inverse=True)
        terms = ranks.astype(np.int32)[terms]
        order = np.argsort(terms, kind="stable")
        sizes = np.bincount(terms, minlength=len(vocabulary))
        used = sizes > 0
        return cls(vocabulary[used], starts_of(sizes[used]), rows[order].astype("u2"), counts[order].astype("u1"))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Postings":
        return cls(arrays["vocabulary"].view(f"S{KEY_BYTES}"), arrays["starts"], arrays["rows"], arrays["counts"])

    def to_arrays(self) -> Arrays:
        return attrs.asdict(self) | {"vocabulary": self.vocabulary.view(np.uint8)}

    def find(self, first: Keys, last: Keys) -> tuple[Rows, NDArray[np.uint16], NDArray[np.uint8]]:
        """The postings in each inclusive range of keys: the range's number, the row and the count."""
        begins = self.starts[self.vocabulary.searchsorted(first)]
        sizes = self.starts[self.vocabulary.searchsorted(last, "right")] - begins
        ends = sizes.cumsum()
        positions = np.arange(ends[-1]) + (begins + sizes - ends).repeat(sizes)
        return np.arange(len(sizes)).repeat(sizes), self.rows[positions], self.counts[positions]
