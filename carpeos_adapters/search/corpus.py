"""The segments that one search reads, numbered as a single run of rows, and the part of them that it may return."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from carpeos.ports import Match, Selection
from carpeos_adapters.arrays import Flags, Rows, among, fingerprints, starts_of
from carpeos_adapters.search.segment import FACTS, SPEAKERS, Segment

_REMEMBERED_SELECTIONS = 8


class Corpus:
    """Memories come first, then evidence in the order it was added."""

    def __init__(self, memories: Mapping[str, Segment], evidence: Mapping[str, Segment]) -> None:
        self.segments = {**memories, **evidence}
        self._starts = starts_of(map(len, self.segments.values()))
        self.size = int(self._starts[-1])
        self.memory_count = int(self._starts[len(memories)])
        self._columns: dict[str, NDArray[Any]] = {}
        self._subsets: dict[Selection, Subset] = {}

    def column(self, fact: str) -> NDArray[Any]:
        if fact not in self._columns:
            parts = [segment.facts[fact] for segment in self.segments.values()]
            self._columns[fact] = np.concatenate(parts) if parts else np.empty(0, FACTS[fact])
        return self._columns[fact]

    def spans(self) -> Iterator[tuple[str, Segment, slice]]:
        for (name, segment), start in zip(self.segments.items(), self._starts.tolist(), strict=False):
            yield name, segment, slice(start, start + len(segment))

    def locate(self, row: int) -> tuple[Segment, int]:
        """A row's segment, and its number there."""
        position = int(self._starts.searchsorted(row, "right")) - 1
        return list(self.segments.values())[position], row - int(self._starts[position])

    def match(self, row: int, score: float) -> Match:
        segment, own_row = self.locate(row)
        return Match(
            shelf="memories" if row < self.memory_count else "evidence",
            id=segment.read(own_row, "id"),
            score=score,
            text=segment.read(own_row, "text"),
            stored=segment.read(own_row, "stored"),
        )

    def subset(self, selection: Selection) -> "Subset":
        if selection not in self._subsets:
            if len(self._subsets) >= _REMEMBERED_SELECTIONS:
                self._subsets.clear()
            self._subsets[selection] = Subset(self, self._allowed(selection), self._lasting(selection))
        return self._subsets[selection]

    @cached_property
    def adjacent(self) -> tuple[Rows, Rows]:
        """Each row's previous and next turn in its session. `size` stands for none, and is its own neighbour."""
        turns = self.memory_count + np.flatnonzero(self.column("in_session")[self.memory_count :])
        turns = turns[np.argsort(self.column("session")[turns], kind="stable")]
        sessions = self.column("session")[turns]
        joined = sessions[1:] == sessions[:-1]
        before, after = np.full((2, self.size + 1), self.size)
        before[turns[1:][joined]] = turns[:-1][joined]
        after[turns[:-1][joined]] = turns[1:][joined]
        return before, after

    def _allowed(self, selection: Selection) -> Flags:
        allowed = np.full(self.size, selection.evidence)
        if selection.places is not None:
            allowed &= among(self.column("place"), fingerprints(selection.places))
        if selection.speaker:
            allowed &= self.column("speaker") == SPEAKERS.index(selection.speaker)
        if selection.since:
            allowed &= self.column("time") >= selection.since.timestamp()
        if selection.until:
            allowed &= self.column("time") <= selection.until.timestamp()
        memories = slice(self.memory_count)
        allowed[memories] = among(self.column("key")[memories], fingerprints(selection.memories))
        return allowed

    def _lasting(self, selection: Selection) -> Flags:
        lasting = among(self.column("key"), fingerprints(selection.held))
        lasting[: self.memory_count] = True
        return lasting


@attrs.frozen(eq=False)
class Subset:
    """Statistics come from the allowed rows alone, so one project's words do not change another's ranking."""

    corpus: Corpus
    allowed: Flags
    lasting: Flags
    """The memories, and the turns that gave a held one."""

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.allowed))

    @cached_property
    def mean_length(self) -> float:
        return max(float(self.corpus.column("length")[self.allowed].mean()), 1.0)
