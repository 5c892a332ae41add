"""Copilot Chat in VS Code, from the editor's source. It runs the hooks in Claude Code's and Copilot CLI's files."""
# ruff: noqa: RUF012 (`Host` declares its mappings read-only)

from __future__ import annotations

from carpeos_adapters.hosts.copilot import Copilot
from carpeos_adapters.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path

    from carpeos_adapters.hosts.payload import Payload
    from carpeos_adapters.transcripts.records import Format


class VSCode(Host):
    name, title = "vscode", "VS Code"
    variables = ("VSCODE_CWD",)
    other_tools = {"run_in_terminal": "shell", "create_file": "edit", "replace_string_in_file": "edit"}

    def sent(self, payload: Payload) -> bool:
        """Some versions name no transcript at a prompt. Claude Code, which may run in the editor too, dates nothing."""
        if not payload.transcript:
            return payload.has("timestamp") and "VSCODE_CWD" in payload.environment
        return "/github.copilot-chat/" in payload.transcript.replace("\\", "/").lower()

    def is_answered_elsewhere(self, provider: str) -> bool:
        """Copilot CLI's file answers it, since a setting may keep it from running Claude Code's."""
        return Copilot().is_answered_elsewhere(provider)

    def history(self) -> list[Path]:
        from carpeos_adapters.hosts.vscode.history import places

        return places()

    def formats(self) -> Sequence[Format]:
        from carpeos_adapters.hosts.vscode.history import CHAT

        return (CHAT,)
