"""The model behind the person's own Claude Code or Codex, which needs no key of ours."""

import json
import tempfile
from pathlib import Path

from carpeos_adapters.models.llm.call import ASSUMED_PRICE, Completion, Price
from carpeos_adapters.models.llm.codex_provider import provider_options
from carpeos_adapters.models.llm.program import run

_CODEX_FEATURES_OFF = ("shell_tool", "multi_agent", "hooks", "view_image", "goals", "apps", "plugins")
HOST_COMMANDS = {
    "claude-cli": (
        *("claude", "-p", "--tools=", "--strict-mcp-config", "--disable-slash-commands"),
        *("--no-session-persistence", '--settings={"disableAllHooks":true}', "--output-format=json"),
    ),
    "codex-cli": (
        *("codex", "exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only"),
        # The person's configuration is left out because their MCP servers would bring tools.
        *("--ignore-user-config", "--config=web_search=disabled", "--config=project_doc_max_bytes=0"),
        *(f"--config=features.{feature}=false" for feature in _CODEX_FEATURES_OFF),
    ),
}


class HostModel:
    def __init__(self, name: str, *, timeout: float) -> None:
        self._command, self._timeout = HOST_COMMANDS[name], timeout

    def price(self) -> Price:
        return ASSUMED_PRICE

    def complete(self, instructions: str, request: str) -> Completion:
        if self._command[0] == "codex":
            return self._ask_codex(instructions, request)
        return _claude_result(run([*self._command, f"--system-prompt={instructions}"], {}, request, self._timeout))

    def _ask_codex(self, instructions: str, request: str) -> Completion:
        """Our instructions stand in for its own, which are about coding and several times as long."""
        options, secrets = provider_options()
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "instructions.md")).write_text(instructions, encoding="utf-8")
            options.append(f"--config=model_instructions_file={json.dumps(str(path), ensure_ascii=False)}")
            return _codex_result(run([*self._command, *options], secrets, request, self._timeout))


def _claude_result(output: str) -> Completion:
    try:
        report = json.loads(output)
        result = report[-1] if isinstance(report, list) else report  # The `verbose` setting lists every message.
        return Completion("" if result["is_error"] else str(result["result"]), float(result["total_cost_usd"]))
    except (ValueError, TypeError, LookupError):
        return Completion("")


def _codex_result(output: str) -> Completion:
    """Its count of tokens includes what it adds to the request, and its reasoning."""
    try:
        events = [json.loads(line) for line in output.split("\n") if line.startswith("{")]
        items = (event["item"] for event in events if event["type"] == "item.completed")
        text = [item["text"] for item in items if item["type"] == "agent_message"][-1]
        usage = [event["usage"] for event in events if event["type"] == "turn.completed"][-1]
        return Completion(str(text), ASSUMED_PRICE.of(int(usage["input_tokens"]), int(usage["output_tokens"])))
    except (ValueError, TypeError, LookupError):
        return Completion("")
