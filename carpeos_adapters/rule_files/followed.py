"""The rule files that the person follows on this device, and those that they have shared into."""

import os

import attrs

from carpeos.domain.project import Projects
from carpeos.domain.turn import Place
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.storage.sealed_list import SealedList


@attrs.frozen(kw_only=True)
class Listed:
    place: Place
    """The checkout in which it was named. It counts for every checkout of that project."""
    path: str
    target: str | None = None
    """What the path was a link to. A link that comes to point elsewhere is another file."""

    def is_in(self, place: Place) -> bool:
        projects = Projects([self.place, place], os.path.realpath(os.path.expanduser("~")))
        return projects.are_nested(projects.key_of(self.place), projects.key_of(place))

    def is_same_as(self, other: "Listed") -> bool:
        is_named_alike = os.path.basename(self.path) == os.path.basename(other.path)
        return is_named_alike and self.is_in(other.place) and self.seen_from(other.place).location == other.location

    def seen_from(self, place: Place) -> "Listed":
        """In that checkout, if it is one of the same repository."""
        is_checkout = os.path.exists(os.path.join(root_of(place), ".git"))
        return attrs.evolve(self, place=place) if is_checkout and self.is_in(place) else self

    @property
    def location(self) -> str:
        return os.path.normpath(os.path.join(root_of(self.place), self.path))


def root_of(place: Place) -> str:
    return place.worktree if place.worktree and os.path.isdir(place.worktree) else place.path


def whole_checkout(place: Place) -> Place:
    """A rule file belongs to no one branch or folder."""
    return attrs.evolve(place, branch=None, folder=None, package=None)


def followed_list(folder: ZoneFolder) -> SealedList[Listed]:
    return SealedList(folder, "rule-files", Listed, "import them again")


def shared_list(folder: ZoneFolder) -> SealedList[Listed]:
    return SealedList(folder, "shared-files", Listed, "share into them again")
