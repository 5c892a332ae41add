"""Puts a `Memory` together from the default adapters."""

import os
from collections.abc import Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING, cast

import attrs

from carpeos.app.author import Principal
from carpeos.app.form import Formation
from carpeos.errors import InvalidInput
from carpeos.memory import Memory
from carpeos.ports import SearchIndex
from carpeos_adapters.home.branches import is_unmerged
from carpeos_adapters.home.copied_erasures import obey_copied_erasures
from carpeos_adapters.home.layout import ZoneFolder, checked_zone, find_home, zones_in
from carpeos_adapters.home.leftovers import delete_kept_aside
from carpeos_adapters.home.places import PlaceFinder
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings, switched_off, switched_on
from carpeos_adapters.home.spool import route_parked
from carpeos_adapters.home.zone_routing import ZoneRouting
from carpeos_adapters.home.zone_storage import ZoneStorage, open_storage
from carpeos_adapters.models.encoder.extractor import load_encoder
from carpeos_adapters.rule_files.checkouts import DiskCheckouts
from carpeos_adapters.storage.cache import OverflowingCache, SealedCache

if TYPE_CHECKING:
    from carpeos_adapters.exports.managed import Exporter


HOOK = Principal("recorder", "hook")
_PERSON = Principal("person")


@attrs.define(slots=False)
class _LazyIndex:
    """The index needs numpy, which takes longer to import than most commands and hooks take to run."""

    _cache: SealedCache
    _settings: Settings

    @cached_property
    def _index(self) -> SearchIndex:
        from carpeos_adapters.search.embedders import open_embedder
        from carpeos_adapters.search.index import HybridIndex

        embedder = open_embedder(self._settings.text("embedder_model"), self._settings.text("embedder_api_base"))
        return HybridIndex(OverflowingCache(self._cache), embedder)

    def __getattr__(self, name: str) -> object:
        return getattr(self._index, name)


def open_memory(
    home: str | os.PathLike[str] | None = None,
    *,
    project: str | os.PathLike[str] | None = None,
    trust_zone: str | None = None,
    visible_trust_zones: Iterable[str] = (),
    principal: Principal = _PERSON,
    cwd: str | os.PathLike[str] | None = None,
) -> Memory:
    """A Memory on the default adapters. The first use makes the home.

    `home` defaults to `$CARPEOS_HOME` or `~/.carpeos`, and `project`, a name or a path, to that of `cwd`, which is
    the working directory by default.
    """
    name, folder = None if project is None else os.fspath(project), None if cwd is None else os.fspath(cwd)
    outlook = Outlook(name, trust_zone, tuple(visible_trust_zones), folder or working_directory())
    return memory_on(open_storage(outlook.zone_in(find_home(home))), outlook, principal)


@attrs.frozen
class Outlook:
    """Where a Memory is seen from."""

    project: str | None = None
    trust_zone: str | None = None
    visible_trust_zones: tuple[str, ...] = ()
    cwd: str = attrs.Factory(lambda: working_directory())

    @property
    def folder(self) -> str:
        return self.project if self.project and os.path.isdir(self.project) else self.cwd

    @property
    def is_on_a_folder(self) -> bool:
        """A relative path may also be a project's name."""
        return self.folder == self.project and os.path.isabs(self.folder)

    def zone_in(self, home: str) -> ZoneFolder:
        return ZoneFolder(home, Routes(Settings(home), self.trust_zone).zone_for(self.folder))


def memory_on(storage: ZoneStorage, outlook: Outlook, principal: Principal, *, hold_first: bool = False) -> Memory:
    folder, places = storage.folder, PlaceFinder(storage.cache)
    settings = Settings(folder.home)
    route_parked(folder.home, settings)
    routing = routing_for(storage, outlook, principal, places)
    others = {checked_zone(name) for name in outlook.visible_trust_zones}.intersection(zones_in(folder.home))
    memory = Memory(
        store=storage.store,
        vault=storage.vault,
        cache=storage.cache,
        index=cast("SearchIndex", _LazyIndex(storage.cache, settings)),
        spool=storage.spool,
        extractor=load_encoder(),
        routing=routing,
        checkouts=DiskCheckouts(storage),
        zone=folder.zone,
        place=places.current(outlook.folder if outlook.is_on_a_folder else outlook.cwd),
        project=None if outlook.is_on_a_folder else outlook.project,
        locate=places.locate,
        is_unmerged=partial(is_unmerged, storage.cache),
        user_home=os.path.realpath(os.path.expanduser("~")),
        also_reads=[
            open_memory(folder.home, project=outlook.project, trust_zone=name, principal=principal, cwd=outlook.cwd)
            for name in sorted(others - {folder.zone})
        ],
        principal=principal,
        formation=_formation(hold_first),
        brief_characters=lambda: int(Settings(folder.home).number("brief_characters")),
        after_erasure=lambda memory: _follow_erasure(memory, folder, principal),
        after_withdrawal=lambda memory: open_exporter(memory, folder).catch_up(),
        prepare=lambda memory: _prepare(memory, storage),
    )
    routing.opened_on = memory.place
    obey_copied_erasures(memory, storage)
    return memory


def whole_zone(storage: ZoneStorage) -> Memory:
    """For upkeep, which is in no project and decides nothing."""
    return memory_on(storage, Outlook(trust_zone=storage.folder.zone, cwd=storage.folder.home), HOOK)


def routing_for(storage: ZoneStorage, outlook: Outlook, principal: Principal, places: PlaceFinder) -> ZoneRouting:
    # An agent works where it runs, whichever project it names.
    is_elsewhere = outlook.project is not None and principal.kind != "agent"
    opened_in = {outlook.folder, outlook.cwd} - (
        {outlook.cwd} if is_elsewhere and outlook.project != outlook.cwd else set()
    )
    return ZoneRouting(storage.folder, outlook.trust_zone, places, tuple(map(os.path.abspath, opened_in)))


def open_exporter(memory: Memory, folder: ZoneFolder) -> "Exporter":
    from carpeos_adapters.exports.managed import Exporter

    return Exporter(memory, folder, lambda zone: open_memory(folder.home, trust_zone=zone, cwd=folder.home))


def _prepare(memory: Memory, storage: ZoneStorage) -> None:
    from carpeos_adapters.home.briefs.prepare import prepare_all

    prepare_all(memory, storage)


def _follow_erasure(memory: Memory, folder: ZoneFolder, principal: Principal) -> None:
    if principal.kind == "agent":
        # The exports are the person's, and hold what an agent may not be shown.
        memory = whole_zone(open_storage(folder))
    delete_kept_aside(folder)
    open_exporter(memory, folder).catch_up()


def working_directory() -> str:
    try:
        return os.getcwd()
    except OSError as error:
        raise InvalidInput("The working directory no longer exists. Change to another one.") from error


def _formation(hold_first: bool) -> Formation:
    if switched_off("CARPEOS_AGENTIC"):
        return "off"
    return "hold_first" if hold_first or switched_on("CARPEOS_AGENTIC_HOLD_FIRST") else "on"
