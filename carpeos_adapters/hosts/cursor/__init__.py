"""Cursor, from its documents. It runs the hooks in Claude Code's settings beside its own."""
# ruff: noqa: RUF012 (`Host` declares its mappings read-only)

from __future__ import annotations

from collections.abc import Mapping, Sequence

from carpeos_adapters.hosts.host import Host, named
from carpeos_adapters.hosts.payload import Payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from carpeos.domain.turn import Mark
    from carpeos_adapters.transcripts.records import Format

_OWN_OPENINGS = (
    "Briefly inform the user about the task result",
    "Perform any necessary follow-up actions",
    "You are the forked subagent",
    "Execute the selected diff-tab",
)
_AFTER_A_PLANS_TITLE = "Implement the plan as specified, it is attached for your reference"


def is_cursors_own(prompt: str) -> bool:
    """It sends these as the person's when a background task ends, or a button is pressed."""
    return prompt.lstrip().startswith(_OWN_OPENINGS) or f"\n{_AFTER_A_PLANS_TITLE}" in f"\n{prompt}"


class Cursor(Host):
    name, title, programs = "cursor", "Cursor", ("cursor", "cursor-agent")
    rule_files = (".cursorrules",)
    project_variable = "CURSOR_PROJECT_DIR"
    events = {
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "afterAgentResponse": "reply",
        "beforeMCPExecution": "before_tool",
    }
    tools = {}
    variables = ("CURSOR_VERSION",)
    lends_its_hooks = borrows_hooks = True
    hooks_name, mcp_name = "hooks.json", "mcp.json"
    groups_handlers, states_version = False, True

    def sent(self, payload: Payload) -> bool:
        # Variables are inherited, so Claude Code may have this one from the editor that it runs in.
        is_claudes = payload.has("prompt_id") or "/.claude/" in payload.transcript.replace("\\", "/")
        return payload.has("cursor_version", "generation_id") or (
            "CURSOR_VERSION" in payload.environment and not is_claudes
        )

    def is_memory_tool(self, payload: Payload) -> bool:
        """It gives the tool's bare name. Older releases do not name the server, but give its command line."""
        server = payload.kind("mcp_server_name") + payload.kind("command")
        return "memory" in payload.kind("tool_name") and ("carpeos" in server or not (server or payload.has("url")))

    def mark_of(self, payload: Payload) -> Mark | None:
        return "host" if is_cursors_own(payload.prompt) else None

    def history(self) -> list[Path]:
        from carpeos_adapters.hosts.cursor.history import places

        return places(self.folder)

    def formats(self) -> Sequence[Format]:
        from carpeos_adapters.hosts.cursor.history import DATABASE, TRANSCRIPT

        return DATABASE, TRANSCRIPT

    def loads(self, includes: Mapping[str, Sequence[str]], folder: str | None) -> set[str]:
        rules = {each for each in includes if ".cursor/rules/" in each and each.endswith(".mdc")}
        return rules | named(includes, "AGENTS.md", ".cursorrules")

    def answer(self, event: str, context: str, notice: str) -> dict[str, object]:
        """Cursor shows the person a hook's words only when it refuses their prompt."""
        proceed = {} if event == "sessionStart" else {"continue": True}
        return {"additional_context": context, **proceed} if context else {}

    def refusal(self, event: str, reason: str, notice: str) -> dict[str, object]:
        return {"permission": "deny", "agent_message": reason, "user_message": notice or reason}
