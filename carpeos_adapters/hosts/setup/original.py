"""Notices the hooks of the Node.js CarpeOS, which feed a store of their own."""

from contextlib import suppress
from pathlib import Path

from carpeos.errors import CarpeOSError
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.hosts.setup.documents import Document
from carpeos_adapters.hosts.setup.entries import handlers_in

_OTHER_FILES = (".grok/hooks.json", ".deepseek-build/hooks.json", ".gjc/agent/hooks/carpeos-capture.ts")


def hosts_with_original_hooks() -> list[Host]:
    return [host for host in HOSTS.values() if _has_original_hooks(host.hooks_file)]


def other_files_with_original_hooks() -> list[Path]:
    """Files that setup never edits."""
    paths = (Path.home() / name for name in _OTHER_FILES)
    return [path for path in paths if path.is_file() and (path.suffix == ".ts" or _has_original_hooks(path))]


def _has_original_hooks(path: Path) -> bool:
    with suppress(CarpeOSError):
        return any(handler.is_originals for handler in handlers_in(Document.read(path, allows_comments=True).data))
    return False
