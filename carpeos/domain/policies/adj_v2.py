"""Explicit phrases: a sentence that says of itself that it lasts, in any covered language. Nothing is inferred."""

from collections.abc import Iterator

from carpeos.domain.candidate import Candidate, Exchange
from carpeos.domain.language.clauses import sentences
from carpeos.domain.language.cues import is_marked_as_lasting
from carpeos.domain.language.kinds import kind_of
from carpeos.domain.language.quotation import blank_quotations
from carpeos.domain.language.widening import LONGEST_SENTENCE


def propose(exchange: Exchange) -> Iterator[Candidate]:
    for sentence in sentences(exchange.text):
        words = blank_quotations(sentence.of(exchange.text)[:LONGEST_SENTENCE])
        if is_marked_as_lasting(words):
            yield Candidate(span=sentence, kind=kind_of(words), sure=True, reasons=("explicit",))
