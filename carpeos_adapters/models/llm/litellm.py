"""Any provider's model, local ones included, through litellm."""

import io
import json
import os
import shlex
import sys
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from dotenv import dotenv_values

from carpeos.errors import ModelUnavailable
from carpeos_adapters.models.llm.call import ASSUMED_PRICE, MOST_REPLY_TOKENS, Completion, NotCharged, Price, timed_out
from carpeos_adapters.models.llm.prompt import REPLY_SCHEMA
from carpeos_adapters.proxies import spell_out_socks

NO_LITELLM = "This model is reached through litellm, which comes with the extra `carpeos[llm]`."
INSTALL_LITELLM = f"{shlex.quote(sys.executable)} -m pip install 'carpeos[llm]'"
# Unset, litellm fetches a price list and loads the `.env` of the working directory.
_QUIET = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_OFFLINE_MODE": "true", "LITELLM_MODE": "PRODUCTION"}
_OLLAMA, _CONTEXT_TOKENS = ("ollama", "ollama_chat"), 32_768
_KEY_REFUSED = "refused the API key. Check the key"
_REFUSALS = {
    400: "refused the request. Check that it is a chat model that can reply in JSON",
    401: _KEY_REFUSED,
    402: "wants payment. Check the account's balance",
    403: _KEY_REFUSED,
    404: "was not found. Check --model and --api-base",
    429: "is rate-limited. Try again later",
}


class LiteLLMModel:
    def __init__(self, name: str, *, api_base: str | None, key_file: Path, timeout: float) -> None:
        self._name, self._api_base, self._key_file, self._timeout = name, api_base, key_file, timeout

    def price(self) -> Price:
        listed = self._litellm.model_cost
        entry = listed.get(self._name) or listed.get(self._name.partition("/")[2]) or {}
        if "input_cost_per_token" in entry and "output_cost_per_token" in entry:
            return Price(entry["input_cost_per_token"], entry["output_cost_per_token"])
        return Price(0, 0) if self._provider in _OLLAMA else ASSUMED_PRICE

    def complete(self, instructions: str, request: str) -> Completion:
        options: dict[str, object] = {
            "api_base": self._api_base,
            "api_key": self._key(),
            "response_format": self._reply_format(),
        }
        if self._provider == "deepseek":
            # Thinking is on by default, and would use up the reply's tokens before the answer begins.
            options["extra_body"] = {"thinking": {"type": "disabled"}}
        elif self._provider in _OLLAMA:
            # Its default context is a fraction of a request, and it drops the rest without a word.
            options["num_ctx"] = _CONTEXT_TOKENS
        try:
            reply = self._litellm.completion(
                model=self._name,
                messages=[{"role": "system", "content": instructions}, {"role": "user", "content": request}],
                max_tokens=MOST_REPLY_TOKENS,
                temperature=0,
                timeout=self._timeout,
                max_retries=0,
                drop_params=True,
                **options,
            )
        except Exception as error:  # litellm's errors share no base class of its own.
            raise self._failure(error) from error
        usage = getattr(reply, "usage", None)
        cost = self.price().of(usage.prompt_tokens, usage.completion_tokens) if usage and usage.total_tokens else None
        return Completion((reply.choices[0].message.content if reply.choices else None) or "", cost)

    @cached_property
    def _litellm(self) -> Any:
        return import_litellm()

    @cached_property
    def _provider(self) -> str:
        try:
            return str(self._litellm.get_llm_provider(self._name, api_base=self._api_base)[1])
        except self._litellm.BadRequestError as error:
            raise NotCharged(
                f"No provider is known for the model {self._name!r}. Name it as in ollama/qwen3 or openai/NAME."
            ) from error

    def _key(self) -> str | None:
        """None leaves it to litellm, for providers that sign in some other way."""
        variable = f"{self._provider.upper()}_API_KEY"
        if key := os.environ.get(variable) or _variables_in(self._key_file).get(variable):
            return key
        if self._api_base:
            return "unused"  # A local server needs none, but the client insists on one.
        if variable in self._litellm.validate_environment(self._name)["missing_keys"]:
            raise NotCharged(f"{self._name} needs a key. Set {variable}, or put it in {self._key_file}.")
        return None

    def _reply_format(self) -> dict[str, object]:
        is_self_hosted = self._api_base is not None and self._provider != "deepseek"
        if is_self_hosted or (self._provider != "deepseek" and self._litellm.supports_response_schema(self._name)):
            return {"type": "json_schema", "json_schema": {"name": "notes", "schema": REPLY_SCHEMA, "strict": True}}
        return {"type": "json_object"}

    def _failure(self, error: Exception) -> ModelUnavailable:
        if isinstance(error, self._litellm.Timeout):
            return timed_out(self._name, self._timeout)
        if refusal := _REFUSALS.get(getattr(error, "status_code", 0)):
            return NotCharged(f"{self._name} {refusal}.")
        return NotCharged(f"{self._name} could not be reached, or failed ({type(error).__name__}). Try again later.")


def has_litellm() -> bool:
    return find_spec("litellm") is not None


def import_litellm() -> ModuleType:
    """It takes seconds, so it waits for the first call."""
    if not has_litellm():
        raise NotCharged(f"{NO_LITELLM} Add it with `{INSTALL_LITELLM}`.")
    os.environ.update(_QUIET)
    spell_out_socks()
    import litellm

    # It would print hints on stdout, which the MCP server keeps for the protocol.
    litellm.suppress_debug_info = True
    return litellm


def _variables_in(path: Path) -> dict[str, str | None]:
    """The assignments in a shell-style file, which is read and never run."""
    try:
        raw = path.read_bytes()
        return dotenv_values(stream=io.StringIO(raw.decode(json.detect_encoding(raw), "replace")), interpolate=False)
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise NotCharged(f"Cannot read {path}: {error.strerror}.") from error
