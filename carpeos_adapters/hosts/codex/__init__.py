"""Codex."""
# ruff: noqa: RUF012 (`Host` declares its mappings read-only)

from __future__ import annotations

import os

from carpeos_adapters.hosts.host import Host, above, named
from carpeos_adapters.transcripts.fields import Fields, lines_holding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from pathlib import Path

    from carpeos.domain.turn import Mark
    from carpeos_adapters.home.doctor.check import Check
    from carpeos_adapters.hosts.payload import Payload
    from carpeos_adapters.hosts.setup.survey import Wiring
    from carpeos_adapters.transcripts.records import Format

# How the prompts open with which Codex asks for titles and suggestions. Most such sessions are not saved.
_OWN_PROMPTS = (
    "You are a helpful assistant. You will be presented with a user prompt",
    "Generate a concise, single-line task title",
    "# Overview\n\nGenerate 0 to ",
    "You are an expert at upholding safety and compliance standards for Codex",
    "Write a brief catch-up for a user returning to this",
)
_SYSTEM_SETTINGS = ("/etc/codex/requirements.toml", "/etc/codex/managed_config.toml")
_UUID_LENGTH = 36


class Codex(Host):
    name, title, programs = "codex", "Codex", ("codex",)
    tested_with = "0.177.3"
    rule_files = ("AGENTS.md", "AGENTS.override.md")
    resumes_with = ("codex", "resume")
    events = {event: moment for event, moment in Host.events.items() if event != "PostToolUseFailure"}
    events |= {"PreCompact": "close"}
    tools = {"Bash": "shell", "apply_patch": "patch"}
    other_tools = {"exec_command": "shell"}
    other_events = {"AgentTurnComplete": "reply"}  # Its `notify` setting.
    shares_environment = True  # Interactive sessions run in one daemon, which the first of them starts.
    parent_pattern = rb'"forked_from_id": ?"([\w-]+)"'
    folder_variable, hooks_name, mcp_name = "CODEX_HOME", "hooks.json", "config.toml"
    approval_keys = {"default_tools_approval_mode": "approve"}
    # It begins a turn without the tools of a server that takes over a second to start, as ours does on a busy machine.
    server_settings = {"mcp_optional_startup_grace_ms": 8001}

    def sent(self, payload: Payload) -> bool:
        file_name = os.path.basename(payload.transcript.replace("\\", "/"))
        return payload.event == "agentturncomplete" or file_name.startswith("rollout-")

    def mark_of(self, payload: Payload) -> Mark | None:
        if is_its_own(payload.prompt) or (payload.has("transcript_path") and not payload.transcript):
            return "host"
        header = lines_holding(payload.transcript, '"session_meta"', at_start=True)[:1]
        starts = (line.child("payload") for line in lines_holding(payload.transcript, '"turn_trigger"'))
        triggers = {start.label("turn_id"): trigger_of(start) for start in starts}
        return mark_of_turn(
            header[0].child("payload") if header else payload, [*triggers.values()], triggers.get(payload.turn_id, "")
        )

    def edits_in(self, line: Fields) -> Iterable[tuple[str, list[str]]]:
        from carpeos_adapters.hosts.edits import added_by_patch

        return added_by_patch(line.child("payload").text("input"))

    def history(self) -> list[Path]:
        return [self.folder / "sessions", self.folder / "archived_sessions"]

    def formats(self) -> Sequence[Format]:
        from carpeos_adapters.hosts.codex.history import PROMPT_LIST, ROLLOUT

        return ROLLOUT, PROMPT_LIST

    def transcripts(self) -> Iterable[tuple[str, Path]]:
        paths = (path for folder in self.history() for path in folder.rglob("rollout-*"))
        return ((path.name.partition(".json")[0][-_UUID_LENGTH:], path) for path in paths)

    def loads(self, includes: Mapping[str, Sequence[str]], folder: str | None) -> set[str]:
        """One file in each folder from the root down to the session's. It does not follow `@`."""
        overrides = named(includes, "AGENTS.override.md")
        overridden = {each.removesuffix(".override.md") + ".md" for each in overrides}
        return above(overrides | (named(includes, "AGENTS.md") - overridden), folder)

    def settings_files(self, project: Path) -> list[Path]:
        own = (project / ".codex" / "config.toml", self.mcp_file, project / "/etc/codex/config.toml")
        return [*(project / each for each in _SYSTEM_SETTINGS), *own]

    def switches(self, settings: Fields) -> Mapping[str, bool | None]:
        profile = settings.child("profiles").child(settings.label("profile") or "")
        features = (each.child("features").is_set_to(False, "hooks", "codex_hooks") for each in (profile, settings))
        return {
            "features.hooks": next((each for each in features if each is not None), None),
            "allow_managed_hooks_only": settings.is_set_to(True, "allow_managed_hooks_only"),
        }

    def checks(self, wiring: Wiring) -> Iterator[Check]:
        from carpeos_adapters.hosts.codex.trust import check_trust

        yield check_trust(wiring)

    def step_after_setup(self, wiring: Wiring, *, is_rewritten: bool) -> tuple[str, str] | None:
        from carpeos_adapters.hosts.codex.trust import TRUST_STEP, lacks_recorded_trust

        if is_rewritten or lacks_recorded_trust(wiring):
            return f"{TRUST_STEP} Until then Codex runs none of them, and says nothing", "codex"
        return None


def is_its_own(prompt: str) -> bool:
    return prompt.lstrip().startswith(_OWN_PROMPTS)


def trigger_of(task_started: Fields) -> str:
    return task_started.child("turn_attribution").kind("turn_trigger")


def mark_of_turn(header: Fields, all_triggers: Sequence[str], trigger: str) -> Mark | None:
    """The header tells how a session began. A turn's trigger tells when it was resumed in the other way."""
    if trigger == "user":
        return None
    if any(word in trigger + header.kind("thread_source") for word in ("automation", "schedule", "heartbeat")):
        return "scheduled"
    is_scripted = header.kind("source") in ("exec", "mcp") or header.kind("originator", "client").startswith(
        ("codexexec", "codexsdk")
    )
    return "script" if is_scripted or (trigger == "exec" and "user" in all_triggers) else None
