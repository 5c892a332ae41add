"""The hosts that CarpeOS knows, and which of them ran a hook."""

from carpeos_adapters.hosts.antigravity import Antigravity
from carpeos_adapters.hosts.claude import Claude
from carpeos_adapters.hosts.cline import Cline
from carpeos_adapters.hosts.codex import Codex
from carpeos_adapters.hosts.copilot import Copilot
from carpeos_adapters.hosts.cursor import Cursor
from carpeos_adapters.hosts.gemini import Gemini
from carpeos_adapters.hosts.grok import Grok
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.opencode import OpenCode
from carpeos_adapters.hosts.payload import Payload
from carpeos_adapters.hosts.pi import Pi
from carpeos_adapters.hosts.qwen import Qwen
from carpeos_adapters.hosts.vscode import VSCode
from carpeos_adapters.transcripts.fields import plain

HOSTS: dict[str, Host] = {
    host.name: host for host in (Claude(), Codex(), Grok(), Copilot(), Gemini(), Qwen(), Cursor(), OpenCode(), Pi())
}
"""Those that setup wires."""
HISTORY_ONLY: dict[str, Host] = {host.name: host for host in (VSCode(), Cline(), Antigravity())}
ALL_HOSTS = HOSTS | HISTORY_ONLY

# Their payloads are like Claude Code's, but no document says where their hooks go.
WIRED_BY_HAND = ("gjc", "deepcode", "reasonix", "deepseek_build")
_OTHER_NAMES = {plain(host.title): name for name, host in HOSTS.items()} | {"gajae": "gjc", "dsb": "deepseek_build"}


def host_named(name: str) -> Host:
    """A name that is not known here stands as it is."""
    name = _OTHER_NAMES.get(plain(name), name.strip().lower())
    return HOSTS.get(name) or Host(name)


def host_of(payload: Payload, provider: str) -> Host:
    """`provider` is the name on the hook's command line."""
    named = host_named(provider)
    if named.lends_its_hooks or named.name == Host.name:
        return next((host for host in ALL_HOSTS.values() if host.sent(payload)), named)
    return named
