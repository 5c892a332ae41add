"""Words that a stored turn still holds, though the memory that they stated is no longer in force."""

import re
from collections.abc import Callable, Iterator
from weakref import WeakKeyDictionary

import attrs

from carpeos.app.records import record_of
from carpeos.app.zone import Zone
from carpeos.domain.candidate import Span
from carpeos.domain.evidence import Evidence
from carpeos.domain.ids import normalise
from carpeos.domain.policies.authorship import borrowed_in
from carpeos.domain.policies.discretion import private_in
from carpeos.domain.policies.echoes import Phrase
from carpeos.domain.policies.failures import sounds_wrong
from carpeos.domain.policies.text.sentences import sentences
from carpeos.domain.record import IN_FORCE, Lapsed, Record, Status
from carpeos.domain.regexes import lazy_regex
from carpeos.domain.status.view import View, ViewRow
from carpeos.domain.turn import Place

_RETIRED = frozenset({"retracted", "rejected", "outdated", "expired"})
_SECOND_THOUGHTS = frozenset({"rewound", "taken_back"})
_LONGEST_REPORT = 300
_SENTENCE = lazy_regex(r"\S(?:[^\n.!?。！？]|[.!?](?=\S))*[.!?。！？]?")
_FEWEST_WORDS = 2
_phrases: WeakKeyDictionary[View, list[tuple[Phrase, ViewRow]]] = WeakKeyDictionary()


@attrs.frozen
class Retired:
    """A sentence that states or repeats a memory which no longer holds."""

    span: Span
    memory_id: str
    status: Status


def without_retired(zone: Zone, text: str, said_in: Evidence) -> str:
    """`text` is the turn's, or a part of it. What is private, or repeats a private memory, goes too."""
    return repeatable_part(zone, text, said_in.evidence_id, said_in.place)


def repeatable_part(zone: Zone, text: str, evidence_id: str, place: Place | None) -> str:
    """The same, for words from a turn that is not at hand."""
    retired = _retired_in(zone, text, evidence_id, place, _is_retired_or_private)
    text = _without(text, [each.span for each in retired])
    return _without(text, private_in(text))


def _without(text: str, spans: list[Span]) -> str:
    for span in reversed(spans):
        text = text[: span.start] + text[span.end :].lstrip(" ")
    return text.strip()


def standing_sentences(zone: Zone, turn: Evidence) -> list[Span]:
    """What the person typed in a turn and has not taken back: no paste, script, retired memory or private remark."""
    if turn.speaker != "human" or _is_taken_back(zone, turn):
        return []
    return typed_sentences(zone, turn.text, turn.evidence_id, turn.place)


def typed_sentences(zone: Zone, text: str, evidence_id: str, place: Place | None) -> list[Span]:
    """The same, for the text of a prompt that was not taken back as a whole."""
    left_out = [each.span for each in _retired_in(zone, text, evidence_id, place, _is_retired_or_private)]
    left_out += private_in(text)
    if borrowed := borrowed_in(text):
        left_out += (*borrowed.foreign, *borrowed.doubtful)
    # One line that tells of an error is the person's report, though a program worded some of it.
    is_a_report = len(text) <= _LONGEST_REPORT and "\n" not in text and sounds_wrong(text)
    own = [Span(*found.span()) for found in _SENTENCE.finditer(text)] if is_a_report else sentences(text)
    return [span for span in own if not any(map(span.overlaps, left_out))]


def marked_record(zone: Zone, found: ViewRow | Evidence) -> Record:
    """A turn says which of its words no longer hold. A memory's status says that already."""
    record = record_of(zone, found)
    if isinstance(found, ViewRow) or not found.words:
        return record
    record = attrs.evolve(record, private=bool(_private_in(zone, found.text, found.evidence_id)))
    if _is_taken_back(zone, found):
        return attrs.evolve(record, not_in_force=(Lapsed(status="taken_back"),))
    retired = _retired_in(zone, found.text, found.evidence_id, found.place)
    lapsed = (Lapsed(status=each.status, words=each.span.of(found.text), id=each.memory_id) for each in retired)
    return attrs.evolve(record, not_in_force=tuple(lapsed))


def quoted_in(row: ViewRow, text: str) -> Iterator[Span]:
    """Where a text has the very words that a memory cites."""
    for quote in _quotes(row):
        pattern = r"\s+".join(map(re.escape, quote.split()))
        yield from (Span(*found.span()) for found in re.finditer(pattern, text))


def _is_taken_back(zone: Zone, turn: Evidence) -> bool:
    attributions = zone.ledger().attributions_of(turn.evidence_id)
    return turn.speaker == "human" and any(each.sighting_id == turn.sighting_id for each in attributions)


def _private_in(zone: Zone, text: str, evidence_id: str) -> list[Span]:
    labelled = (row for row in zone.citing(evidence_id) if row.record.private)
    return [*private_in(text), *(span for row in labelled for span in quoted_in(row, text))]


def _is_retired(row: ViewRow) -> bool:
    """Words that a policy merely found not worth keeping are ordinary words."""
    record = row.record
    if record.status == "rejected" and record.kind != "claim":
        return any(each.reviewed for each in row.judgements) or not _SECOND_THOUGHTS.isdisjoint(record.reasons)
    return record.status in _RETIRED


def _is_retired_or_private(row: ViewRow) -> bool:
    return _is_retired(row) or row.record.private


def _retired_in(
    zone: Zone, text: str, evidence_id: str, place: Place | None, is_out: Callable[[ViewRow], bool] = _is_retired
) -> Iterator[Retired]:
    view, citing = zone.view_from(place), zone.citing(evidence_id)
    project = view.projects.key_of(place) if place else None
    quoted = [(span, row) for row in citing for span in quoted_in(row, text)]
    whole = _folded(text)
    phrases = [
        (phrase, row)
        for phrase, row in _retired_phrases(view)
        if is_out(row) and phrase.is_repeated_in(whole, _FEWEST_WORDS) and _applies(view, row, project)
    ]
    for found in _SENTENCE.finditer(text) if phrases or any(map(is_out, citing)) else ():
        span, sentence = Span(*found.span()), _folded(found[0])
        stated = [row for quote, row in quoted if quote.overlaps(span)]
        rows = [row for row in stated if is_out(row)]
        # A reversal shares most of its words with what it replaced.
        if not rows and not any(row.record.status in IN_FORCE for row in stated):
            rows = [row for phrase, row in phrases if phrase.is_repeated_in(sentence, _FEWEST_WORDS)]
            rows = [row for row in rows if not _is_nearer_to_its_successor(view, row, sentence)]
        if rows:
            record = rows[0].record
            yield Retired(span, record.id, record.status)


def _is_nearer_to_its_successor(view: View, row: ViewRow, sentence: str) -> bool:
    successor = view.by_id.get(row.record.replaced_by or "")
    if successor is None or successor.record.status not in IN_FORCE:
        return False
    old, new, said = (Phrase(text).stems for text in (row.record.statement, successor.record.statement, sentence))
    return len(said & (new - old)) > len(said & (old - new))


def _retired_phrases(view: View) -> list[tuple[Phrase, ViewRow]]:
    if view not in _phrases:
        # What was retracted and then said again holds.
        in_force = {(row.project, _folded(row.record.statement)) for row in view.rows if row.record.status in IN_FORCE}
        retired = (row for row in view.rows if _is_retired_or_private(row))
        _phrases[view] = [
            (Phrase(text), row)
            for row in retired
            if row.record.private or (row.project, _folded(row.record.statement)) not in in_force
            for text in {row.record.statement, _stating_quote(row)}
            if text
        ]
    return _phrases[view]


def _applies(view: View, row: ViewRow, project: str | None) -> bool:
    if row.record.scope == "personal" or project is None or row.project is None:
        return True
    return view.projects.are_nested(row.project, project)


def _stating_quote(row: ViewRow) -> str:
    """Of an approval, the proposal: the person's "yes" states nothing in any other turn."""
    return (row.record.source.proposal or row.record.source).quote


def _quotes(row: ViewRow) -> set[str]:
    sources = [row.record.source, *(each.words.source for each in row.judgements if each.words)]
    return {each.quote for source in sources for each in (source, source.proposal) if each and each.quote.strip()}


def _folded(text: str) -> str:
    return normalise(text).casefold()
