"""The one place that picks adapters."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, cast

import attrs

from carpeos.app.zone import Formation
from carpeos.errors import InvalidInput
from carpeos.memory import Memory
from carpeos.ports import SearchIndex
from carpeos_adapters.crypto.keys import Keyring, open_keyring
from carpeos_adapters.crypto.vault import NaClVault
from carpeos_adapters.git import find_checkout
from carpeos_adapters.home.layout import ZoneFolder, checked_zone, find_home, zones_in
from carpeos_adapters.home.places import PlaceFinder
from carpeos_adapters.home.settings import Settings, switched_off, switched_on
from carpeos_adapters.home.spool import SealedSpool, route_parked
from carpeos_adapters.models.encoder.extractor import load_encoder
from carpeos_adapters.storage.cache import SealedCache
from carpeos_adapters.storage.duckdb_store import DuckDBEventStore

if TYPE_CHECKING:
    from carpeos_adapters.exports.managed import Exporter


@attrs.frozen(kw_only=True)
class OpenZone:
    """A Memory with the parts under it, for the jobs that work on a home's files."""

    memory: Memory
    folder: ZoneFolder
    settings: Settings
    keyring: Keyring
    store: DuckDBEventStore
    vault: NaClVault
    cache: SealedCache
    spool: SealedSpool


@attrs.define(slots=False)
class _LazyIndex:
    """The index needs numpy, which takes longer to import than most commands and hooks take to run."""

    _cache: SealedCache
    _settings: Settings

    @cached_property
    def _index(self) -> SearchIndex:
        from carpeos_adapters.search.embedders import open_embedder, open_reranker
        from carpeos_adapters.search.index import HybridIndex

        embedder = open_embedder(self._settings.text("embedder_model"), self._settings.text("embedder_api_base"))
        return HybridIndex(self._cache, embedder, open_reranker())

    def __getattr__(self, name: str) -> object:
        return getattr(self._index, name)


def open_memory(
    home: str | os.PathLike[str] | None = None,
    *,
    project: str | os.PathLike[str] | None = None,
    trust_zone: str | None = None,
    visible_trust_zones: Iterable[str] = (),
) -> Memory:
    """A Memory on the default adapters. The first use makes the home.

    `home` defaults to `$CARPEOS_HOME` or `~/.carpeos`, and `project`, a name or a path, to the working directory's.
    """
    name = None if project is None else os.fspath(project)
    return open_zone(home, project=name, trust_zone=trust_zone, visible_trust_zones=visible_trust_zones).memory


def open_zone(
    home: str | os.PathLike[str] | None = None,
    *,
    project: str | None = None,
    trust_zone: str | None = None,
    visible_trust_zones: Iterable[str] = (),
    cwd: str | None = None,
    via: str = "library",
    hold_first: bool = False,
    lock_timeout: float = 120,
) -> OpenZone:
    home, cwd = find_home(home), cwd or working_directory()
    settings = Settings(home)
    folder = ZoneFolder(home, zone_of(settings, trust_zone, cwd, project))
    others = sorted({checked_zone(name) for name in visible_trust_zones}.intersection(zones_in(home)) - {folder.zone})
    keyring = open_keyring(folder)
    route_parked(home, settings)
    store = DuckDBEventStore(folder.database, lock_timeout=lock_timeout)
    vault = NaClVault(*keyring.keys, reload=lambda: open_keyring(folder).keys)
    cache = SealedCache(folder.cache, keyring.cache_key)
    spool = SealedSpool(folder, keyring)
    places = PlaceFinder(cache)
    memory = Memory(
        store=store,
        vault=vault,
        cache=cache,
        index=cast("SearchIndex", _LazyIndex(cache, settings)),
        spool=spool,
        extractor=load_encoder(),
        zone=folder.zone,
        place=places.current(cwd),
        project=project,
        locate=places.locate,
        also_reads=[open_zone(home, project=project, trust_zone=name, cwd=cwd, via=via).memory for name in others],
        via=via,
        formation=_formation(hold_first),
        after_erasure=lambda memory: open_exporter(memory, folder).follow_erasure(),
    )
    return OpenZone(
        memory=memory,
        folder=folder,
        settings=settings,
        keyring=keyring,
        store=store,
        vault=vault,
        cache=cache,
        spool=spool,
    )


def open_exporter(memory: Memory, folder: ZoneFolder) -> "Exporter":
    from carpeos_adapters.exports.managed import Exporter

    return Exporter(memory, folder, lambda zone: open_zone(folder.home, trust_zone=zone, cwd=folder.home).memory)


def zone_of(settings: Settings, given: str | None, cwd: str, project: str | None = None) -> str:
    folder = project if project and os.path.isdir(project) else cwd
    checkout = find_checkout(folder)
    return settings.zone_for(given, folder, checkout.path if checkout else None)


def working_directory() -> str:
    try:
        return os.getcwd()
    except OSError as error:
        raise InvalidInput("The working directory no longer exists. Change to another one.") from error


def _formation(hold_first: bool) -> Formation:
    if switched_off("CARPEOS_AGENTIC"):
        return "off"
    return "hold_first" if hold_first or switched_on("CARPEOS_AGENTIC_HOLD_FIRST") else "on"
