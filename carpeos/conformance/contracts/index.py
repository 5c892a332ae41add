"""The contract of `SearchIndex`. How well it ranks is measured by the benchmarks, not here."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import get_args

import attrs
from hypothesis import strategies as st

from carpeos.conformance.properties import expect, expect_equal, expect_no_trace, requirement
from carpeos.ports import Document, SearchIndex, Selection, Shelf

Open = Callable[[Path], SearchIndex]
Update = tuple[Shelf, list[Document], set[str]]

_WORDS = ("marmalade", "zeppelin", "porcupine", "saxophone", "glacier", "origami")
_START = datetime(2026, 1, 1, tzinfo=UTC)
_DOCUMENTS = [
    Document(
        id=f"doc_{day}",
        text=f"The service is called {word}.",
        said_at=_START + timedelta(days=day),
        place=f"place_{day % 2}",
        session=f"session_{day}",
        stored=f"kept {day}",
    )
    for day, word in enumerate(_WORDS)
]
_IDS = [document.id for document in _DOCUMENTS]
_EVERYTHING = Selection(memories=frozenset(_IDS), evidence=True)
_NARROW = Selection(evidence=True, places=frozenset(["place_0"]), since=_DOCUMENTS[1].said_at)
_UPDATES = [("memories", _DOCUMENTS, set()), ("evidence", _DOCUMENTS[:2], set()), ("memories", [], {_IDS[0]})]

_shelves = st.sampled_from(get_args(Shelf))
_documents = st.builds(attrs.evolve, st.sampled_from(_DOCUMENTS), text=st.sampled_from(_WORDS))
_updates = st.tuples(
    _shelves, st.lists(_documents, max_size=4, unique_by=lambda each: each.id), st.sets(st.sampled_from(_IDS))
)
_days = st.none() | st.sampled_from([document.said_at for document in _DOCUMENTS])
_selections = st.builds(
    Selection,
    memories=st.frozensets(st.sampled_from(_IDS)),
    evidence=st.booleans(),
    places=st.none() | st.frozensets(st.sampled_from(["place_0", "place_1"])),
    since=_days,
    until=_days,
)


def _filled(index: SearchIndex, shelf: Shelf) -> SearchIndex:
    index.update(shelf, "filled", _DOCUMENTS)
    return index


def _admits(selection: Selection, shelf: Shelf, document: Document) -> bool:
    if shelf == "memories":
        return document.id in selection.memories
    in_time = (selection.since or document.said_at) <= document.said_at <= (selection.until or document.said_at)
    return selection.evidence and in_time and (selection.places is None or document.place in selection.places)


@requirement("INDEX-1", (_UPDATES,), updates=st.lists(_updates, min_size=1, max_size=5))
def updates_show_in_the_stamp_and_the_contents(open_index: Open, folder: Path, updates: list[Update]) -> None:
    index, watcher = open_index(folder), open_index(folder)
    model: dict[Shelf, dict[str, str]] = {"memories": {}, "evidence": {}}
    for number, (shelf, add, remove) in enumerate(updates):
        index.update(shelf, f"stamp {number}", add, remove)
        kept = {an_id: text for an_id, text in model[shelf].items() if an_id not in remove}
        model[shelf] = {document.id: document.text for document in add} | kept
        expect_equal(watcher.stamp(shelf), f"stamp {number}", "The stamp")
        expect_equal({each: dict(watcher.contents(each)) for each in model}, model, "The contents")
    index.clear()
    expect_equal(
        [(watcher.stamp(each), len(watcher.contents(each))) for each in model], [(None, 0)] * 2, "Once cleared"
    )


@requirement("INDEX-2", ("evidence", _NARROW), shelf=_shelves, selection=_selections)
def a_word_finds_its_document_just_when_it_is_selected(
    open_index: Open, folder: Path, shelf: Shelf, selection: Selection
) -> None:
    index = _filled(open_index(folder), shelf)
    admitted = {document.id for document in _DOCUMENTS if _admits(selection, shelf, document)}
    for word, document in zip(_WORDS, _DOCUMENTS, strict=True):
        matches = index.search(word, selection, 10)
        expect_equal({match.id for match in matches} - admitted, set(), "The matches outside the selection")
        if document.id in admitted:
            best = [(match.shelf, match.id, match.text, match.stored) for match in matches[:1]]
            expect_equal(best, [(shelf, document.id, document.text, document.stored)], f"The best match for {word!r}")


@requirement(
    "INDEX-3",
    ("memories", [*_WORDS, "AND ("], 2),
    shelf=_shelves,
    parts=st.lists(st.sampled_from([*_WORDS, "service", '"', "(", "*", "AND", "-", "'; --"]) | st.text(), max_size=6),
    limit=st.integers(1, 4),
)
def any_query_gives_ranked_matches_within_the_limit(
    open_index: Open, folder: Path, shelf: Shelf, parts: list[str], limit: int
) -> None:
    index = _filled(open_index(folder), shelf)
    scores = [match.score for match in index.search(" ".join(parts), _EVERYTHING, limit)]
    expect(len(scores) <= limit and all(0 <= score <= 1 for score in scores), "scores lie in [0, 1], within the limit")
    expect_equal(scores, sorted(scores, reverse=True), "The order of the scores")
    expect_equal(index.search("xylograph", _EVERYTHING, limit), [], "The matches for an unrelated word")


@requirement("INDEX-4", ("evidence",), shelf=_shelves)
def it_is_sealed_at_rest_and_forgets_what_is_removed(open_index: Open, folder: Path, shelf: Shelf) -> None:
    index, watcher = _filled(open_index(folder), shelf), open_index(folder)
    index.enrich()
    expect(watcher.search(_WORDS[0], _EVERYTHING, 10), "a second instance finds the document")
    expect_no_trace(folder, _WORDS[0].encode(), "a document in the clear")
    index.update(shelf, "removed", remove=_IDS[:1])
    expect(_IDS[0] not in [match.id for match in watcher.search(_WORDS[0], _EVERYTHING, 10)], "a removed one is gone")
