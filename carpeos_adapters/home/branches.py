"""Whether the work of a branch has reached the main line, by a merge, a rebase or a squash."""

import re
from functools import lru_cache

from carpeos.domain.turn import Place
from carpeos.ports import Cache
from carpeos_adapters.git import Checkout, find_checkout

_MAIN_LINES = ("main", "master", "trunk", "develop", "development", "dev")
_MERGED = "merged-commits-1"
_COMMITS_TRIED = 50
_LOG_ENTRY = re.compile(r"^\w+ (\w+) .*> (\d+) [-+]\d+\t(.*)$", re.MULTILINE)
_CHECKOUT = re.compile(r"checkout: moving from \S+ to (\S+)")
_WRITTEN = ("--raw", "--no-abbrev", "--format=%H", "--diff-filter=AM", "--no-renames")


def is_unmerged(cache: Cache, place: Place) -> bool:
    """False for a main line, and for a branch that this machine knows nothing of."""
    if place.branch is None or place.branch in _MAIN_LINES or (checkout := find_checkout(place.path)) is None:
        return False
    default = checkout.read("refs/remotes/origin/HEAD").partition("refs/remotes/origin/")[2]
    names = (
        f"refs/{where}/{name}" for where in ("heads", "remotes/origin") for name in (default, *_MAIN_LINES) if name
    )
    main_lines = tuple(filter(checkout.has_ref, names))
    commits = _commits_on(checkout, place.branch) if main_lines and place.branch != default else None
    if not commits:
        return commits is not None
    merged, (_, tip) = (cache.load(_MERGED) or b"").decode().split(), commits[-1]
    if tip in merged:
        return False
    if _has_arrived(checkout.path, tuple(commits[-_COMMITS_TRIED:]), main_lines, checkout.refs_version):
        cache.save(_MERGED, " ".join([*merged, tip]).encode())
        return False
    return True


def _commits_on(checkout: Checkout, branch: str) -> list[tuple[str, str]] | None:
    """The time and id of each that was made here. A deleted branch has lost its own log, but is still in HEAD's."""
    own = checkout.read(f"logs/refs/heads/{branch}")
    is_known = is_on_it = bool(own)
    commits = []
    for commit, time, action in _LOG_ENTRY.findall(own or checkout.read("logs/HEAD")):
        if moved := _CHECKOUT.match(action):
            is_on_it = moved[1] == branch
            is_known |= is_on_it
        elif is_on_it and action.startswith(("commit:", "commit (amend):")):
            commits.append((time, commit))
    return commits if is_known else None


@lru_cache(maxsize=256)
def _has_arrived(folder: str, commits: tuple[tuple[str, str], ...], main_lines: tuple[str, ...], _version: str) -> bool:
    """A squash or a rebase makes new commits, but keeps the contents of the files."""
    checkout, ids = find_checkout(folder), [commit for _, commit in commits]
    if checkout is None:
        return True
    since = f"--max-age={commits[0][0]}"
    arrived = checkout.ask("log", *_WRITTEN, since, *main_lines), checkout.ask("rev-list", since, *main_lines)
    written = checkout.ask("show", *_WRITTEN, *ids)
    if written is None or None in arrived:
        return True
    return not _objects("\n".join([written, *ids])).isdisjoint(_objects("\n".join(filter(None, arrived))))


def _objects(listing: str) -> set[str]:
    """Each commit's id, and each file that it wrote with the id of the contents."""
    return {
        line.split(" ", 3)[3].replace(" A\t", " M\t") if line[0] == ":" else line
        for line in listing.split("\n")
        if line
    }
