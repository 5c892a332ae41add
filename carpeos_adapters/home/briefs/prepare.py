"""Makes the ready briefs from the store."""

import json
import time
from contextlib import suppress

from carpeos.app.context.guard.rules import rulebook_of
from carpeos.codec import converter
from carpeos.domain.policies.bans import Bans, bans_in
from carpeos.domain.record import Record
from carpeos.errors import InvalidInput
from carpeos.memory import Memory
from carpeos.ports import Cache, Head
from carpeos_adapters.home.briefs.inspected import INSPECTED, Inspected, Inspections
from carpeos_adapters.home.briefs.lessons import ReadyLessons
from carpeos_adapters.home.briefs.ready import (
    CARRIED,
    FAMILY,
    PREFIX,
    RULEBOOK,
    Ready,
    address_of,
    cache_name,
    load_carried,
    load_ready,
    refs_version_of,
)
from carpeos_adapters.home.briefs.terms import TERMS, ReadyTerms
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.home.zone_storage import ZoneStorage
from carpeos_adapters.rule_files.checkouts import FINDINGS

# Where sessions lately began. The log may not know these places yet, or may know them by another address.
_VISITED = "visited-1"
_VISITS_KEPT = 32
_BANS = f"{RULEBOOK}bans-"


def prepare_here(memory: Memory, storage: ZoneStorage, address: str) -> Ready:
    """The brief of the project that the memory was opened on."""
    with storage.store.locked():
        visits = [visit for visit in _visited(storage.cache).items() if visit[0] != address][-_VISITS_KEPT:]
        storage.cache.save(_VISITED, json.dumps(dict(visits) | {address: memory.place.path}).encode())
        return _prepare(memory, storage, address, None)


def prepare_all(memory: Memory, storage: ZoneStorage) -> None:
    cache, keyring = storage.cache, storage.keyring
    projects = _visited(cache) | {address: address for address in memory.projects()}
    for address, project in _outdated(memory, storage, projects).items():
        with suppress(InvalidInput):
            ready = _prepare(memory, storage, address, project)
            # When the checkout alone has changed, the session that starts in it sees to that.
            if not Inspections(cache, keyring, address, ready):
                inspect(memory, storage, address, ready, project)
    for name in set(cache.names(FAMILY)) - {
        cache_name(kind, each, keyring) for each in projects for kind in (PREFIX, RULEBOOK, _BANS, INSPECTED, TERMS)
    }:
        cache.delete(name)


def inspect(memory: Memory, storage: ZoneStorage, address: str, ready: Ready, project: str | None = None) -> None:
    """Sets the brief beside the checkout. Git is asked without the lock."""
    cache = storage.cache
    found, generation = memory.check(project=project, thorough=False), Head.of(ready.head).generation
    includes = {file.path: file.includes for file in found.files}
    with storage.store.locked():
        if storage.store.head().generation != generation:
            # An erasure came between, and these may hold what it erased.
            for name in cache.names(FINDINGS):
                cache.delete(name)
        elif found.fingerprint or project is None:
            inspected = Inspected.of(ready, found.fingerprint, found.marks, includes, found.lines)
            Inspections(cache, storage.keyring, address, ready).add(inspected)


def inspect_again(memory: Memory, storage: ZoneStorage) -> None:
    """For the project that the memory was opened on, after a change that the log does not show."""
    address = memory.place.remote or memory.place.path
    inspect(memory, storage, address, prepare_here(memory, storage, address))


def _outdated(memory: Memory, storage: ZoneStorage, projects: dict[str, str]) -> dict[str, str]:
    """The projects whose briefs must be made again. The others are noted as holding at the new head."""
    outdated, spared = {}, {}
    with storage.store.locked():
        changes, (carried_to, made_at) = memory.changes(), load_carried(storage.cache)
        head, rules = storage.store.head().stamp, Settings(storage.folder.home).folder_rules()
        for address, project in projects.items():
            # A project that a program gave a mere name may share it with another. No hook asks for those.
            with suppress(InvalidInput):
                if changes.is_known_only_from_within(project):
                    continue  # A hook that runs there makes its brief.
                ready = load_ready(storage.cache, storage.keyring, address)
                if ready is None or ready.backlog or not ready.holds_at([ready.head], rules):
                    outdated[address] = project
                    continue
                held_at = carried_to if carried_to and made_at.get(address) == ready.head else ready.head
                if held_at == head or (not memory.backlog and changes.spare(project, held_at, ready.basis)):
                    spared[address] = ready.head
                else:
                    outdated[address] = project
        if (head, spared) != (carried_to, made_at):
            storage.cache.save(CARRIED, json.dumps([head, spared]).encode())
    return outdated


def _visited(cache: Cache) -> dict[str, str]:
    visited: dict[str, str] = json.loads(cache.load(_VISITED) or b"{}")
    # By now a folder may hold another repository.
    return {address: folder for address, folder in visited.items() if address_of(folder) == address}


def _prepare(memory: Memory, storage: ZoneStorage, address: str, project: str | None) -> Ready:
    # Under the lock, the stamp is true of the items, and no erasure comes between reading and saving them.
    with storage.store.locked():
        settings = Settings(storage.folder.home)
        rules = settings.folder_rules()
        basis = memory.changes().basis(project)
        briefing = memory.briefing(project=project)
        head = storage.store.head()
        _save_rulebook(briefing.records, storage, address, head.stamp)
        ready = Ready.of(
            briefing.items(),
            head=head.stamp,
            made_at=time.time(),
            basis=basis,
            rules=rules,
            backlog=memory.backlog,
            expires_at=end.timestamp() if (end := briefing.holds_until()) else None,
            awaits_merge={place.path: refs_version_of(place.path) for place in briefing.unmerged()},
            handoffs=[list(vars(each).values()) for each in briefing.handoffs()],
            news=(news := briefing.news()),
            newest=newest.id if news and (newest := briefing.newest()) else None,
        )
        lessons = briefing.lessons()
        ReadyLessons(storage.cache, storage.keyring, address).save(lessons, head.stamp, rules)
        storage.cache.save(cache_name(PREFIX, address, storage.keyring), ready.content)
        ReadyTerms(storage.cache, storage.keyring, address).save(item.statement for item in ready)
    return ready


def _save_rulebook(records: list[Record], storage: ZoneStorage, address: str, head: str) -> None:
    """To read a rule's words is slow, so what each bans is kept for the next time that another rule changes."""
    cache = storage.cache
    rulebook, bans = (cache_name(kind, address, storage.keyring) for kind in (RULEBOOK, _BANS))
    known, used = json.loads(cache.load(bans) or b"{}"), {}

    def read(statement: str) -> Bans:
        used[statement] = known[statement] if statement in known else converter.unstructure(bans_in(statement))
        return converter.structure(used[statement], Bans)

    cache.save(rulebook, rulebook_of(records, cache.load(rulebook), read, head=head))
    if used:
        cache.save(bans, json.dumps(used, default=sorted).encode())
