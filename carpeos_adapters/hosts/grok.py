"""Grok Build. It runs the hooks in Claude Code's settings beside its own."""
# ruff: noqa: RUF012 (`Host` declares its mappings read-only)

from __future__ import annotations

import os

from carpeos_adapters.hosts.host import Host
from carpeos_adapters.transcripts.fields import Fields, parsed_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from carpeos.domain.turn import Mark
    from carpeos_adapters.hosts.payload import Payload


class Grok(Host):
    name, title, programs = "grok", "Grok Build", ("grok",)
    resumes_with = ("grok", "--resume")
    variables = ("GROK_HOOK_EVENT", "GROK_HOME")
    takes_context = False
    other_tools = {"run_terminal_command": "shell"}
    folder_variable, hooks_name, mcp_name = "GROK_HOME", "hooks/carpeos.json", "config.toml"

    def sent(self, payload: Payload) -> bool:
        """It alone dates its events and names them in snake case, or names a workspace's root."""
        is_its_style = (payload.label("hook_event_name") or "").islower() or payload.has("workspace_root")
        return "GROK_HOOK_EVENT" in payload.environment or (
            is_its_style and payload.has("timestamp") and not payload.has("generation_id")
        )

    def mark_of(self, payload: Payload) -> Mark | None:
        from glob import escape, glob

        if (payload.turn_id or "").startswith("subagent-completed-"):
            return "host"
        # A prompt's payload names no transcript.
        folder = os.path.expanduser(payload.environment.get("GROK_HOME") or str(self.folder))
        summaries = glob(os.path.join(escape(folder), "sessions", "*", escape(payload.session), "summary.json"))
        if payload.transcript:
            summaries.append(os.path.join(os.path.dirname(payload.transcript), "summary.json"))
        kinds = {Fields(parsed_file(path)).kind("session_kind") for path in summaries}
        return "script" if "headless" in kinds else None

    def transcripts(self) -> Iterable[tuple[str, Path]]:
        return ((path.parent.name, path) for path in self.folder.glob("sessions/*/*/updates.jsonl"))
