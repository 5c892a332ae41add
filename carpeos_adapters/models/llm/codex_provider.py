"""The part of the person's Codex configuration that says where a request goes.

Codex is run without their `config.toml`, which could give the model tools. So this part is handed to it again.
"""

import os
import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from carpeos_adapters.models.llm.call import NotCharged

_DESTINATION = (
    *("model", "model_provider", "openai_base_url", "chatgpt_base_url"),
    *("cli_auth_credentials_store", "forced_login_method", "forced_chatgpt_workspace_id"),
)


def provider_options() -> tuple[list[str], dict[str, str]]:
    """Arguments for `codex`, and variables that hold the secrets, since other users can see a command's arguments."""
    path = Path(os.environ.get("CODEX_HOME") or "~/.codex", "config.toml").expanduser()
    try:
        return _options(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except FileNotFoundError:
        return [], {}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not a valid Codex configuration"
        raise NotCharged(f"Cannot tell which provider Codex uses from {path}: {cause}. Nothing was sent.") from error


def _options(config: dict[str, Any]) -> tuple[list[str], dict[str, str]]:
    if "profile" in config:
        config |= config.get("profiles", {}).get(config["profile"])
    settings = {name: config[name] for name in _DESTINATION if name in config}
    secrets: dict[str, str] = {}
    if provider := config.get("model_providers", {}).get(config.get("model_provider", "openai")):
        settings["model_providers"] = {config.get("model_provider", "openai"): provider}
        if "experimental_bearer_token" in provider:
            secrets["CARPEOS_CODEX_TOKEN"] = provider.pop("experimental_bearer_token")
            provider.setdefault("env_key", "CARPEOS_CODEX_TOKEN")
        for number, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
            secrets[variable := f"CARPEOS_CODEX_HEADER_{number}"] = value
            provider.setdefault("env_http_headers", {}).setdefault(header, variable)
    return [f"--config={name}={_inline(value)}" for name, value in settings.items()], secrets


def _inline(value: Any) -> str:
    if not isinstance(value, dict):
        return str(tomlkit.item(value).as_string())
    table = tomlkit.inline_table()
    table.update(value)
    return table.as_string()
