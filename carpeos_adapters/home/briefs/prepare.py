"""Makes the ready briefs from the store."""

import json
from contextlib import suppress

from carpeos.app.context.guard.rules import rulebook_of
from carpeos.app.context.selector import item_of
from carpeos.errors import InvalidInput
from carpeos.memory import Memory
from carpeos.ports import Cache
from carpeos_adapters.home.briefs.lessons import ReadyLessons
from carpeos_adapters.home.briefs.ready import (
    FAMILY,
    PREFIX,
    RULEBOOK,
    Ready,
    address_of,
    cache_name,
    load_ready,
    refs_version_of,
)
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.home.zone_storage import ZoneStorage

# Where sessions lately began. The log may not know these places yet, or may know them by another address.
_VISITED = "visited-1"
_VISITS_KEPT = 32


def prepare_here(memory: Memory, storage: ZoneStorage, address: str) -> Ready:
    """The brief of the project that the memory was opened on."""
    with storage.store.locked():
        visits = [visit for visit in _visited(storage.cache).items() if visit[0] != address][-_VISITS_KEPT:]
        storage.cache.save(_VISITED, json.dumps(dict(visits) | {address: memory.place.path}).encode())
        return _prepare(memory, storage, address, None)


def prepare_all(memory: Memory, storage: ZoneStorage) -> None:
    cache, keyring = storage.cache, storage.keyring
    projects = _visited(cache) | {address: address for address in memory.projects()}
    head, rules = storage.store.head(), Settings(storage.folder.home).folder_rules()
    for address, project in projects.items():
        ready = load_ready(cache, keyring, address)
        if ready is not None and ready.holds_at(head.stamp, rules) and not ready.backlog:
            continue
        # A project that a program gave a mere name may share it with another. No hook asks for those.
        with suppress(InvalidInput):
            _prepare(memory, storage, address, project)
    for name in set(cache.names(FAMILY)) - {
        cache_name(kind, each, keyring) for each in projects for kind in (PREFIX, RULEBOOK)
    }:
        cache.delete(name)


def _visited(cache: Cache) -> dict[str, str]:
    visited: dict[str, str] = json.loads(cache.load(_VISITED) or b"{}")
    # By now a folder may hold another repository.
    return {address: folder for address, folder in visited.items() if address_of(folder) == address}


def _prepare(memory: Memory, storage: ZoneStorage, address: str, project: str | None) -> Ready:
    # Under the lock, the stamp is true of the items, and no erasure comes between reading and saving them.
    with storage.store.locked():
        settings = Settings(storage.folder.home)
        rules = settings.folder_rules()
        records, head = memory.in_force(project=project), storage.store.head()
        met, rulebook = memory.met_by_guard(), cache_name(RULEBOOK, address, storage.keyring)
        storage.cache.save(rulebook, rulebook_of(records, storage.cache.load(rulebook), head=head.stamp))
        ready = Ready.of(
            (item_of(record, met) for record in records),
            head=head.stamp,
            rules=rules,
            backlog=memory.backlog,
            expires_at=min((each.valid_until.timestamp() for each in records if each.valid_until), default=None),
            awaits_merge={place.path: refs_version_of(place.path) for place in memory.unmerged(project=project)},
            handoffs=[list(vars(each).values()) for each in memory.recent_handoffs(project=project)],
            news=memory.news(project=project),
        )
        lessons = memory.fixes(project=project)
        ReadyLessons(storage.cache, storage.keyring, address).save(lessons, [head.stamp, rules], Routes(settings))
        storage.cache.save(cache_name(PREFIX, address, storage.keyring), ready.content)
    return ready
