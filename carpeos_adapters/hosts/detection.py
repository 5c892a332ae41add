"""Tells which host ran a hook. Light enough for a hook to import."""

from collections.abc import Mapping

from carpeos_adapters.hosts.markers import CURSOR_VARIABLE, GROK_VARIABLE
from carpeos_adapters.transcripts.fields import Fields, plain

EVENT_NAME = ("hook_event_name", "type", "event", "event_name")

_OTHER_NAMES = {
    "claude": ("claudecode",),
    "codex": ("codexcli",),
    "grok": ("grokbuild",),
    "gemini": ("geminicli",),
    "gjc": ("gajae",),
    "deepseek_build": ("deepseekbuild", "dsb"),
}
_PROVIDERS = {other: name for name, others in _OTHER_NAMES.items() for other in others}


def host_of(payload: Fields, provider: str, environment: Mapping[str, str]) -> str:
    """The host's one name. `provider` is only the hook file's claim: Grok Build and Cursor run other hosts' files.

    A name that is not known here stands as it is.
    """
    claimed = _PROVIDERS.get(plain(provider), provider.strip().lower() or "generic")
    event = payload.kind(*EVENT_NAME)
    if claimed not in ("claude", "cursor", "generic"):
        return claimed
    if GROK_VARIABLE in environment or _speaks_like_grok(payload):
        return "grok"
    if payload.has("cursor_version", "generation_id"):
        return "cursor"
    if event in ("beforeagent", "afteragent"):
        return "gemini"
    transcript = (payload.label("transcript_path") or "").replace("\\", "/")
    if event == "agentturncomplete" or transcript.rpartition("/")[2].startswith("rollout-"):
        return "codex"
    # Variables are inherited, so Claude Code may have this one from the editor that it runs in.
    if CURSOR_VARIABLE in environment and not payload.has("prompt_id") and "/.claude/" not in transcript:
        return "cursor"
    return claimed


def _speaks_like_grok(payload: Fields) -> bool:
    """It alone names its events in snake case and dates them."""
    event = payload.label("hook_event_name") or ""
    return event.islower() and payload.has("timestamp") and not payload.has("generation_id")
