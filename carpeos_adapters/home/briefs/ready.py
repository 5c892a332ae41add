"""A project's memories in force, kept sealed in the form that a hook reads without opening the store."""

import os
import time
from _collections_abc import Container, Iterable, Iterator

from carpeos import quick_json
from carpeos.app.context.brief import Item, order_for, placings_of
from carpeos.app.context.handoff import HandOff, told_at_start
from carpeos_adapters.crypto.keys import Keyring
from carpeos_adapters.crypto.primitives import blake2b
from carpeos_adapters.git import find_checkout
from carpeos_adapters.storage.cache import SealedCache

FAMILY = "brief-"
PREFIX = f"{FAMILY}7-"
RULEBOOK = f"{FAMILY}guard-2-"
"""Its number changes with what a rule's words ban, so that the rules are compiled again."""
CARRIED = "carried-1"
_NEWS_SECONDS = 7 * 24 * 3600


class Ready:
    """A header line, then an item a line, the most important first. A brief parses only the few that it shows."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        first, *self._lines = content.split(b"\n")
        self._header = quick_json.loads(first)
        self.head: str = self._header["head"]
        self.backlog: int = self._header["backlog"]
        self.basis: str = self._header["basis"]
        self.newest: str | None = self._header.get("newest")
        """The id of what `carpeos undo` takes back, which need not be the latest news."""

    @classmethod
    def of(cls, items: Iterable[Item], **header: object) -> "Ready":
        items = list(items)
        header["placings"] = placings_of(items)
        rows = [header, *(list(vars(item).values()) for item in items)]
        return cls("\n".join(map(quick_json.dumps, rows)).encode())

    def within(self, folder: str) -> "Ready":
        """As a session in that folder is told it."""
        checkout = find_checkout(folder) if self._header["placings"] else None
        here = (checkout.branch, checkout.folder_of(folder)) if checkout else (None, None)
        narrowed = Ready(self.content)
        narrowed._lines = [self._lines[number] for number in order_for(len(self), self._header["placings"], *here)]
        return narrowed

    def handoff_in(self, folder: str, session_id: str, source: str) -> str:
        handoffs = [HandOff(*fields) for fields in self._header["handoffs"]]
        checkout = find_checkout(folder) if handoffs else None
        return told_at_start(handoffs, checkout.branch if checkout else None, session_id, source, time.time())

    @property
    def news(self) -> dict[str, str]:
        """A brief is kept for as long as its project rests, and by then this is old."""
        return self._header["news"] if time.time() - self._header["made_at"] < _NEWS_SECONDS else {}

    @property
    def digest(self) -> str:
        """The same for the same memories and folder rules, however far the log has come."""
        return blake2b(b"\n".join([ascii(self._header["rules"]).encode(), *self._lines]), digest_size=12).hexdigest()

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[Item]:
        return (Item(*quick_json.loads(line)) for line in self._lines)

    def holds_at(self, heads: Container[str | None], rules: object) -> bool:
        """Any later event may be a retraction, so it must be from one of the heads, and by these folder rules."""
        header = self._header
        return (
            self.head in heads
            and rules == header["rules"]
            and (header["expires_at"] is None or time.time() <= header["expires_at"])
            and all(refs_version_of(folder) == version for folder, version in header["awaits_merge"].items())
        )


def refs_version_of(folder: str) -> str | None:
    checkout = find_checkout(folder)
    return checkout.refs_version if checkout else None


def cache_name(prefix: str, private: str, keyring: Keyring) -> str:
    """Keyed, so that nobody can confirm a guess at a project or a session from a file's name."""
    return prefix + blake2b(private.encode(errors="replace"), key=keyring.cache_key, digest_size=12).hexdigest()


def address_of(folder: str) -> str:
    """What a hook can tell of a folder's project without git or the store: its remote, else its path."""
    checkout = find_checkout(folder)
    return (checkout.remote or checkout.path) if checkout else os.path.realpath(folder)


def load_carried(cache: SealedCache) -> tuple[str | None, dict[str, str]]:
    """A head of the log, and the briefs that were found to hold at it: by address, the head that each was made at.

    So a capture in one project rewrites this, and not the briefs of all the others.
    """
    head, made_at = quick_json.loads(cache.load(CARRIED) or b"[null, {}]")
    return head, made_at


def load_ready(cache: SealedCache, keyring: Keyring, address: str) -> Ready | None:
    content = cache.load(cache_name(PREFIX, address, keyring))
    return Ready(content) if content else None
