"""A function from a turn to candidates, under the name of its policy."""

from collections.abc import Callable, Iterable, Sequence

import attrs

from carpeos.domain.candidate import Candidate, Exchange, Policy


@attrs.frozen
class RuleSet:
    """An extractor that needs no model, and so never leaves a turn pending."""

    policy: Policy
    propose: Callable[[Exchange], Iterable[Candidate]]

    def extract(self, exchanges: Sequence[Exchange]) -> list[list[Candidate]]:
        return [list(self.propose(exchange)) for exchange in exchanges]
