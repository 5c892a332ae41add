"""Keywords: any sentence with an English cue word in it. It is the baseline, and promotes many a bug report."""

from collections.abc import Iterator

from carpeos.domain.candidate import Candidate, Exchange
from carpeos.domain.language.clauses import sentences
from carpeos.domain.language.kinds import kind_of
from carpeos.domain.language.patterns import Pattern

_KEYWORD = Pattern(r"«(?:always|never|must|prefer|decided|decision|convention|from now on|going forward)»")


def propose(exchange: Exchange) -> Iterator[Candidate]:
    for sentence in sentences(exchange.text):
        if _KEYWORD.within(words := sentence.of(exchange.text)):
            yield Candidate(span=sentence, kind=kind_of(words), sure=True, reasons=("keyword",))
