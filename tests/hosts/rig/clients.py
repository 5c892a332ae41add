"""How each real client is started and pointed at the scripted model.

Settings go on the command line or into the environment where a client allows it, so that the files under test stay as
setup wrote them.
"""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tests.hosts.rig.model import MODEL

KEY = "dummy"
CODEX = ["codex", "-c", "analytics.enabled=false", "-c", "check_for_update_on_startup=false"]


@dataclass(frozen=True)
class Turn:
    url: str
    prompt: str
    typed: bool
    """In the terminal interface, where a prompt counts as the person's."""


@dataclass(frozen=True)
class Client:
    launch: Callable[[Turn], tuple[list[str], dict[str, str]]]
    """Gives the command, and the variables that it needs."""
    shell: str
    search: str
    """Its names for the shell tool, and for `memory_search`."""
    shell_arguments: Callable[[str], dict] = lambda command: {"command": command, "description": "Run it"}
    search_arguments: Callable[[str], dict] = lambda query: {"query": query}
    before_search: list = field(default_factory=list)
    """The calls with which a model finds a tool that is not listed at first."""
    program: str = ""
    """Under `node_modules`, where the entry in `.bin` is missing or needs an install script."""


def claude(turn):
    environment = {"ANTHROPIC_BASE_URL": turn.url, "ANTHROPIC_API_KEY": KEY}
    # On a busy machine it would send its first request before our server has started.
    environment["CLAUDE_CODE_MCP_STARTUP_WAIT_MS"] = "60000"
    if turn.typed:
        first_run_answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY], "rejected": []},
            "projects": {os.getcwd(): {"hasTrustDialogAccepted": True}},
        }
        merge_into(".claude.json", first_run_answers)
    options = ["--allowedTools=Bash,mcp__carpeos", "--permission-mode=default"]
    return ["claude", *options, *([] if turn.typed else ["-p"]), "--", turn.prompt], environment


def codex(turn):
    settings = [
        f'model="{MODEL}"',
        'model_provider="mock"',
        f'model_providers.mock={{name="mock",base_url="{turn.url}/v1",env_key="MOCK_API_KEY"}}',
        f'projects={{{json.dumps(os.getcwd())}={{trust_level="trusted"}}}}',
    ]
    # Its sandbox cannot start inside our namespace, and its daemon would outlive the model.
    options = ["--sandbox=danger-full-access", *(word for each in settings for word in ("-c", each))]
    return [*CODEX, "--no-daemon" if turn.typed else "exec", *options, "--", turn.prompt], {"MOCK_API_KEY": KEY}


def gemini(turn):
    offline = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    merge_into(".gemini/settings.json", offline)
    environment = {"GOOGLE_GEMINI_BASE_URL": turn.url, "GEMINI_API_KEY": KEY, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return ["gemini", "--model=gemini-2.5-flash", "--yolo", "-i" if turn.typed else "-p", turn.prompt], environment


def grok(turn):
    environment = {"GROK_MODELS_BASE_URL": f"{turn.url}/v1", "XAI_API_KEY": KEY, "GROK_DISABLE_AUTOUPDATER": "1"}
    return ["grok", "--model", MODEL, "--yolo", "--trust", *([] if turn.typed else ["-p"]), turn.prompt], environment


def qwen(turn):
    environment = {"OPENAI_BASE_URL": f"{turn.url}/v1", "OPENAI_API_KEY": KEY, "OPENAI_MODEL": MODEL}
    environment["QWEN_USAGE_STATISTICS_ENABLED"] = "false"
    return ["qwen", "--auth-type=openai", "--yolo", "-i" if turn.typed else "-p", turn.prompt], environment


def copilot(turn):
    environment = {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": f"{turn.url}/v1", "COPILOT_MODEL": MODEL}
    return ["copilot", "-i" if turn.typed else "-p", turn.prompt], environment | {"COPILOT_ALLOW_ALL": "true"}


def opencode(turn):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{turn.url}/v1", "apiKey": KEY}}
    settings = {"autoupdate": False, "model": f"mock/{MODEL}", "provider": {"mock": provider | {"models": {MODEL: {}}}}}
    environment = {
        "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "npm_config_offline": "true",  # With a plugin present, it would retry an install for a minute.
    }
    # `run` would put quotation marks round an argument with spaces.
    return [
        "opencode",
        *(["--prompt", turn.prompt] if turn.typed else ["run", "--", *turn.prompt.split()]),
    ], environment


def pi(turn):
    provider = {"baseUrl": f"{turn.url}/v1", "api": "openai-completions", "apiKey": KEY, "models": [{"id": MODEL}]}
    merge_into(".pi/agent/models.json", {"providers": {"mock": provider}})
    return ["pi", "--model", f"mock/{MODEL}", *([] if turn.typed else ["-p"]), turn.prompt], {"PI_OFFLINE": "1"}


def merge_into(name, settings):
    """Keys that setup does not write, into a file of the scratch home."""
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | settings, indent=2))


CLIENTS = {
    "claude": Client(claude, "Bash", "mcp__carpeos__memory_search", program="@anthropic-ai/claude-code-*/claude"),
    # A login shell would reset PATH.
    "codex": Client(codex, "exec_command", "mcp__carpeos__memory_search", lambda each: {"cmd": each, "login": False}),
    "gemini": Client(gemini, "run_shell_command", "mcp_carpeos_memory_search"),
    "grok": Client(
        grok,
        "run_terminal_command",
        "use_tool",
        search_arguments=lambda query: {"tool_name": "carpeos__memory_search", "tool_input": {"query": query}},
        before_search=[("search_tool", {"query": "memory_search"})],
    ),
    "qwen": Client(
        qwen,
        "run_shell_command",
        "mcp__carpeos__memory_search",
        before_search=[("tool_search", {"query": "select:mcp__carpeos__memory_search"})],
    ),
    "copilot": Client(copilot, "bash", "carpeos-memory_search"),
    "opencode": Client(opencode, "bash", "carpeos_memory_search", program="opencode-linux-*/bin/opencode"),
    "pi": Client(pi, "bash", "mcp__carpeos__memory_search", lambda command: {"command": command}),
}
