"""Fills in what this machine knows about a place: its checkout, remote and root commit."""

import json
import os
import time

import attrs

from carpeos.domain.evidence import repair
from carpeos.domain.turn import Place
from carpeos.ports import Cache
from carpeos_adapters.git import Checkout, find_checkout, normalise_remote
from carpeos_adapters.home.worktrees import former_checkout

_ROOT_COMMITS = "root-commits-1"
_FRESH_SECONDS = 5
_MAX_PATH = 4096
_MANIFESTS = (
    *("package.json", "deno.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml", "pom.xml", "build.gradle"),
    *("build.gradle.kts", "Gemfile", "composer.json", "pubspec.yaml", "mix.exs", "Package.swift", "project.json"),
)


class PlaceFinder:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._located: dict[Place, tuple[float, Place]] = {}

    def current(self, folder: str) -> Place:
        checkout = find_checkout(folder)
        return self.locate(Place(path=folder, branch=checkout.branch if checkout else None))

    def locate(self, place: Place) -> Place:
        """A folder that is gone, and was no worktree of a checkout here, stays as it was given."""
        # Remembered for an import's sake, but not so long that a running server misses a new remote.
        now = time.monotonic()
        if place not in self._located or now - self._located[place][0] > _FRESH_SECONDS:
            self._located[place] = (now, self._look_up(place))
        return self._located[place][1]

    def _look_up(self, place: Place) -> Place:
        path = os.path.expanduser(place.path[:_MAX_PATH].replace("\0", ""))
        found = attrs.evolve(place, path=_tidy(path), remote=place.remote and normalise_remote(place.remote))
        checkout = find_checkout(path)
        if checkout is None and not found.remote:
            seen = map(os.path.dirname, json.loads(self._cache.load(_ROOT_COMMITS) or b"{}"))
            checkout = former_checkout(path, place.branch, seen)
        if checkout:
            found = Place(
                path=checkout.path,
                remote=checkout.remote or found.remote,
                root_commit=self._root_commit(checkout),
                worktree=place.worktree or checkout.worktree,
                branch=place.branch,
                folder=(folder := place.folder or checkout.folder_of(path)),
                package=_package_of(checkout.worktree or checkout.path, folder),
            )
        return Place(**{name: value and repair(value) for name, value in attrs.asdict(found).items()})

    def _root_commit(self, checkout: Checkout) -> str | None:
        """Finding it walks the whole history, so it is kept until the repository's configuration changes."""
        known: dict[str, list[str | None]] = json.loads(self._cache.load(_ROOT_COMMITS) or b"{}")
        try:
            version = str(os.stat(os.path.join(checkout.common_folder, "config")).st_mtime_ns)
        except OSError:
            return None
        if (entry := known.get(checkout.common_folder)) and entry[0] == version:
            return entry[1]
        if commit := checkout.ask("rev-list", "--first-parent", "--max-parents=0", "HEAD"):
            self._cache.save(_ROOT_COMMITS, json.dumps(known | {checkout.common_folder: [version, commit]}).encode())
        return commit


def _package_of(root: str, folder: str | None) -> str | None:
    while folder and not any(os.path.exists(os.path.join(root, folder, name)) for name in _MANIFESTS):
        folder = folder.rpartition("/")[0]
    return folder or None


def _tidy(path: str) -> str:
    if os.path.isdir(path) or path.startswith(("./", "../")):
        return os.path.realpath(path)
    return path.rstrip("/\\") or path
