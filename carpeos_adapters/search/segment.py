"""An immutable run of documents, with all that ranking needs of them except their vectors."""

from collections.abc import Sequence
from typing import Any, Literal, get_args

import attrs
import numpy as np
from numpy.typing import NDArray

from carpeos.domain.turn import Speaker
from carpeos.ports import Document
from carpeos_adapters.arrays import Arrays, Flags, Rows, encode, fingerprints, starts_of
from carpeos_adapters.search.postings import Postings
from carpeos_adapters.search.words import terms

MAX_DOCUMENTS = 16_384
SPEAKERS: tuple[Speaker, ...] = get_args(Speaker)
# Marks the terms of a speaker's name. No word begins with it.
SPOKEN_BY = "@"

Field = Literal["id", "text", "stored", "name"]
_FIELDS: tuple[Field, ...] = get_args(Field)
FACTS = np.dtype(
    [
        ("key", "<u8"),
        ("place", "<u8"),
        ("session", "<u8"),
        ("time", "<f8"),
        ("length", "<f4"),
        ("speaker", "u1"),
        ("in_session", "?"),
        ("asks", "?"),
        ("ends_asking", "?"),
    ]
)


@attrs.frozen(eq=False)
class Segment:
    facts: NDArray[Any]
    """One record of FACTS for each document."""
    postings: Postings
    strings: NDArray[np.uint8]
    string_starts: Rows

    def __len__(self) -> int:
        return len(self.facts)

    @classmethod
    def build(cls, documents: Sequence[Document]) -> "Segment":
        found = [terms(document.text) for document in documents]
        facts = np.array([_facts(document, len(own)) for document, own in zip(documents, found, strict=True)], FACTS)
        for document, own in zip(documents, found, strict=True):
            own.extend(SPOKEN_BY + term for term in terms(document.name or ""))
        strings = [encode(getattr(document, field) or "") for document in documents for field in _FIELDS]
        joined = np.frombuffer(b"".join(strings), np.uint8)
        return cls(facts, Postings.build(found), joined, starts_of(map(len, strings)))

    @classmethod
    def join(cls, segments: Sequence["Segment"], moves: Sequence[Rows]) -> "Segment":
        """One segment of several, in order. `moves` is what `renumber` gives."""
        facts, strings, sizes = [], [], []
        for segment, kept in zip(segments, (move >= 0 for move in moves), strict=True):
            own_sizes = np.diff(segment.string_starts).reshape(len(segment), -1)
            facts.append(segment.facts[kept])
            strings.append(segment.strings if kept.all() else segment.strings[np.repeat(kept, own_sizes.sum(axis=1))])
            sizes.append(own_sizes[kept].ravel())
        postings = Postings.join([(segment.postings, move) for segment, move in zip(segments, moves, strict=True)])
        return cls(np.concatenate(facts), postings, np.concatenate(strings), starts_of(np.concatenate(sizes)))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Segment":
        postings = Postings.from_arrays(arrays)
        return cls(arrays["facts"].view(FACTS), postings, arrays["strings"], arrays["string_starts"])

    def to_arrays(self) -> Arrays:
        own = {"facts": self.facts.view(np.uint8), "strings": self.strings, "string_starts": self.string_starts}
        return own | self.postings.to_arrays()

    def is_a_prompt(self, row: int) -> bool:
        """What a person typed to an agent. In a conversation among people, each speaker has a name."""
        return SPEAKERS[self.facts["speaker"][row]] == "human" and not self.read(row, "name")

    def read(self, row: int, field: Field) -> str:
        position = row * len(_FIELDS) + _FIELDS.index(field)
        start, end = self.string_starts[position : position + 2]
        return self.strings[start:end].tobytes().decode(errors="surrogatepass")


def renumber(kept: Sequence[Flags]) -> list[Rows]:
    """For segments about to be joined, the new number of each row, or -1 where it is dropped."""
    firsts = starts_of(int(flags.sum()) for flags in kept)
    return [np.where(flags, first + np.cumsum(flags) - 1, -1) for first, flags in zip(firsts, kept, strict=False)]


def _facts(document: Document, length: int) -> tuple[object, ...]:
    return (
        *fingerprints([document.id, document.place, document.session]),
        document.said_at.timestamp(),
        length,
        SPEAKERS.index(document.speaker),
        bool(document.session),
        "?" in document.text or "？" in document.text,
        document.text.rstrip().endswith(("?", "？")),
    )
