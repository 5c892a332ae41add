"""Copilot Chat in VS Code, from the editor's source. It runs the hooks in Claude Code's settings."""

from __future__ import annotations

from carpeos_adapters.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path

    from carpeos_adapters.hosts.payload import Payload
    from carpeos_adapters.transcripts.records import Format


class VSCode(Host):
    name, title = "vscode", "VS Code"

    def sent(self, payload: Payload) -> bool:
        return "/github.copilot-chat/" in payload.transcript.replace("\\", "/").lower()

    def history(self) -> list[Path]:
        from carpeos_adapters.hosts.vscode.history import places

        return places()

    def formats(self) -> Sequence[Format]:
        from carpeos_adapters.hosts.vscode.history import CHAT

        return (CHAT,)
