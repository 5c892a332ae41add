"""The reader that `extractor_model` names, under the day's spend cap."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import attrs

from carpeos.domain.excerpt import Excerpt, ReaderReply, ShownMemory
from carpeos.errors import InvalidInput
from carpeos.ports import Readers
from carpeos_adapters.models.llm.budget import DailyBudget
from carpeos_adapters.models.llm.call import MOST_REPLY_TOKENS, LanguageModel, NotCharged
from carpeos_adapters.models.llm.host import HOST_COMMANDS, HostModel
from carpeos_adapters.models.llm.litellm import LiteLLMModel
from carpeos_adapters.models.llm.program import COMMAND, CommandModel, words_in
from carpeos_adapters.models.llm.prompt import INSTRUCTIONS, reply_in, request_for

DEFAULT_MODEL = "deepseek/deepseek-flash"
HOST = "host"
CLIENTS = {"claude": "claude-cli", "codex": "codex-cli"}
_DEFAULT_TIMEOUT_MS = "600000"
_BYTES_PER_TOKEN = 3  # Fewer than tokenizers give for prose in any language, so that estimates err on the dear side.


def open_readers(home: Path, *, model: str | None, api_base: str | None, spend_cap_usd: float) -> Readers:
    """Calls nothing yet. `model` is "host", "claude-cli", "codex-cli", "command:PROGRAM ARGS…" or a litellm name."""
    name, timeout = model or DEFAULT_MODEL, _timeout_seconds()
    budget = DailyBudget(home / "model-spend.json", spend_cap_usd)
    if name == HOST:
        own = {host: ModelReader(each, HostModel(each, timeout=timeout), budget) for host, each in CLIENTS.items()}
        return lambda provider: own.get(next(filter(shutil.which, own), "claude") if provider is None else provider)
    if name in HOST_COMMANDS:
        reader = ModelReader(name, HostModel(name, timeout=timeout), budget)
    elif name.startswith(COMMAND):
        reader = ModelReader(name_of(name), CommandModel(words_in(name), timeout), budget)
    else:
        key_file = home / "v5-provider.env"
        reader = ModelReader(name, LiteLLMModel(name, api_base=api_base, key_file=key_file, timeout=timeout), budget)
    return lambda _: reader


def name_of(model: str | None) -> str:
    """As it is shown and recorded: without a command's arguments, which may hold a key."""
    if model and model.startswith(COMMAND):
        return COMMAND + os.path.basename(words_in(model)[0])
    return model or DEFAULT_MODEL


def needs_litellm(model: str) -> bool:
    return model not in (HOST, *HOST_COMMANDS) and not model.startswith(COMMAND)


@attrs.frozen(eq=False)
class ModelReader:
    name: str
    _model: LanguageModel
    _budget: DailyBudget

    def read(self, excerpts: Sequence[Excerpt], memories: Sequence[ShownMemory]) -> ReaderReply:
        request, price = request_for(excerpts, memories), self._model.price()
        sent = _tokens_in(INSTRUCTIONS + request)
        most = price.of(sent, MOST_REPLY_TOKENS)
        day = self._budget.reserve(most)
        try:
            completion = self._model.complete(INSTRUCTIONS, request)
        except NotCharged:
            self._budget.settle(day, most, 0)
            raise
        estimate = price.of(sent, _tokens_in(completion.text))
        self._budget.settle(day, most, estimate if completion.cost_usd is None else completion.cost_usd)
        return reply_in(completion.text)


def _tokens_in(text: str) -> int:
    return len(text.encode(errors="replace")) // _BYTES_PER_TOKEN


def _timeout_seconds() -> float:
    milliseconds = os.environ.get("CARPEOS_AGENTIC_FLASH_TIMEOUT_MS", "").strip() or _DEFAULT_TIMEOUT_MS
    if not milliseconds.isdecimal() or len(milliseconds) > 8 or not int(milliseconds):
        raise InvalidInput("CARPEOS_AGENTIC_FLASH_TIMEOUT_MS must be a whole number of milliseconds, such as 600000.")
    return int(milliseconds) / 1000
