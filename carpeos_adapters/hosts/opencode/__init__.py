"""OpenCode. `carpeos.js` is the plugin that setup installs."""
# ruff: noqa: RUF012 (`Host` declares its mappings read-only)

from __future__ import annotations

import os

from carpeos_adapters.hosts.extension import ExtensionHost
from carpeos_adapters.hosts.host import above, named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from pathlib import Path

    from carpeos.domain.turn import Turn
    from carpeos_adapters.hosts.payload import Payload
    from carpeos_adapters.transcripts.records import Format


class OpenCode(ExtensionHost):
    name, title, programs = "opencode", "OpenCode", ("opencode",)
    tested_with = "1.19.5"
    resumes_with = ("opencode", "--session")
    tools = {"bash": "shell", "edit": "edit", "write": "edit", "apply_patch": "patch", "read": "read"}
    # OPENCODE_CONFIG_DIR only adds a folder. This one is read all the same.
    folder_variable, hooks_name = "XDG_CONFIG_HOME", "plugins/carpeos.js"
    allows_comments = allows_trailing_commas = True
    server_table, server_environment, server_keys = "mcp", "environment", {"type": "local"}

    def server_command(self, program: str, arguments: list[str]) -> dict[str, object]:
        return {"command": [program, *arguments]}

    @property
    def folder(self) -> Path:
        return _folder_in(self.folder_variable, "~/.config")

    @property
    def mcp_file(self) -> Path:
        """It reads both. Ours stays in the one that has it."""
        from contextlib import suppress

        plain, commented = self.folder / "opencode.json", self.folder / "opencode.jsonc"
        with suppress(OSError):
            if commented.exists() and (not plain.exists() or b'"carpeos"' in commented.read_bytes()):
                return commented
        return plain

    def history(self) -> list[Path]:
        """A build from another channel than the releases' has a database of its own."""
        data = _folder_in("XDG_DATA_HOME", "~/.local/share")
        return [data / (os.environ.get("OPENCODE_DB") or "opencode.db"), *sorted(data.glob("opencode-*.db"))]

    def formats(self) -> Sequence[Format]:
        from carpeos_adapters.hosts.opencode.history import DATABASE

        return (DATABASE,)

    def latest_turns(self, payload: Payload) -> list[Turn]:
        from pathlib import Path

        from carpeos_adapters.hosts.opencode.history import latest_turns

        named = Path(payload.transcript)
        return latest_turns([named, *named.parent.glob("opencode-*.db")], payload.session) if named.name else []

    def parents_of(self, payload: Payload) -> set[str]:
        """The notes on a fork's copies name the session in which they were said."""
        return {turn.session_id for turn in self.latest_turns(payload)} if payload.kind("source") == "fork" else set()

    def edits_between(self, session: str, start: float, end: float) -> Iterable[tuple[str, list[str]]]:
        from carpeos_adapters.hosts.opencode.history import edits_between

        return edits_between(self.history(), session, start, end)

    def loads(self, includes: Mapping[str, Sequence[str]], folder: str | None) -> set[str]:
        """Every `AGENTS.md` from that folder up, and `CLAUDE.md` only where there is none."""
        shuns_claude = any(map(os.environ.get, ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")))
        if os.environ.get("OPENCODE_DISABLE_PROJECT_CONFIG"):
            return set()
        own = above(named(includes, "AGENTS.md"), folder)
        return own if own or shuns_claude else above(named(includes, "CLAUDE.md"), folder)


def _folder_in(variable: str, default: str) -> Path:
    """It follows the XDG variables on every system."""
    from pathlib import Path

    return Path(os.environ.get(variable) or default, "opencode").expanduser().absolute()
