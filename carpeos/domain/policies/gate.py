"""The one gate that every extractor's output passes: rules, the encoder, a model, and the agent's pointing.

An extractor only says where to look, and how sure it is. The quote, the statement and the verdict are made here,
from the turn itself, so a wrong extractor can at worst promote a whole thing that the person did assert.
"""

import math
import re
from collections.abc import Iterable, Iterator
from typing import get_args

import attrs

from carpeos.domain.candidate import Candidate, Exchange, Finding, Kind, Span, Verdict
from carpeos.domain.policies.text.approval import Approval, approval_in
from carpeos.domain.policies.text.asides import CHANGE_OF_SUBJECT, ERRAND, tidy, without_fillers
from carpeos.domain.policies.text.cues import is_marked_as_lasting
from carpeos.domain.policies.text.kinds import kind_of, scope_of
from carpeos.domain.policies.text.paraphrase import is_faithful
from carpeos.domain.policies.text.passages import LONGEST_SENTENCE, Passage, Reading, says_nothing
from carpeos.domain.policies.text.tokens import content

__all__ = ["VERSION", "judge", "kind_of", "locate", "scope_of"]

VERSION = 2
"""Recorded with each reading, since the gate has a part in what every extractor's findings come to."""
_MOST_SENTENCES = 8
_REJECTED = frozenset({"question", "hypothetical", "withdrawn", "not_own_words", "not_approved", "task", "too_long"})
_HELD_KINDS = ("procedure", "fact_candidate")
_PRECEDENCE: tuple[Verdict, ...] = ("promote", "hold", "reject")
_CODE = re.compile(r"[a-z][a-z0-9_]{0,39}")
_LOOK_ALIKES = str.maketrans("‘’“”„–—", '\'\'"""--')


def judge(exchange: Exchange, candidates: Iterable[Candidate]) -> list[Finding]:
    """Findings in the order of the text, none overlapping another. Never raises, whatever the candidates hold."""
    pointed = [inside for candidate in candidates if (inside := _sanitised(candidate, exchange.text))]
    if not pointed:
        return []
    reading, approval = Reading(exchange.text), approval_in(exchange)
    findings = [finding for candidate in pointed for finding in _findings(reading, approval, candidate)]
    return _without_overlaps(exchange.text, findings)


def locate(text: str, quote: str) -> Span | None:
    """Where a quote stands in a text, whatever its case, spacing, quotation marks and final stop.

    Of several places, one in the person's own sentences is preferred.
    """
    wanted = _folded(quote)[0].strip(".。!\"'")
    if not wanted:
        return None
    folded, offsets = _folded(text)
    first, reading, start = None, None, folded.find(wanted)
    while start >= 0:
        span = Span(offsets[start], offsets[start + len(wanted) - 1] + 1)
        first, reading = first or span, reading or Reading(text)
        if reading.touched(span):
            return span
        start = folded.find(wanted, start + len(wanted))
    return first


def _folded(text: str) -> tuple[str, list[int]]:
    """The text in one case and without space, and where each of its characters came from."""
    plain = text.translate(_LOOK_ALIKES)
    pairs = [(low, n) for n, character in enumerate(plain) if not character.isspace() for low in character.casefold()]
    return "".join(low for low, _ in pairs), [n for _, n in pairs]


def _sanitised(candidate: Candidate, text: str) -> Candidate | None:
    span = Span(max(candidate.span.start, 0), min(candidate.span.end, len(text)))
    if span.start >= span.end or not span.of(text).strip():
        return None
    confidence = candidate.confidence
    return attrs.evolve(
        candidate,
        span=span,
        kind=candidate.kind if candidate.kind in get_args(Kind) else "fact_candidate",
        confidence=min(max(confidence, 0.0), 1.0) if confidence is not None and math.isfinite(confidence) else None,
        reasons=tuple(code for code in candidate.reasons if _CODE.fullmatch(code)),
    )


def _findings(reading: Reading, approval: Approval | None, candidate: Candidate) -> Iterator[Finding]:
    if approval and _is_about(approval, candidate, reading.text):
        yield _approved(approval, candidate, approval.span.of(reading.text))
        return
    numbers = reading.touched(candidate.span)
    if not numbers or candidate.proposal is not None:
        quote = candidate.span.of(reading.text)[:LONGEST_SENTENCE]
        yield _finding(candidate, candidate.span, tidy(quote), "not_approved" if numbers else "not_own_words")
        return
    for number in numbers[:_MOST_SENTENCES]:
        passage = reading.passage(number, candidate.span)
        statement = _statement(reading.text, passage)
        objection = passage.doubt or _objection(passage, statement)
        if not objection and len(numbers) > _MOST_SENTENCES:
            objection = "too_broad"
        yield _finding(candidate, passage.span, statement, objection)


def _is_about(approval: Approval, candidate: Candidate, text: str) -> bool:
    """A reply that goes on to say something ("yes, and the sheet wins over the db") is judged as its own words."""
    if candidate.proposal is not None or not candidate.span.overlaps(approval.span):
        return candidate.span.overlaps(approval.span)
    rest = text[approval.span.end : candidate.span.end][:LONGEST_SENTENCE].lstrip(" ,.!")
    is_errand = (ERRAND.opens(rest) or CHANGE_OF_SUBJECT.opens(rest)) and not is_marked_as_lasting(rest)
    return is_errand or set(content(rest)) <= set(content(approval.statement))


def _approved(approval: Approval, candidate: Candidate, said: str) -> Finding:
    if candidate.proposal is None:
        objection = "one_turn" if approval.is_next_step and not is_marked_as_lasting(said) else None
    else:
        objection = None if candidate.proposal.overlaps(approval.proposal) else "unclear_approval"
    finding = _finding(candidate, approval.span, approval.statement, objection)
    # The assistant's words never make a memory reach further than this project.
    return attrs.evolve(finding, proposal=approval.proposal, scope="project", reasons=_also(finding, "approved"))


def _statement(text: str, passage: Passage) -> str:
    quote = tidy(passage.span.of(text)[: 3 * LONGEST_SENTENCE])
    heading = without_fillers(passage.heading)
    return tidy(f"{heading} {quote}") if heading else quote


def _objection(passage: Passage, statement: str) -> str | None:
    if CHANGE_OF_SUBJECT.opens(passage.core) and not is_marked_as_lasting(passage.core):
        return "task"
    if len(statement) > 2 * LONGEST_SENTENCE:
        return "too_long"
    return "needs_context" if statement.endswith((":", "：")) or says_nothing(statement) else None


def _finding(candidate: Candidate, span: Span, statement: str, objection: str | None) -> Finding:
    objection = objection or (candidate.kind if candidate.kind in _HELD_KINDS else None if candidate.sure else "unsure")
    if candidate.statement and is_faithful(candidate.statement, statement):
        statement = tidy(candidate.statement)
    return Finding(
        span=span,
        kind=candidate.kind,
        statement=statement,
        verdict="promote" if objection is None else "reject" if objection in _REJECTED else "hold",
        scope=scope_of(statement),
        confidence=candidate.confidence,
        reasons=tuple(dict.fromkeys((objection, *candidate.reasons) if objection else candidate.reasons)),
    )


def _also(finding: Finding, *codes: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*finding.reasons, *codes)))


def _without_overlaps(text: str, findings: list[Finding]) -> list[Finding]:
    """Overlapping findings with one verdict become one. Otherwise the stronger verdict keeps the words."""
    kept: list[Finding] = []
    taken = bytearray(len(text))
    for verdict in _PRECEDENCE:
        alike = (f for f in findings if f.verdict == verdict and taken.find(1, f.span.start, f.span.end) < 0)
        for finding in _merged(text, sorted(alike, key=lambda f: (f.span.start, -f.span.end, f.kind, f.statement))):
            taken[finding.span.start : finding.span.end] = b"\1" * (finding.span.end - finding.span.start)
            kept.append(finding)
    return sorted(kept, key=lambda finding: finding.span)


def _merged(text: str, ordered: list[Finding]) -> list[Finding]:
    merged: list[Finding] = []
    for finding in ordered:
        last = merged[-1] if merged else None
        if last is None or not last.span.overlaps(finding.span):
            merged.append(finding)
        elif finding.span.end > last.span.end and last.proposal is None:
            span = Span(last.span.start, finding.span.end)
            added = " ".join(text[last.span.end : span.end].split())
            statement = f"{last.statement} {added}"
            merged[-1] = attrs.evolve(last, span=span, statement=statement, reasons=_also(last, *finding.reasons))
    return merged
