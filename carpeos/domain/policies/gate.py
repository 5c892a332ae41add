"""The one gate that every extractor's output passes: rules, the encoder, a model, and the agent's pointing.

An extractor says where to look and how sure it is, and may offer a statement. The quote and the verdict are made
here, from the turn itself. The statement is used only if it can be verified against the turn, and a statement that
does not stand alone is held.
"""

import math
from collections.abc import Iterable, Iterator
from datetime import MAXYEAR
from typing import get_args

import attrs

from carpeos.domain.candidate import Candidate, Exchange, Finding, Kind, Span, Verdict, Writer
from carpeos.domain.policies.requests import asks_to_remember, asks_to_write_it_down, without_the_request
from carpeos.domain.policies.signs import found_in, score, sounds_like_a_rule
from carpeos.domain.policies.text.approval import Approval, approval_in
from carpeos.domain.policies.text.asides import CHANGE_OF_SUBJECT, CORRECTING, ERRAND, tidy, without_fillers
from carpeos.domain.policies.text.assent import reply_in
from carpeos.domain.policies.text.complaints import only_complains
from carpeos.domain.policies.text.cues import is_marked_as_lasting
from carpeos.domain.policies.text.kinds import kind_of, scope_of
from carpeos.domain.policies.text.limits import is_only_a_limit, limits_in
from carpeos.domain.policies.text.mood import is_a_request_or_a_reproach
from carpeos.domain.policies.text.offers import question_answered
from carpeos.domain.policies.text.passages import LONGEST_SENTENCE, Passage, Reading, says_nothing
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.references import dangles
from carpeos.domain.policies.text.tasks import is_part_of_a_task
from carpeos.domain.policies.text.tokens import content
from carpeos.domain.policies.weighed_signs import SURE
from carpeos.domain.policies.wording import Cited, loosens_a_safeguard, objection_to
from carpeos.domain.regexes import lazy_regex
from carpeos.domain.turn import Place, Reach

__all__ = ["VERSION", "judge", "kind_of", "locate", "reversal", "scope_of", "with_reversals"]

VERSION = 2
"""Recorded with each reading, since the gate has a part in what every extractor's findings come to."""
_MOST_SENTENCES = 8
_REJECTED = frozenset({"question", "hypothetical", "withdrawn", "not_own_words", "not_approved", "task", "too_long"})
# A reader that has seen the whole session knows better than a pattern whether "for now" or a request settles a thing.
_LEFT_TO_THE_READER = frozenset({"one_turn", "task", "too_long"})
_REPROACH = Pattern(
    r"(?:why|(?:did|have|do) (?:we|i|you) not|(?:should|is|was|do|does)n'?t)»|为什么|怎么|왜|なぜ|pourquoi"
)
_ASKS_WHETHER = Pattern(r"(?:does|do|is|are|was|were|did|has|have|should|shall|what|which|how|where|who)»")
_POLITELY = Pattern(r"«(?:let'?s|can (?:we|you)|please|i (?:don'?t |do not )?think|i (?:feel|want|would prefer))»")
_UNDECIDED = Pattern(
    r"«(?:maybe|perhaps|possibly|might|could|may|not sure|unsure|undecided|decided|wonder\w*|torn|someday|tbd)»",
    r"[^\x00-\x7f’]",
)
_HELD_KINDS = ("procedure", "fact_candidate")
_PRECEDENCE: tuple[Verdict, ...] = ("promote", "hold", "reject")
_CODE = lazy_regex(r"[a-z][a-z0-9_]{0,39}")
_LOOK_ALIKES = str.maketrans("‘’“”„–—", '\'\'"""--')


@attrs.frozen
class _Turn:
    exchange: Exchange
    reading: Reading
    approval: Approval | None

    @property
    def text(self) -> str:
        return self.exchange.text


def judge(exchange: Exchange, candidates: Iterable[Candidate]) -> list[Finding]:
    """Findings in the order of the text, none overlapping another. Never raises, whatever the candidates hold."""
    pointed = [inside for candidate in candidates if (inside := _sanitised(candidate, exchange.text))]
    if not pointed:
        return []
    turn = _Turn(exchange, Reading(exchange.text), approval_in(exchange))
    lasting = [each for each in pointed if not each.only_revokes]
    findings = _kept_apart(
        [(_limited(each, turn, pointer), pointer.span) for pointer in lasting for each in _findings(turn, pointer)]
    )
    if exchange.previous and CORRECTING.opens(exchange.text[:LONGEST_SENTENCE].replace("’", "'").lstrip()):
        findings = [attrs.evolve(each, reasons=_also(each, "correction")) for each in findings]
    reversals = (each for each in pointed if each.only_revokes)
    return sorted(with_reversals(exchange, _without_overlaps(exchange.text, findings), reversals), key=lambda f: f.span)


def with_reversals(exchange: Exchange, findings: Iterable[Finding], reversals: Iterable[Candidate]) -> list[Finding]:
    """Words that reverse a memory do so even where they make no memory of their own."""
    found = list(findings)
    for undoing in filter(None, (reversal(exchange, candidate) for candidate in reversals)):
        at = next((at for at, each in enumerate(found) if each.span.overlaps(undoing.span)), None)
        if at is None:
            found.append(undoing)
        elif found[at].verdict != "promote":
            found[at] = attrs.evolve(found[at], revokes=True, reasons=_also(found[at], *undoing.reasons))
    return found


def reversal(exchange: Exchange, candidate: Candidate) -> Finding | None:
    """Words that undo a memory need not last or stand alone, but the person must have said them, and meant them."""
    turn = _Turn(exchange, Reading(exchange.text), None)
    numbers = turn.reading.touched(candidate.span)
    passages = [turn.reading.passage(number, candidate.span) for number in numbers[:_MOST_SENTENCES]]
    if not passages or any(each.doubt and not _is_waived(each, "model") for each in passages):
        return None
    worded = _worded(turn, candidate, numbers, is_approval=False)[0] if candidate.statement else None
    span = Span(passages[0].span.start, passages[-1].span.end)
    finding = worded or _finding(candidate, span, tidy(span.of(exchange.text)[:LONGEST_SENTENCE]), None)
    if (finding := _limited(finding, turn, candidate)).valid_until or "unknown_branch" in finding.reasons:
        return None
    return attrs.evolve(finding, verdict="reject", reasons=("reversal", *candidate.reasons), revokes=True)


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


def _findings(turn: _Turn, candidate: Candidate) -> Iterator[Finding]:
    numbers = turn.reading.touched(candidate.span)
    is_approval = turn.approval is not None and _is_about(turn.approval, candidate, turn.text)
    if candidate.statement and numbers:
        worded, fault = _worded(turn, candidate, numbers, is_approval=is_approval)
        if worded:
            yield worded
            return
        candidate = attrs.evolve(candidate, reasons=(*candidate.reasons, fault) if fault else candidate.reasons)
    if turn.approval and is_approval:
        # A model that worded an approval was sure of its own words, and not of the proposal as it stands.
        is_sure = candidate.sure and not (candidate.statement and candidate.worded_by == "model")
        yield _approved(turn.approval, attrs.evolve(candidate, sure=is_sure), turn.approval.span.of(turn.text))
    elif not numbers or candidate.proposal is not None:
        quote = candidate.span.of(turn.text)[:LONGEST_SENTENCE]
        yield _finding(candidate, candidate.span, tidy(quote), "not_approved" if numbers else "not_own_words")
    else:
        for number in numbers[:_MOST_SENTENCES]:
            yield _quoted(turn, candidate, number, is_too_broad=len(numbers) > _MOST_SENTENCES)


def _quoted(turn: _Turn, candidate: Candidate, number: int, *, is_too_broad: bool) -> Finding:
    """In the person's own words."""
    passage = turn.reading.passage(number, candidate.span)
    statement = _statement(turn.text, passage)
    if asks_to_remember(turn.reading, number):
        kind = kind_of(statement) if candidate.kind in _HELD_KINDS else candidate.kind
        candidate = attrs.evolve(candidate, kind=kind, sure=True)
        waived = ("reported", "one_turn", *(("question",) if asks_to_write_it_down(passage.core) else ()))
        doubt = None if passage.doubt in waived else passage.doubt
        passage = attrs.evolve(passage, core=without_the_request(passage.core), doubt=doubt)
    elif candidate.statement and not _vouches_for_the_quote(candidate) and score(found_in(passage.core)) < SURE:
        # Whoever offered the statement was sure of that, and not of these words as they stand.
        passage = attrs.evolve(passage, doubt=passage.doubt or "unsure")
    elif only_complains(statement) and "asked" not in candidate.reasons:
        passage = attrs.evolve(passage, doubt=passage.doubt or "complaint")
    if dangles(statement) and (question := question_answered(turn.exchange, passage.span)):
        statement, candidate = (
            f"{question} {statement}",
            attrs.evolve(candidate, reasons=(*candidate.reasons, "answer")),
        )
        passage = attrs.evolve(
            passage, doubt=passage.doubt or ("loosens_safeguard" if loosens_a_safeguard(question) else None)
        )
    objection = passage.doubt or _objection(passage, statement) or ("too_broad" if is_too_broad else None)
    return _finding(candidate, passage.span, statement, objection)


def _vouches_for_the_quote(candidate: Candidate) -> bool:
    """An agent that only worded a rule loosely could as well have offered the quote itself."""
    return candidate.worded_by == "agent" and {"passing_remark", "loosens_safeguard"}.isdisjoint(candidate.reasons)


def _worded(
    turn: _Turn, candidate: Candidate, numbers: range, *, is_approval: bool
) -> tuple[Finding | None, str | None]:
    """In a model's or an agent's words, or why not."""
    passages = [turn.reading.passage(number, candidate.span) for number in numbers[:_MOST_SENTENCES]]
    span = Span(min(each.span.start for each in passages), max(each.span.end for each in passages))
    statement, quote = tidy(candidate.statement or ""), " ".join(each.span.of(turn.text) for each in passages)
    # A model's sentence may open with a name that is spelt in lower case.
    offered = (candidate.statement or "").lstrip()[:1]
    statement = offered + statement[1:] if offered.upper() == statement[:1] and not statement.isascii() else statement
    reply, is_by_the_agent = reply_in(turn.text), candidate.worded_by == "agent"
    agrees = reply is not None and reply.span.overlaps(candidate.span)
    if is_by_the_agent and (is_approval or not sounds_like_a_rule(quote)):
        return None, None if is_approval else "passing_remark"
    if len(quote) > 2 * LONGEST_SENTENCE:
        span, quote = candidate.span, candidate.span.of(turn.text)[: 2 * LONGEST_SENTENCE]
    cited = Cited(
        quote=f"{passages[0].heading} {quote}".strip(),
        turn=" ".join(each.of(turn.text) for each in turn.reading.sentences),
        answered=turn.exchange.previous or "",
        context=candidate.context,
        leans_on_context=(agrees and not is_by_the_agent) or dangles(quote) or says_nothing(quote),
    )
    if fault := objection_to(statement, cited, candidate.worded_by):
        return None, fault
    doubts = (each.doubt for each in passages if each.doubt and not _is_waived(each, candidate.worded_by))
    objection = next(doubts, None) or (_objection(passages[0], statement) if is_by_the_agent else None)
    finding = _finding(candidate, span, statement, objection, any_kind=not is_by_the_agent)
    is_their_own = statement.casefold() == tidy(quote).casefold()
    approval = turn.approval if is_approval else None
    return attrs.evolve(
        finding,
        worded_by=None if is_their_own else candidate.worded_by,
        scope=scope_of(quote),
        proposal=approval.proposal if approval else None,
    ), None


def _is_waived(passage: Passage, writer: Writer) -> bool:
    words = without_fillers(passage.core)
    is_a_request = is_a_request_or_a_reproach(words) and not _ASKS_WHETHER.opens(words)
    is_rhetorical = passage.doubt == "question" and (is_a_request or _REPROACH.opens(words))
    is_polite = passage.doubt == "hedged" and (_POLITELY.within(words) or not _UNDECIDED.within(words))
    return writer == "model" and (passage.doubt in _LEFT_TO_THE_READER or is_rhetorical or is_polite)


def _limited(finding: Finding, turn: _Turn, candidate: Candidate) -> Finding:
    """With the reach and the end that the person gave it, in its own sentence or in a short one beside it."""
    if finding.verdict == "reject":
        return finding
    numbers, sentences = turn.reading.touched(finding.span), turn.reading.sentences
    beside = [sentences[n] for n in (numbers.start - 1, numbers.stop) if numbers and 0 <= n < len(sentences)]
    riders = [each for each in beside if is_only_a_limit(each.of(turn.text))]
    said = " ".join(each.of(turn.text) for each in (*(sentences[n] for n in numbers), *riders))[: 4 * LONGEST_SENTENCE]
    limits, place = limits_in(said, turn.exchange.said_at), turn.exchange.place or Place(path="")
    path = place.folder if limits.in_this_folder else place.package if limits.in_this_package else None
    branch = place.branch if limits.on_this_branch else None
    reach = Reach(branch=branch, path=path) if branch or path else candidate.reach
    if limits.on_this_branch and not branch and finding.verdict == "promote":
        finding = attrs.evolve(finding, verdict="hold", reasons=("unknown_branch", *finding.reasons))
    scopes = (finding.scope, *(scope_of(each.of(turn.text)) for each in riders))
    is_everywhere = limits.globally or "personal" in scopes
    until = limits.until or candidate.valid_until
    return attrs.evolve(
        finding,
        span=Span(finding.span.start, max(each.end for each in (finding.span, *riders))),
        scope="personal" if is_everywhere and not reach and finding.proposal is None else "project",
        reach=reach,
        # 9999-12-31 is how programmers write "for ever", and west of Greenwich its end cannot be stored.
        valid_until=until if until and until.year < MAXYEAR else None,
    )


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
    elif not candidate.proposal.overlaps(approval.proposal):
        objection = "unclear_approval"
    else:
        objection = None if approval.is_plainly_a_decision or is_marked_as_lasting(said) else "unsure"
    if loosens_a_safeguard(approval.statement) and not loosens_a_safeguard(said):
        objection = objection or "loosens_safeguard"
    objection = objection or ("needs_context" if approval.is_a_fragment else None)
    finding = _finding(candidate, approval.span, approval.statement, objection)
    # The assistant's words never make a memory reach further than this project.
    return attrs.evolve(finding, proposal=approval.proposal, scope="project", reasons=_also(finding, "approved"))


def _statement(text: str, passage: Passage) -> str:
    quote = tidy(without_the_request(passage.span.of(text)[: 3 * LONGEST_SENTENCE]))
    heading = without_fillers(passage.heading)
    return tidy(f"{heading} {quote}") if heading else quote


def _objection(passage: Passage, statement: str) -> str | None:
    if CHANGE_OF_SUBJECT.opens(passage.core) and not is_marked_as_lasting(passage.core):
        return "task"
    if len(statement) > 2 * LONGEST_SENTENCE:
        return "too_long"
    if is_part_of_a_task(statement):
        return "one_turn"
    is_a_fragment = statement.endswith((":", "：")) or says_nothing(statement) or is_only_a_limit(statement)
    return "needs_context" if is_a_fragment or dangles(statement) else None


def _finding(
    candidate: Candidate, span: Span, statement: str, objection: str | None, *, any_kind: bool = False
) -> Finding:
    objection = objection or (
        candidate.kind if candidate.kind in _HELD_KINDS and not any_kind else None if candidate.sure else "unsure"
    )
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


def _kept_apart(found: list[tuple[Finding, Span]]) -> list[Finding]:
    """Statements from one sentence each go by their own words in it, so that one can end without the other."""
    worded = [(each, pointed) for each, pointed in found if each.worded_by == "model"]
    return [
        attrs.evolve(each, span=pointed, proposal=None)
        if each.worded_by == "model"
        and any(other.span.overlaps(each.span) and not pointed.overlaps(its) for other, its in worded)
        else each
        for each, pointed in found
    ]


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
        elif last.worded_by or finding.worded_by:
            # Two statements of one sentence are one memory, since a memory is known by its words in the turn.
            statements = dict.fromkeys(each.statement for each in (last, finding) if each.worded_by)
            span = Span(last.span.start, max(last.span.end, finding.span.end))
            merged[-1] = attrs.evolve(
                last, span=span, statement=" ".join(statements), worded_by=last.worded_by or finding.worded_by
            )
        elif finding.span.end > last.span.end and last.proposal is None:
            span = Span(last.span.start, finding.span.end)
            added = " ".join(text[last.span.end : span.end].split())
            statement = f"{last.statement} {added}"
            merged[-1] = attrs.evolve(last, span=span, statement=statement, reasons=_also(last, *finding.reasons))
    return merged
