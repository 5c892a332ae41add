"""The opt-in extractor that asks a language model. Whatever goes wrong, the turns stay pending."""

import os
from collections.abc import Sequence
from pathlib import Path

import attrs

from carpeos.domain.candidate import Candidate, Exchange, Policy
from carpeos.errors import InvalidInput, ModelUnavailable
from carpeos.ports import Extractor
from carpeos_adapters.models.llm.budget import DailyBudget
from carpeos_adapters.models.llm.call import MOST_REPLY_TOKENS, LanguageModel, NotCharged
from carpeos_adapters.models.llm.host import HOST_COMMANDS, HostModel
from carpeos_adapters.models.llm.litellm import LiteLLMModel
from carpeos_adapters.models.llm.prompt import INSTRUCTIONS, answers_in, packs_of, request_for

DEFAULT_MODEL = "deepseek/deepseek-flash"
_DEFAULT_TIMEOUT_MS = "45000"
_MOST_UNUSABLE_IN_A_ROW = 3
_BYTES_PER_TOKEN = 2  # Fewer than any tokenizer gives for prose, so that estimates err on the dear side.


def open_model_extractor(home: Path, *, model: str | None, api_base: str | None, spend_cap_usd: float) -> Extractor:
    """Calls nothing yet. `model` is a litellm name, "claude-cli" or "codex-cli"."""
    name, timeout = model or DEFAULT_MODEL, _timeout_seconds()
    if name in HOST_COMMANDS:
        language_model: LanguageModel = HostModel(name, timeout=timeout)
    else:
        language_model = LiteLLMModel(name, api_base=api_base, key_file=home / "v5-provider.env", timeout=timeout)
    budget = DailyBudget(home / "model-spend.json", spend_cap_usd)
    return ModelExtractor(language_model, budget, Policy("agentic_model_v1", 301, model=name))


@attrs.frozen
class ModelExtractor:
    model: LanguageModel
    budget: DailyBudget
    policy: Policy

    def extract(self, exchanges: Sequence[Exchange]) -> list[list[Candidate] | None]:
        """Answers that were paid for are kept: it raises only when the model has answered nothing."""
        packs = list(packs_of(exchanges))
        answers: dict[int, list[Candidate]] = {}
        unusable = 0
        try:
            for pack in packs:
                found = answers_in(self._ask(request_for(pack)), pack, exchanges)
                answers |= found
                unusable = 0 if found else unusable + 1
                if unusable == _MOST_UNUSABLE_IN_A_ROW:
                    break
        except ModelUnavailable:
            if not answers:
                raise
        if packs and not answers:
            raise ModelUnavailable("The model refused, or did not reply as asked. The turns wait; try another --model.")
        asked = {place for pack in packs for place in pack}
        return [answers.get(place) if place in asked else [] for place in range(len(exchanges))]

    def _ask(self, request: str) -> str:
        price, sent = self.model.price(), len((INSTRUCTIONS + request).encode()) // _BYTES_PER_TOKEN
        most = price.of(sent, MOST_REPLY_TOKENS)
        day = self.budget.reserve(most)
        try:
            completion = self.model.complete(INSTRUCTIONS, request)
        except NotCharged:
            self.budget.settle(day, most, 0)
            raise
        estimate = price.of(sent, len(completion.text.encode(errors="replace")) // _BYTES_PER_TOKEN)
        self.budget.settle(day, most, estimate if completion.cost_usd is None else completion.cost_usd)
        return completion.text


def _timeout_seconds() -> float:
    milliseconds = os.environ.get("CARPEOS_AGENTIC_FLASH_TIMEOUT_MS", "").strip() or _DEFAULT_TIMEOUT_MS
    if not milliseconds.isdecimal() or len(milliseconds) > 8 or not int(milliseconds):
        raise InvalidInput("CARPEOS_AGENTIC_FLASH_TIMEOUT_MS must be a whole number of milliseconds, such as 45000.")
    return int(milliseconds) / 1000
