"""What a checkout adds to its project's brief: marks on memories, and the lines of followed files.

A few are kept for each project, so branches and worktrees whose files differ each find their own.
"""

import os
from collections.abc import Sequence

from carpeos import quick_json
from carpeos.app.context.file_lines import FileLine
from carpeos_adapters.crypto.keys import Keyring
from carpeos_adapters.git import find_checkout
from carpeos_adapters.home.briefs.ready import FAMILY, Ready, cache_name
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.rule_files.probes import probe
from carpeos_adapters.storage.cache import SealedCache

INSPECTED = f"{FAMILY}inspected-1-"
_KEPT = 4


class Inspected:
    def __init__(self, content: bytes = b"[null, [], {}, {}]\t[]") -> None:
        self.content = content
        header, _, self._lines = content.partition(b"\t")
        self.marks: dict[str, str]
        self.basis, self._fingerprint, self.marks, self._includes = quick_json.loads(header)

    @classmethod
    def of(
        cls, ready: Ready, fingerprint: object, marks: object, includes: object, lines: Sequence[FileLine]
    ) -> "Inspected":
        rows = [list(vars(line).values()) for line in lines]
        return cls("\t".join(map(quick_json.dumps, ([ready.digest, fingerprint, marks, includes], rows))).encode())

    def lines_for(self, host: Host, folder: str | None) -> list[FileLine]:
        """Those that the host does not load itself."""
        lines = [FileLine(*row) for row in quick_json.loads(self._lines)]
        loaded = host.loads(self._includes, folder) if lines else set()
        return [each for each in lines if loaded.isdisjoint(each.paths)]

    def holds_in(self, root: str) -> bool:
        return all(probe(root, path, aspect) == result for path, aspect, result in self._fingerprint)


class Inspections:
    """Those of one project, the newest first."""

    def __init__(self, cache: SealedCache, keyring: Keyring, address: str, ready: Ready) -> None:
        self._cache, self._name = cache, cache_name(INSPECTED, address, keyring)
        stored = map(Inspected, (cache.load(self._name) or b"").splitlines())
        digest = ready.digest
        self._kept = [each for each in stored if each.basis == digest]

    def holding_in(self, folder: str) -> Inspected | None:
        checkout = find_checkout(folder)
        root = checkout.root if checkout else os.path.realpath(folder)
        return next((each for each in self._kept if each.holds_in(root)), None)

    def __bool__(self) -> bool:
        return bool(self._kept)

    def add(self, inspected: Inspected) -> None:
        self._cache.save(self._name, b"\n".join(each.content for each in [inspected, *self._kept][:_KEPT]))
