"""What the page asks for and does. Each function takes the request's fields and returns JSON."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from carpeos.app.filters import Filters
from carpeos.domain.record import IN_FORCE, Record
from carpeos.errors import InvalidInput
from carpeos.memory import Memory
from carpeos_adapters.home.forget import forget, plan_forgetting
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.home.sync.run import ZoneSync
from carpeos_adapters.wiring import HOOK, Outlook, memory_on
from carpeos_cli.viewer.reviewing import perform, waiting
from carpeos_cli.viewer.shapes import Json, card, details, row

PAGE = 100
ALL_PROJECTS = "*"
_RANKED = 30
_SEARCHED = ("active", "accepted", "held", "draft", "conflicted", "outdated", "expired", "retracted")


class Served(NamedTuple):
    memory: Memory
    sync: ZoneSync
    folder: str | None = None
    """Where the viewer was started, which a rule may exclude though the rest of its project is not."""


class Fields(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return ""

    @property
    def filters(self) -> Filters:
        return {"all_projects": True} if self["project"] == ALL_PROJECTS else {"project": self["project"] or None}


def overview(served: Served, fields: Fields) -> Json:
    memory = served.memory
    here, projects = memory.project, memory.projects()
    namesakes = Counter(projects.values())
    here_key = memory.place.remote or memory.place.path
    if here_key not in projects:
        here_key = next((key for key, name in projects.items() if name == here), here_key)
    return {
        "zone": memory.zone,
        "here": here_key,
        "projects": [
            {"key": key, "name": name if namesakes[name] == 1 else f"{name} ({key})"}
            for key, name in sorted(projects.items(), key=lambda pair: pair[1].casefold())
        ],
        "kinds": Counter(record.kind for record in memory.list(**fields.filters)),
        "waiting": len(waiting(memory, **fields.filters)),
        "reversals": len(memory.list(status="outdated", **fields.filters)),
        "is_empty": not memory.list(status=_SEARCHED, all_projects=True, limit=1),
        "backlog": memory.backlog,
    }


def records(served: Served, fields: Fields) -> Json:
    """A page of one list, from `offset` on."""
    found = _listed(served.memory, fields)
    start = int(fields["offset"]) if fields["offset"].isdecimal() and len(fields["offset"]) < 10 else 0
    page = found[start : start + PAGE]
    rows: dict[str, Json] = {record.id: row(served.memory, record) | {"replaces": []} for record in page}
    for earlier in found:
        if earlier.replaced_by in rows:
            rows[earlier.replaced_by]["replaces"].append(card(earlier))
    return {"total": len(found), "rows": list(rows.values())}


def brief(served: Served, fields: Fields) -> Json:
    project = fields.filters.get("project")
    text = served.memory.brief(project=project)
    return {"text": text, "silence": None if text else _why_silent(served, project)}


def act(served: Served, fields: Fields) -> Json:
    action, record = perform(served.memory, fields["id"], fields["action"], fields["text"])
    return {"message": action.done, "memory": card(record)}


def preview_forgetting(served: Served, fields: Fields) -> Json:
    plan = plan_forgetting(served.memory, served.sync, fields["id"])
    shown = {"memories": plan.memories, "turns": (*plan.turns, *plan.echoes), "revived": plan.revived}
    return {name: [card(record) for record in each] for name, each in shown.items()} | {"ids": " ".join(plan.ids)}


def forget_as_planned(served: Served, fields: Fields) -> Json:
    plan = plan_forgetting(served.memory, served.sync, fields["id"])
    if not set(fields["ids"].split()).issuperset(plan.ids):
        raise InvalidInput("More would be erased than you were shown, so nothing was. Try again.")
    return {"lines": list(forget(served.memory, served.sync, plan).lines())}


Route = Callable[[Served, Fields], Json]
READS: Mapping[str, Route] = {
    "/api/overview": overview,
    "/api/records": records,
    "/api/memory": lambda served, fields: details(served.memory, fields["id"]),
    "/api/brief": brief,
    "/api/forget": preview_forgetting,
}
WRITES: Mapping[str, Route] = {"/api/act": act, "/api/forget": forget_as_planned}


def _why_silent(served: Served, project: str | None) -> str | None:
    storage = served.sync.storage
    routes = Routes(Settings(storage.folder.home))
    if routes.is_paused():
        return "paused"
    place = (memory_on(storage, Outlook(project), HOOK) if project else served.memory).place
    folders = (place.path, place.worktree, served.folder if place == served.memory.place else None)
    return "excluded" if routes.excludes(*(each for each in folders if each and os.path.isabs(each))) else None


def _listed(memory: Memory, fields: Fields) -> list[Record]:
    filters = fields.filters
    match fields["list"]:
        case "force":
            return [record for record in memory.list(status=IN_FORCE, **filters) if fields["kind"] in ("", record.kind)]
        case "review":
            return waiting(memory, **filters)
        case "outdated" | "rejected" as status:
            return memory.list(status=status, **filters)
        case "timeline":
            return memory.timeline(**filters)[::-1]
        case "search":
            return _search(memory, fields["query"], filters)
        case "turns":
            return memory.search(fields["query"], limit=PAGE, **filters | {"kind": "evidence"})
    raise InvalidInput("There is no such list.")


def _search(memory: Memory, query: str, filters: Filters) -> list[Record]:
    """The index knows whole words only, so what holds the letters typed so far is found by a scan, and leads."""
    words = query.casefold().split()
    ranked = memory.search(query, limit=_RANKED, include_held=True, include_outdated=True, **filters)
    rank = {record.id: index for index, record in enumerate(ranked)}
    literal = [each for each in memory.list(status=_SEARCHED, **filters) if _holds(each.statement.casefold(), words)]
    literal.sort(key=lambda record: (record.status not in IN_FORCE, rank.get(record.id, _RANKED)))
    return list({record.id: record for record in (*literal, *ranked)}.values())


def _holds(text: str, words: list[str]) -> bool:
    return all(word in text for word in words)
