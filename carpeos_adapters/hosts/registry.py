"""The hosts that CarpeOS knows, and which of them ran a hook."""

from _collections_abc import Iterator, Mapping

from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.payload import Payload
from carpeos_adapters.transcripts.fields import plain

_loaded: dict[str, Host] = {}


class _Hosts(Mapping[str, Host]):
    """Given each module's class. A module is imported on first use, so a hook pays for its own host alone."""

    def __init__(self, **classes: str) -> None:
        self.classes = classes

    def __getitem__(self, name: str) -> Host:
        kind = self.classes[name]
        if name not in _loaded:
            _loaded.setdefault(name, getattr(__import__(f"{__package__}.{name}", fromlist=[kind]), kind)())
        return _loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.classes)

    def __len__(self) -> int:
        return len(self.classes)


HOSTS = _Hosts(
    claude="Claude",
    codex="Codex",
    grok="Grok",
    copilot="Copilot",
    gemini="Gemini",
    qwen="Qwen",
    cursor="Cursor",
    opencode="OpenCode",
    pi="Pi",
)
"""Those that setup wires."""
HISTORY_ONLY = _Hosts(vscode="VSCode", cline="Cline", antigravity="Antigravity")
ALL_HOSTS = _Hosts(**HOSTS.classes, **HISTORY_ONLY.classes)

# Their payloads are like Claude Code's, but no document says where their hooks go.
WIRED_BY_HAND = ("gjc", "deepcode", "reasonix", "deepseek_build")
_OTHER_NAMES = {"gajae": "gjc", "dsb": "deepseek_build"}


def host_named(name: str) -> Host:
    """By its name or its title. A name that is not known here stands as it is."""
    if host := HOSTS.get(name := name.strip().lower()):
        return host
    titled = (host for host in HOSTS.values() if plain(host.title) == plain(name))
    return next(titled, Host(_OTHER_NAMES.get(plain(name), name)))


def host_of(payload: Payload, provider: str) -> Host:
    """`provider` is the name on the hook's command line."""
    named = host_named(provider)
    if named.lends_its_hooks or named.name == Host.name:
        return next((host for host in ALL_HOSTS.values() if host.sent(payload)), named)
    return named
