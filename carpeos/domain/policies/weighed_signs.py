"""Weighed signs: each sentence scores for and against lasting, under its heading, and approvals count too."""

from collections.abc import Iterator

from carpeos.domain.candidate import Candidate, Exchange, Span
from carpeos.domain.policies import signs
from carpeos.domain.policies.text.approval import Approval, approval_in
from carpeos.domain.policies.text.asides import ERRAND, FILLER, without_fillers
from carpeos.domain.policies.text.kinds import kind_of
from carpeos.domain.policies.text.limits import after_the_place, before_the_end, without_the_end
from carpeos.domain.policies.text.offers import RECOMMENDING
from carpeos.domain.policies.text.passages import LONGEST_SENTENCE, Reading, standing_part
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.quotation import blank_quotations
from carpeos.domain.policies.text.sentences import SHORT_TURN, sentences
from carpeos.domain.policies.text.tokens import names_a_tool
from carpeos.domain.policies.text.turnabouts import ALLOWS_AGAIN, lifts_a_ban, returns_to_a_tool

SURE, POSSIBLE = 4, 3
PERMITTED = "permitted"
_OUTRIGHT = Pattern(r"(?:please |globally[:,] )?(?:never|always|from now on|we(?:'ve| have)? (?:decided|agreed))»")
_OUTRIGHT_HEADING = Pattern(rf"{_OUTRIGHT.source}[^\n.]*:\s*\n")
_SAYS_HOW = Pattern(
    r"(?:just )?(?:(?:skip|prefer|stick|stay|target)»|(?:deploy|build|test|format|lint|install|indent) (?:with|via)»)"
)
_OBSERVES = Pattern(r"(?:i (?:think|feel|notice|noticed|see|saw|get)|there(?:'s| is| are)|it (?:seems|looks))»")
_SHORT_SENTENCE = 90
_MOST_SENTENCES = 200
_LONG_ANSWER = 1000
_LONG_TURN = 12
"""Past this many sentences a turn is mostly a specification or a paste, whose rules are for one task."""
_RULES_SOMETHING = Pattern(
    r"(?:(?:code |feature |release )?freeze\W+)?(?:we )?(?:always|never|only|avoid|no(?! (?:rush|hurry|need|worries)»)"
    r"|(?:don'?t|do not)(?! (?:worry|bother|expect|need|have|know|think)»)) \w"
)
_A_NAME = Pattern(r"(?!\w+ (?:it|them|this|that)»)`?[\w.@/+-]+(?: [\w.-]+)?`?(?:\.?$| +[-–—(]|: )")
_NO_JOB = Pattern(r"«(?:fix\w*|errors?|conflicts?|issues?|problems?|proceed|forward|next|steps?|i|you|it)»|[^ -~]")


def propose(exchange: Exchange) -> Iterator[Candidate]:
    reading = Reading(exchange.text)
    approval = approval_in(exchange)
    if approval and _lasts(approval, exchange.previous or ""):
        yield Candidate(span=approval.span, kind=kind_of(approval.statement), sure=True, proposal=approval.proposal)
    for number, sentence in enumerate(reading.sentences[:_MOST_SENTENCES]):
        if sentence.end - sentence.start <= LONGEST_SENTENCE and (candidate := _weigh(reading, number)):
            yield candidate


def propose_placed(exchange: Exchange) -> Iterator[Candidate]:
    """To open with where a thing holds, as in "in this folder use snake_case", is itself a sign that it lasts."""
    spans = list(sentences(exchange.text))
    for span in spans if len(spans) <= _LONG_TURN else ():
        rest = after_the_place(_plain(exchange.text, span)[:LONGEST_SENTENCE])
        if rest and not ERRAND.opens(rest) and not _OBSERVES.opens(rest):
            instructs = signs.INSTRUCTS.opens(rest) or _SAYS_HOW.opens(rest)
            found = signs.found_in(rest) | {"this_project": 2} | ({"alone": 2} if instructs else {})
            if signs.score(found) >= SURE:
                reasons = tuple(code for code, weight in found.items() if weight > 0)
                yield Candidate(span=span, kind=kind_of(rest), sure=True, reasons=reasons)


def propose_dated(exchange: Exchange) -> Iterator[Candidate]:
    """A ban or a rule that names its last day, as in "no deploys till Monday", is meant for later sessions."""
    spans = list(sentences(exchange.text))
    for span in spans if len(spans) <= _LONG_TURN else ():
        rest = before_the_end(_plain(exchange.text, span)[:LONGEST_SENTENCE], exchange.said_at)
        if rest and _RULES_SOMETHING.opens(without_fillers(rest)):
            yield Candidate(span=span, kind="constraint", sure=True, reasons=("dated",))


def propose_picked(exchange: Exchange) -> Iterator[Candidate]:
    """A pick among named things for a named job, as of a chart library, lasts though the names are unknown."""
    approval = approval_in(exchange)
    if not approval or not approval.topic or approval.is_next_step or len(exchange.previous or "") > _LONG_ANSWER:
        return
    is_of_the_moment = signs.OF_THE_MOMENT.within(approval.topic) or _NO_JOB.within(approval.topic)
    if _A_NAME.opens(approval.offered) and not is_of_the_moment and not ERRAND.opens(approval.offered):
        yield Candidate(span=approval.span, kind=kind_of(approval.statement), sure=True, proposal=approval.proposal)


def propose_lifted(exchange: Exchange) -> Iterator[Candidate]:
    """Words that end a ban, or go back to a tool. A bare "you can …" ends its ban, and is itself no standing leave."""
    for span in sentences(exchange.text) if len(exchange.text) <= SHORT_TURN else ():
        if ALLOWS_AGAIN.within(words := _plain(exchange.text, span)):
            yield Candidate(span=span, kind="decision", sure=True, reasons=("lifted",))
        elif returns_to_a_tool(words):
            yield Candidate(span=span, kind="decision", sure=True, reasons=("returned",))
        elif lifts_a_ban(words, exchange.text, exchange.previous or ""):
            yield Candidate(span=span, kind="decision", sure=True, reasons=(PERMITTED,), only_revokes=True)


def propose_unmistakable(exchange: Exchange) -> Iterator[Candidate]:
    """Rules that say where or until when they hold, picks, and a short turn's "never" or "we decided"."""
    yield from propose_placed(exchange)
    yield from propose_lifted(exchange)
    yield from propose_dated(exchange)
    yield from propose_picked(exchange)
    if len(exchange.text) <= SHORT_TURN:
        for each in propose(exchange):
            words = each.span.of(exchange.text)
            is_outright = _OUTRIGHT.opens(words) or _OUTRIGHT_HEADING.opens(exchange.text)
            if each.sure and not each.proposal and (is_outright or without_the_end(words) != words):
                yield each


def _weigh(reading: Reading, number: int) -> Candidate | None:
    sentence, heading = reading.sentences[number], reading.heading(number)
    above = _plain(reading.text, heading) if heading else ""
    if sentence.of(reading.text).endswith((":", "：")):
        return None
    span = standing_part(reading.text, sentence)
    words = _plain(reading.text, span)
    opening = _plain(reading.text, Span(sentence.start, span.start))
    found = signs.found_in(f"{opening} {words}" if FILLER.covers(opening) else words) | signs.found_above(
        f"{above} {opening}".strip()
    )
    if len(reading.sentences) == 1 and len(words) <= _SHORT_SENTENCE:
        found |= signs.found_alone(words)
    score = signs.score(found) - (len(reading.sentences) > _LONG_TURN)
    if score < POSSIBLE:
        return None
    reasons = tuple(code for code, weight in found.items() if weight > 0)
    kind = "procedure" if signs.PROCEDURE.within(words) else kind_of(words)
    return Candidate(span=span, kind=kind, sure=score >= SURE, reasons=reasons)


def _plain(text: str, span: Span) -> str:
    return blank_quotations(" ".join(span.of(text).replace("’", "'").replace("**", "").split()))


def _lasts(approval: Approval, previous: str) -> bool:
    statement, asked = approval.statement, f"{approval.statement} {approval.question}"
    if approval.is_policy:
        return True
    if approval.is_next_step or len(previous) > _LONG_ANSWER:
        return False
    if approval.is_choice and not signs.DELIBERATING.within(asked):
        return bool(approval.question) and names_a_tool(approval.offered)
    if names_a_tool(statement) or signs.SWEEPING.within(statement) or signs.score(signs.found_in(statement)) >= SURE:
        return True
    # A short turn that does nothing but advise is about the advice.
    advises = approval.is_choice or RECOMMENDING.within(previous)
    return advises and len(previous) <= SHORT_TURN and not signs.OF_THE_MOMENT.within(asked)
