"""Whether the person has trusted our hooks in Codex. We read that, and never write it."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from carpeos.errors import CarpeOSError
from carpeos_adapters.home.doctor.check import Check
from carpeos_adapters.home.doctor.rpc import NoAnswer, peer
from carpeos_adapters.hosts.setup.documents import Document
from carpeos_adapters.hosts.setup.entries import Handler
from carpeos_adapters.hosts.setup.plugin import PLUGIN
from carpeos_adapters.hosts.setup.survey import Wiring

TRUST_STEP = 'Start Codex and trust the CarpeOS hooks when it says "Hooks need review".'
_NAME = "Codex trust"
_SECONDS = 20


def check_trust(wiring: Wiring) -> Check:
    untrusted = Check(_NAME, "warning", f"Codex skips our hooks until you trust them. {TRUST_STEP}", "codex")
    if wiring.hooks and (unknown := wiring.hooks_file_keys - {"hooks", "description"}):
        return Check(_NAME, "failure", f"Codex rejects all of {wiring.host.hooks_file} for its key `{min(unknown)}`.")
    if lacks_recorded_trust(wiring):
        return untrusted
    try:
        return Check(_NAME, "ok", "Codex runs our hooks.") if _codex_runs_them(wiring) else untrusted
    except (NoAnswer, LookupError, TypeError):
        message = "Trust is recorded, but `codex app-server` could not be asked whether it still holds."
        return Check(_NAME, "warning", message, "codex")


def lacks_recorded_trust(wiring: Wiring) -> bool:
    """Recorded trust may be for an earlier command line, which only Codex can tell."""
    with suppress(CarpeOSError, LookupError, TypeError):
        recorded = list(Document.read(wiring.host.mcp_file).data["hooks"]["state"])
        return not _are_all_among(wiring, recorded)
    return True


def _codex_runs_them(wiring: Wiring) -> bool:
    with peer([shutil.which("codex") or "codex", "-c", "analytics.enabled=false", "app-server"], _SECONDS) as codex:
        codex.request("initialize", clientInfo={"name": "carpeos-doctor", "version": "1"})
        listed = codex.request("hooks/list", cwds=[str(Path.home())])["data"][0]["hooks"]
    running = [
        hook["key"]
        for hook in listed
        if hook["source"] in ("user", "plugin") and hook["enabled"] and hook["trustStatus"] == "trusted"
    ]
    return _are_all_among(wiring, running)


def _are_all_among(wiring: Wiring, keys: list[str]) -> bool:
    """A key begins with its file's path or its plugin's name. The plugin's hooks count only without setup's."""
    own = [key for key in keys if key.startswith(f"{PLUGIN}:") == (not wiring.hooks)]
    return all(any(key.endswith(_key_ending(each)) for key in own) for each in wiring.hooks or wiring.plugin_hooks)


def _key_ending(handler: Handler) -> str:
    event = re.sub("(?<=.)(?=[A-Z])", "_", handler.event).lower()
    return f"hooks.json:{event}:{handler.position[0]}:{handler.position[1]}"
