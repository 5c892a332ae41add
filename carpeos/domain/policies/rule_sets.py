"""The offline rule sets. Each is pure, and proposes candidates that then go through the gate."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import attrs

from carpeos.domain.candidate import Candidate, Exchange, Policy
from carpeos.domain.policies import weighed_signs
from carpeos.domain.policies.requests import requests_to_remember
from carpeos.domain.policies.text.cues import is_marked_as_lasting
from carpeos.domain.policies.text.kinds import kind_of
from carpeos.domain.policies.text.passages import LONGEST_SENTENCE
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.quotation import blank_quotations
from carpeos.domain.policies.text.sentences import sentences


@attrs.frozen
class RuleSet:
    """An extractor that needs no model, and so never leaves a turn pending."""

    policy: Policy
    propose: Callable[[Exchange], Iterable[Candidate]]

    def extract(self, exchanges: Sequence[Exchange]) -> list[list[Candidate]]:
        return [list(self.propose(exchange)) for exchange in exchanges]


_KEYWORD = Pattern(r"«(?:always|never|must|prefer|decided|decision|convention|from now on|going forward)»")


def _keywords(exchange: Exchange) -> Iterator[Candidate]:
    """Any sentence with an English cue word. It is the baseline, and promotes many a bug report."""
    for sentence in sentences(exchange.text):
        if _KEYWORD.within(words := sentence.of(exchange.text)):
            yield Candidate(span=sentence, kind=kind_of(words), sure=True, reasons=("keyword",))


def _explicit_phrases(exchange: Exchange) -> Iterator[Candidate]:
    """A sentence that says of itself that it lasts, in any covered language. Nothing is inferred."""
    for sentence in sentences(exchange.text):
        words = blank_quotations(sentence.of(exchange.text)[:LONGEST_SENTENCE])
        if is_marked_as_lasting(words):
            yield Candidate(span=sentence, kind=kind_of(words), sure=True, reasons=("explicit",))


def _signs_and_requests(exchange: Exchange) -> Iterator[Candidate]:
    """The weighed signs, rules that give their place or their end, picks, and what is asked to be remembered."""
    yield from weighed_signs.propose(exchange)
    yield from weighed_signs.propose_placed(exchange)
    yield from weighed_signs.propose_dated(exchange)
    yield from weighed_signs.propose_picked(exchange)
    yield from weighed_signs.propose_lifted(exchange)
    yield from requests_to_remember(exchange)


RULE_SETS: Mapping[str, RuleSet] = {
    "adj_v1": RuleSet(Policy("adj_v1", 101), _keywords),
    "adj_v2": RuleSet(Policy("adj_v2", 102), _explicit_phrases),
    "adj_v3": RuleSet(Policy("adj_v3", 103), weighed_signs.propose),
    "adj_v4": RuleSet(Policy("adj_v4", 104), _signs_and_requests),
}
DEFAULT_RULES = RULE_SETS["adj_v4"]
