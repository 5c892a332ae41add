"""The hosts that can be wired up: where each keeps its configuration, and which events we need."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

import attrs

CAPTURE, RECALL = "capture-hook", "recall-hook"
_CLAUDE_EVENTS = {"SessionStart": (RECALL,), "UserPromptSubmit": (CAPTURE, RECALL), "Stop": (CAPTURE,)}

# The Node.js CarpeOS knew these too. Their payloads are understood, but no document says where their hooks go.
WIRED_BY_HAND = ("gjc", "deepcode", "reasonix", "deepseek_build")


@attrs.frozen(kw_only=True)
class Host:
    name: str
    title: str
    programs: tuple[str, ...]
    folder: Path
    hooks_file: Path
    mcp_file: Path
    events: Mapping[str, tuple[str, ...]]
    """The hooks to run at each event."""
    timeout: int = 10
    """In the host's own unit. Codex's trust covers it, so it must never change."""
    groups_handlers: bool = True

    @property
    def is_present(self) -> bool:
        return self.folder.is_dir() or any(map(shutil.which, self.programs))


def known_hosts() -> dict[str, Host]:
    claude, codex = _folder("CLAUDE_CONFIG_DIR", ".claude"), _folder("CODEX_HOME", ".codex")
    grok, gemini, cursor = (Path.home() / name for name in (".grok", ".gemini", ".cursor"))
    hosts = (
        Host(
            name="claude",
            title="Claude Code",
            programs=("claude",),
            folder=claude,
            hooks_file=claude / "settings.json",
            mcp_file=(claude if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json",
            events=_CLAUDE_EVENTS,
        ),
        Host(
            name="codex",
            title="Codex",
            programs=("codex",),
            folder=codex,
            hooks_file=codex / "hooks.json",
            mcp_file=codex / "config.toml",
            events=_CLAUDE_EVENTS,
        ),
        Host(
            name="grok",
            title="Grok Build",
            programs=("grok",),
            folder=grok,
            hooks_file=grok / "hooks" / "carpeos.json",
            mcp_file=grok / "config.toml",
            events={"UserPromptSubmit": (CAPTURE,), "Stop": (CAPTURE,)},
        ),
        Host(
            name="gemini",
            title="Gemini CLI",
            programs=("gemini",),
            folder=gemini,
            hooks_file=gemini / "settings.json",
            mcp_file=gemini / "settings.json",
            events={"SessionStart": (RECALL,), "BeforeAgent": (CAPTURE, RECALL), "AfterAgent": (CAPTURE,)},
            timeout=10_000,
        ),
        Host(
            name="cursor",
            title="Cursor",
            programs=("cursor", "cursor-agent"),
            folder=cursor,
            hooks_file=cursor / "hooks.json",
            mcp_file=cursor / "mcp.json",
            events={
                "sessionStart": (RECALL,),
                "beforeSubmitPrompt": (CAPTURE, RECALL),
                "afterAgentResponse": (CAPTURE,),
            },
            groups_handlers=False,
        ),
    )
    return {host.name: host for host in hosts}


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser().absolute()
