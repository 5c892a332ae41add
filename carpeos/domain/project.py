"""Which places are one project.

A project is known by its remote, else its root commit, else its path. Places are compared when reading, so a
repository that gains a remote, changes it or moves keeps its memory, while two that only share a name stay apart.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from operator import attrgetter

from carpeos.domain.disjoint_sets import DisjointSets
from carpeos.domain.ids import derive_id
from carpeos.domain.regexes import lazy_regex
from carpeos.domain.turn import Place, Reach

PERSONAL = "personal"
"""In place of a project's key, for what applies in all of them."""
_SEPARATOR = lazy_regex(r"[\\/]+")
_HOME = lazy_regex(r"/root|(?:[a-z]:|/mnt/.)?/(?:home|users)/[^/]+")
# Folders whose subfolders have nothing to do with each other.
_GENERAL = lazy_regex(
    r"(?:[a-z]:)?(?:/[^/]*)?|(?:[a-z]:|/mnt/.)?/(?:home|users|mnt|media|volumes|var|private)/[^/]+"
    r"|.*/(?:desktop|documents|downloads|dropbox|onedrive|code|dev|git|github|projects|repos|work|workspaces?|te?mp)"
)


@lru_cache(maxsize=4096)
def place_key(place: Place) -> str:
    return derive_id("plc", _strongest_signal(place))


@lru_cache(maxsize=4096)
def facet_of(place: Place) -> str:
    """Unlike a place's key, it tells checkouts, worktrees and branches apart."""
    parts = (place.path, place.remote, place.root_commit, place.worktree, place.branch)
    return derive_id("fct", *(part or "" for part in parts))


class Projects:
    def __init__(self, places: Iterable[Place], user_home: str | None = None) -> None:
        self._user_home = user_home
        self._places = sorted(set(places), key=repr)
        self._remotes = DisjointSets()
        self._remote_of_checkout: dict[tuple[str, str | None], str] = {}
        self._by_root: dict[str, set[str]] = defaultdict(set)
        self._by_path: dict[str, set[str]] = defaultdict(set)
        self._known: dict[Place, str] = {}
        self._held_by: dict[str, list[str]] = {}
        self._join_remotes()
        for place in self._places:
            if place.remote or place.root_commit:
                for folder in filter(None, (place.path, place.worktree)):
                    self._by_path[folder].add(self.key_of(place))
        self._members: dict[str, list[Place]] = defaultdict(list)
        for place in self._places:
            self._members[self.key_of(place)].append(place)

    def key_of(self, place: Place) -> str:
        if place not in self._known:
            self._known[place] = self._derive(place)
        return self._known[place]

    def name_of(self, place: Place) -> str:
        signal, _, value = self.key_of(place).partition(":")
        if signal == "remote":
            return value.partition("/")[2] or value
        return _folder_name(self.places_of(place)[0].path)

    def places_of(self, place: Place) -> list[Place]:
        return self._members.get(self.key_of(place)) or [place]

    def family_of(self, key: str) -> str:
        """Outside git, the key of the highest known folder that holds this one. For any other key, itself."""
        return self._holders(key)[-1]

    def are_nested(self, one: str, other: str) -> bool:
        """Whether two keys are the same, or of folders outside git of which one holds the other."""
        return one == other or one in self._holders(other) or other in self._holders(one)

    def is_regrouped_by(self, place: Place) -> bool:
        """Whether adding the place would change which of the others are of its project."""
        checkout = attrgetter("path", "remote", "root_commit")
        if checkout(place) in map(checkout, self._places):
            return False
        wider = Projects([*self._places, place], self._user_home)
        return any(self._are_together(place, each) != wider._are_together(place, each) for each in self._places)

    def all(self) -> list[Place]:
        """One place for each project."""
        return [max(places, key=lambda place: bool(place.remote)) for places in self._members.values()]

    def named(self, name: str) -> list[Place]:
        """One place for each project that goes by the name; a full name beats a last part or a folder's name."""
        full, short = self._names
        return full.get(name.casefold()) or short.get(name.casefold(), [])

    @cached_property
    def _names(self) -> tuple[dict[str, list[Place]], dict[str, list[Place]]]:
        full: dict[str, list[Place]] = defaultdict(list)
        short: dict[str, list[Place]] = defaultdict(list)
        for project in self.all():
            for name in {each.casefold() for each in (self.name_of(project), project.remote) if each}:
                full[name].append(project)
            labels = (label for place in self.places_of(project) for label in (place.remote, place.path) if label)
            for name in {_folder_name(label).casefold() for label in labels}:
                short[name].append(project)
        return full, short

    def _are_together(self, one: Place, other: Place) -> bool:
        return self.are_nested(self.key_of(one), self.key_of(other))

    def _holders(self, key: str) -> list[str]:
        if key not in self._held_by:
            above = self._folders_above(key.removeprefix("path:")) if key.startswith("path:") else ()
            self._held_by[key] = [key, *(each for folder in above if (each := f"path:{folder}") in self._members)]
        return self._held_by[key]

    def _folders_above(self, path: str) -> Iterator[str]:
        for separator in reversed(list(_SEPARATOR.finditer(path))):
            folder = path[: separator.start()]
            is_general = folder == self._user_home or _GENERAL.fullmatch(folder.lower().replace("\\", "/"))
            if not is_general or (folder in self._by_path and not self._is_a_home(folder)):
                yield folder

    def _is_a_home(self, folder: str) -> bool:
        """A repository there holds dotfiles, and none of the folders that lie beside them."""
        return folder == self._user_home or bool(_HOME.fullmatch(folder.lower().replace("\\", "/")))

    def _join_remotes(self) -> None:
        checkouts = [(place, place.remote) for place in self._places if place.remote]
        for place, remote in checkouts:
            first = self._remote_of_checkout.setdefault((place.path, place.root_commit), remote)
            if place.root_commit:
                self._remotes.join(first, remote)
        for place, remote in checkouts:
            if place.root_commit:
                self._by_root[place.root_commit].add(self._remotes.find(remote))

    def _derive(self, place: Place) -> str:
        remote = place.remote or self._remote_of_checkout.get((place.path, place.root_commit))
        if not remote and place.root_commit and len(self._by_root[place.root_commit]) == 1:
            (remote,) = self._by_root[place.root_commit]
        if remote:
            return f"remote:{self._remotes.find(remote)}"
        if not place.root_commit:
            for folder in (place.path, *self._folders_above(place.path)):
                if len(self._by_path.get(folder, ())) == 1:
                    return next(iter(self._by_path[folder]))
        return _strongest_signal(place)


def _strongest_signal(place: Place) -> str:
    if place.remote:
        return f"remote:{place.remote}"
    return f"commit:{place.root_commit}" if place.root_commit else f"path:{place.path}"


@lru_cache(maxsize=4096)
def _folder_name(path: str) -> str:
    return _SEPARATOR.split(path.rstrip("\\/"))[-1] or path


def scope_key(project: str | None, is_personal: bool, reach: Reach | None) -> str | None:
    """Memories outdate and repeat each other only under one key, so a branch's or a folder's rule touches no other."""
    if is_personal:
        return PERSONAL
    return f"part:{project}\n{reach.branch or ''}\n{reach.path or ''}" if project and reach else project
