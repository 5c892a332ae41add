"""What every way of reaching a language model has in common."""

from typing import Protocol

import attrs

from carpeos.errors import ModelUnavailable

MOST_REPLY_TOKENS = 8000


@attrs.frozen
class Price:
    """US dollars per token."""

    sent: float
    received: float

    def of(self, sent: int, received: int) -> float:
        return self.sent * sent + self.received * received


ASSUMED_PRICE = Price(3e-6, 15e-6)
"""For a model with no known price. It is on the dear side, since a local address may be a proxy to a paid model."""


@attrs.frozen
class Completion:
    text: str
    cost_usd: float | None = None
    """None when the model does not report its usage."""


class NotCharged(ModelUnavailable):
    """The call failed before the model did any work."""


def timed_out(name: str, seconds: float) -> ModelUnavailable:
    """Not a NotCharged: the model may have done the work."""
    return ModelUnavailable(
        f"{name} gave no answer in {seconds:g} s. Try again, or raise CARPEOS_AGENTIC_FLASH_TIMEOUT_MS."
    )


class LanguageModel(Protocol):
    def price(self) -> Price: ...

    def complete(self, instructions: str, request: str) -> Completion:
        """Raises ModelUnavailable, with a message that quotes neither the request nor the provider's echo of it."""
