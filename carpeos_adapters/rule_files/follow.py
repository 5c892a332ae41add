"""Starts and stops following rule files. Only what the person names is followed."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import attrs

from carpeos.domain.turn import Place
from carpeos_adapters.git import find_checkout, folder_in
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.places import PlaceFinder
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.home.zone_storage import ZoneStorage
from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.rule_files.checkouts import PARSED, is_excluded, rule_files_in
from carpeos_adapters.rule_files.followed import Listed, followed_list, root_of, whole_checkout
from carpeos_adapters.rule_files.names import is_foreign, layout_of
from carpeos_adapters.rule_files.probes import content_of
from carpeos_adapters.rule_files.reading import leads_elsewhere, read_rule_file


@attrs.frozen
class Finder:
    """From the paths that a person types to rule files, each in its project."""

    _here: Place
    _is_given: bool
    """The person has named that project."""
    _places: PlaceFinder

    def named(self, path: Path) -> list[Listed]:
        """The file itself, or those in a folder. Another repository in that folder keeps its own."""
        if path.is_dir():
            return [each for each in map(self.listed, _walk(path)) if self._is_meant(each, path)]
        listed = self.listed(path)
        is_markdown = path.suffix.lower() in (".md", ".markdown", ".txt")
        is_rule_file = path.is_file() and (layout_of(listed.path) or (is_markdown and self._holds_rules(listed)))
        return [listed] if is_rule_file else []

    def listed(self, path: Path) -> Listed:
        location = os.path.join(os.path.realpath(path.absolute().parent), path.name)
        place = whole_checkout(self._place_of(location))
        real, root = os.path.realpath(location), root_of(place)
        inside = folder_in(root, os.path.dirname(location)) or ("." if os.path.dirname(location) == root else None)
        name = Path(inside, path.name) if inside and layout_of(Path(location).as_posix()) != "notes" else Path(location)
        return Listed(place=place, path=name.as_posix(), target=real if real != location else None)

    def _place_of(self, location: str) -> Place:
        """A file that is in no project, such as the person's own for all their work, is for the current one."""
        path, folder = Path(location), os.path.dirname(location)
        for host in HOSTS.values():
            if host.is_notes(path.as_posix()) and not self._is_given and (owner := host.project_of_notes(path)):
                return self._places.current(owner)
        if any(path.is_relative_to(each.folder.resolve()) or each.is_notes(path.as_posix()) for each in HOSTS.values()):
            return self._here
        if find_checkout(folder):
            return self._places.current(folder)
        is_here = self._is_given or path.is_relative_to(self._here.path) or path.parent == Path.home().resolve()
        return self._here if is_here else self._places.current(folder)

    def _is_meant(self, listed: Listed, folder: Path) -> bool:
        """A host's folder is named for its history. The notes and rules in there have to be named themselves."""
        is_its_own = folder.resolve().name in ("memory", "rules") or not os.path.isabs(listed.path)
        return bool(layout_of(listed.path)) and is_its_own and not leads_elsewhere(attrs.evolve(listed, target=None))

    def _holds_rules(self, listed: Listed) -> bool:
        """A file of any name does when a rule file includes it, or when somebody has shared into it."""
        if b"<!-- carpeos:shared" in content_of(listed.location):
            return True
        files, reached = map(read_rule_file, seen_in(self._here if os.path.isabs(listed.path) else listed.place)), set()
        waiting = [path for file in files for path in file.includes]
        while waiting:
            if (path := waiting.pop()) not in reached:
                reached.add(path)
                waiting += read_rule_file(attrs.evolve(listed, path=path, target=None)).includes
        return listed.path in reached


def seen_in(place: Place) -> list[Listed]:
    """The rule files in a project's checkout, and the notes that assistants keep on it."""
    notes = (each.resolve().as_posix() for host in HOSTS.values() for each in host.notes(place.path))
    return [Listed(place=place, path=path) for path in (*rule_files_in(root_of(place)), *notes)]


def unfollowed_in(folder: str, home: str) -> list[Listed]:
    """For setup, which may run before there is a home."""
    checkout, routes = find_checkout(folder), Routes(Settings(home))
    place = (
        Place(path=checkout.path, remote=checkout.remote, worktree=checkout.worktree)
        if checkout
        else Place(path=folder)
    )
    followed = {
        each.seen_from(place).location for each in followed_list(ZoneFolder(home, routes.zone_for(folder))).read()
    }
    return [each for each in seen_in(place) if each.location not in followed and not is_excluded(each, routes)]


def is_at(named: Listed, path: Path, listed: Listed) -> bool:
    """Whether a followed file is the one named, or lies in the folder named."""
    location = Path(listed.seen_from(named.place).location)
    return location == Path(named.location) or (listed.is_in(named.place) and location.is_relative_to(path.resolve()))


def zone_for(listed: Listed, routes: Routes) -> str | None:
    """None during a pause, and in an excluded folder."""
    return None if is_excluded(listed, routes) else routes.route(root_of(listed.place))


def follow(folder: ZoneFolder, files: Sequence[Listed]) -> None:
    followed_list(folder).change(lambda known: [*_without(known, files), *files])


def unfollow(storage: ZoneStorage, is_meant: Callable[[Listed], bool]) -> list[Listed]:
    """Returns those that were followed."""
    followed = followed_list(storage.folder)
    if meant := [*filter(is_meant, followed.read())]:
        followed.change(lambda known: [each for each in known if each not in meant])
        for name in storage.cache.names(PARSED):
            storage.cache.delete(name)
    return meant


def _without(known: list[Listed], files: Sequence[Listed]) -> Iterator[Listed]:
    return (each for each in known if not any(each.is_same_as(file) for file in files))


def _walk(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(top):
        below = Path(folder).relative_to(top)
        subfolders[:] = sorted(
            each
            for each in subfolders
            if not is_foreign((below / each).as_posix()) and not os.path.exists(os.path.join(folder, each, ".git"))
        )
        paths = (Path(folder, name) for name in sorted(names))
        yield from (each for each in paths if layout_of(each.absolute().as_posix()) and each.is_file())
