"""pi. `carpeos.js` is the extension that setup installs."""
# ruff: noqa: RUF012 (`Host` declares its mappings read-only)

from __future__ import annotations

import os

from carpeos_adapters.hosts.extension import ExtensionHost
from carpeos_adapters.hosts.host import above, named
from carpeos_adapters.transcripts.fields import Fields, parsed_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from pathlib import Path

    from carpeos.domain.turn import Turn
    from carpeos_adapters.hosts.payload import Payload
    from carpeos_adapters.transcripts.records import Format

_RULE_FILES = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md")


class Pi(ExtensionHost):
    name, title, programs = "pi", "pi", ("pi",)
    tested_with = "1.11.0"
    resumes_with = ("pi", "--session")
    events = {event: moment for event, moment in ExtensionHost.events.items() if moment != "subagent"}
    tools = {"bash": "shell", "powershell": "shell", "edit": "edit", "write": "edit", "read": "read"}
    has_git_bash = True
    parent_pattern = rb'"parentSession": ?"[^"]*_([\w-]+)\.jsonl"'
    usual_folder = "~/.pi/agent"
    folder_variable, hooks_name, mcp_name = "PI_CODING_AGENT_DIR", "extensions/carpeos.js", "mcp.json"
    server_defaults = {"exposure": "direct"}  # Otherwise its model reaches the tools only from a script.

    def prompts(self, payload: Payload, turns: list[Turn]) -> list[Turn]:
        """Attached files are in the prompt's own text. They are taken from the history, at the turn's end."""
        from carpeos_adapters.hosts.pi.history import without_attached

        return super().prompts(payload, without_attached(turns, payload.prompt, self.mark_of(payload)))

    def edits_in(self, line: Fields) -> Iterable[tuple[str, list[str]]]:
        from carpeos_adapters.hosts.edits import added_by_replacement

        for given in (call.child("arguments") for call in line.child("message").children("content")):
            for edit in given.children("edits") or [given]:
                yield (given.label("path") or "").removeprefix("@"), added_by_replacement(edit)

    def history(self) -> list[Path]:
        from pathlib import Path

        settings = Fields(parsed_file(str(self.folder / "settings.json")))
        moved = filter(None, (os.environ.get("PI_CODING_AGENT_SESSION_DIR"), settings.label("sessionDir")))
        # A relative one is another folder in each project.
        return [self.folder / "sessions", *map(Path, filter(os.path.isabs, map(os.path.expanduser, moved)))]

    def formats(self) -> Sequence[Format]:
        from carpeos_adapters.hosts.pi.history import SESSION

        return (SESSION,)

    def transcripts(self) -> Iterable[tuple[str, Path]]:
        return ((path.stem.partition("_")[2], path) for each in self.history() for path in each.rglob("*_*.jsonl"))

    def loads(self, includes: Mapping[str, Sequence[str]], folder: str | None) -> set[str]:
        """One file from each folder, the first of `_RULE_FILES` that is there."""
        found = [path for name in reversed(_RULE_FILES) for path in above(named(includes, name), folder)]
        return set({os.path.dirname(path): path for path in found}.values())

    def settings_files(self, project: Path) -> list[Path]:
        return [self.folder / "settings.json"]

    def switches(self, settings: Fields) -> Mapping[str, bool | None]:
        """`pi config` writes such an entry."""
        entries = settings.texts("extensions")
        return {"extensions": any(each[:1] in ("-", "!") and "carpeos.js" in each for each in entries) or None}
