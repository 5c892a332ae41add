"""Checks a reader's notes against the turns that it was shown, and passes them through the gate."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, time
from typing import NamedTuple

from carpeos.domain.candidate import Candidate, Exchange, Finding, Span
from carpeos.domain.excerpt import ReaderNote, ReaderReply, ShownTurn
from carpeos.domain.policies import gate
from carpeos.domain.policies.requests import requests_to_remember
from carpeos.domain.policies.text.cues import is_marked_as_lasting
from carpeos.domain.policies.trimming import GAP
from carpeos.domain.policies.wording import unsaid_names
from carpeos.domain.regexes import lazy_regex
from carpeos.domain.turn import Place, Reach

_MOST_NOTES_A_TURN = 12
_OMISSION = lazy_regex(rf"{re.escape(GAP)}|\.\.\.|…")
_SHORTEST_PIECE = 12
_FOLDER = lazy_regex(r"(?!.*\.\.)[\w@.-]+(?:/[\w@.-]+)*")


class Verified(NamedTuple):
    """A note whose quote is in its turn."""

    note: ReaderNote
    candidate: Candidate
    cited: list[int]
    """The other turns that its statement may take words from."""


def verified(
    reply: ReaderReply, turns: Sequence[tuple[ShownTurn, Exchange]], statements: Mapping[str, str]
) -> dict[int, list[Verified]]:
    """By the number of each new turn that the reply answers. `statements` are those of the memories that were shown.

    Invented quotes are no answer: to take them for "nothing lasts" would overrule what the rules have found.
    """
    shown = {each.number: each for each, _ in turns}
    answers: dict[int, list[Verified]] = {}
    for turn, exchange in turns:
        notes = [note for note in reply.notes if note.turn == turn.number][:_MOST_NOTES_A_TURN]
        found = [
            Verified(
                note,
                _candidate(note, span, exchange, _context(note, cited, statements)),
                [each.number for each in cited],
            )
            for note in notes
            if (span := _located(exchange.text, note.quote))
            for cited in [_cited(note, shown, exchange)]
        ]
        if turn.is_new and (found or (not notes and turn.number <= reply.last_turn)):
            answers[turn.number] = found
    is_about_new_turns = any(note.turn not in shown or shown[note.turn].is_new for note in reply.notes)
    return {} if is_about_new_turns and not any(answers.values()) else answers


def findings_in(exchange: Exchange, notes: Iterable[Verified], reversals: Iterable[Candidate]) -> list[Finding]:
    """Words that reverse a memory do so even where they make no memory of their own."""
    lasting = [each.candidate for each in notes if each.note.kind and (each.note.sure or not _is_a_detail(each.note))]
    findings = [
        each for each in gate.judge(exchange, [*lasting, *requests_to_remember(exchange)]) if each.verdict != "reject"
    ]
    return gate.with_reversals(exchange, findings, reversals)


def _located(text: str, quote: str) -> Span | None:
    """A quote with a gap in it goes by its longest piece."""
    longest = max(_OMISSION.split(quote), key=len)
    return gate.locate(text, quote) or (gate.locate(text, longest) if len(longest) >= _SHORTEST_PIECE else None)


def _cited(note: ReaderNote, shown: Mapping[int, ShownTurn], exchange: Exchange) -> list[ShownTurn]:
    """Those that the note names, and for a name that is in none of them the last turn in which the person used it."""
    cited = [shown[number] for number in note.draws_on if number in shown and number != note.turn]
    missing = unsaid_names(note.statement, "\n".join([exchange.text, exchange.previous or "", *map(_words, cited)]))
    for turn in (shown[number] for number in range(note.turn - 1, 0, -1) if number in shown):
        if missing and (left := missing & unsaid_names(note.statement, turn.person)) != missing:
            cited, missing = [*cited, turn], left
    return cited


def _context(note: ReaderNote, cited: list[ShownTurn], statements: Mapping[str, str]) -> str:
    memories = (statements.get(label, "") for label in (*note.replaces, *note.repeats) if label != note.label)
    return "\n".join([*map(_words, cited), *memories])


def _words(turn: ShownTurn) -> str:
    return f"{turn.assistant}\n{turn.person}"


def _candidate(note: ReaderNote, span: Span, exchange: Exchange, context: str) -> Candidate:
    """A limit that the turn does not bear out leaves it open where the statement holds, so it is held."""
    place, said_at = exchange.place or Place(path=""), exchange.said_at
    path = note.path and note.path.removeprefix("./").strip("/")
    is_borne_out = (
        (not note.branch or note.branch == place.branch or note.branch in exchange.text)
        and (not path or _is_a_folder_of(exchange.text, place, path))
        and (not note.until or (said_at is not None and note.until >= said_at.date()))
    )
    is_a_detail = _is_a_detail(note)
    end = datetime.combine(note.until, time(23, 59, 59), said_at.tzinfo) if note.until and said_at else None
    return Candidate(
        span=span,
        kind=note.kind or "decision",
        sure=note.sure and is_borne_out and not is_a_detail,
        statement=note.statement or None,
        worded_by="model",
        context=context,
        reach=Reach(branch=note.branch, path=path or None) if is_borne_out and (note.branch or path) else None,
        valid_until=end if is_borne_out else None,
        reasons=("model", "one_feature") if is_a_detail else ("model",),
    )


def _is_a_detail(note: ReaderNote) -> bool:
    """The code shows how one feature works. It is worth telling only if it is made a rule, or changes a memory."""
    return note.is_narrow and not (note.replaces or is_marked_as_lasting(note.quote))


def _is_a_folder_of(text: str, place: Place, path: str) -> bool:
    return bool(_FOLDER.fullmatch(path)) and (path in text or f"{place.folder or ''}/".startswith(f"{path}/"))
