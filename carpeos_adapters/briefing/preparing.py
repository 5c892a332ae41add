"""Makes the ready briefs from the store."""

import json
import os
from contextlib import suppress

from carpeos.domain.record import Record
from carpeos.errors import InvalidInput
from carpeos_adapters.briefing.ranking import by_importance
from carpeos_adapters.briefing.ready import PREFIX, Item, Ready, address_of, cache_name, load_ready
from carpeos_adapters.briefing.wording import brief_of
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.wiring import OpenZone

# Where sessions lately began. The log may not know these places yet, or may know them by another address.
_VISITED = "visited-1"
_VISITS_KEPT = 32


def preview(opened: OpenZone, project: str | None) -> str:
    settings = Settings(opened.folder.home)
    folder = project if project is not None else opened.memory.place.path
    if settings.flag("paused") or (os.path.isdir(folder) and settings.excludes(folder)):
        return ""
    return brief_of(_gather(opened, project), int(settings.number("brief_characters"))).text


def prepare_here(opened: OpenZone, address: str) -> Ready:
    """The brief of the project that the zone was opened on."""
    with opened.store.locked():
        visits = [visit for visit in _visited(opened).items() if visit[0] != address][-_VISITS_KEPT:]
        opened.cache.save(_VISITED, json.dumps(dict(visits) | {address: opened.memory.place.path}).encode())
        return _prepare(opened, address, None)


def prepare_all(opened: OpenZone) -> None:
    projects = _visited(opened) | {address: address for address in opened.memory.projects()}
    head = opened.store.head()
    for address, project in projects.items():
        ready = load_ready(opened.cache, opened.keyring, address)
        if ready is not None and ready.holds_at((head.generation, head.position)) and not ready.backlog:
            continue
        # A project that a program gave a mere name may share it with another. No hook asks for those.
        with suppress(InvalidInput):
            _prepare(opened, address, project)
    for name in set(opened.cache.names(PREFIX)) - {cache_name(PREFIX, each, opened.keyring) for each in projects}:
        opened.cache.delete(name)


def _visited(opened: OpenZone) -> dict[str, str]:
    visited: dict[str, str] = json.loads(opened.cache.load(_VISITED) or b"{}")
    # By now a folder may hold another repository.
    return {address: folder for address, folder in visited.items() if address_of(folder) == address}


def _prepare(opened: OpenZone, address: str, project: str | None) -> Ready:
    # Under the lock, the stamp is true of the items, and no erasure comes between reading and saving them.
    with opened.store.locked():
        ready = _gather(opened, project)
        opened.cache.save(cache_name(PREFIX, address, opened.keyring), ready.content)
    return ready


def _gather(opened: OpenZone, project: str | None) -> Ready:
    records = [record for record in opened.memory.list(project=project) if record.zone is None]
    head = opened.store.head()
    expires_at = min((record.valid_until.timestamp() for record in records if record.valid_until), default=None)
    items = map(_item, by_importance(records))
    return Ready.of(items, (head.generation, head.position), opened.memory.backlog, expires_at)


def _item(record: Record) -> Item:
    remarks = {
        "a claim that they accepted": record.kind == "claim",
        "a proposal that they approved": record.source.proposal is not None,
        "all projects": record.scope == "personal",
        "conflicts with another memory": bool(record.conflicts_with),
    }
    remark = ", ".join(text for text, applies in remarks.items() if applies)
    said_at = record.last_said_at.timestamp()
    return Item(record.id, record.kind, said_at, record.statement, remark, record.source.session_id)
