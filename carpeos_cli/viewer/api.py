"""What the page asks for and does. Each function takes the request's fields and returns JSON."""

from collections import Counter
from collections.abc import Callable, Mapping

from carpeos.app.accepted import folded
from carpeos.app.sessions import PREFIX as SESSION_PREFIX
from carpeos.errors import InvalidInput
from carpeos_adapters.home import open_turns
from carpeos_adapters.home.forget import copies_left, forget, plan_forgetting
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.wiring import HOOK, Outlook, memory_on
from carpeos_cli.silence import why_silent
from carpeos_cli.viewer import reviewing
from carpeos_cli.viewer.listings import FACETS, listing
from carpeos_cli.viewer.served import Fields, Served
from carpeos_cli.viewer.shapes import Json, card, details, row, session_card, session_details

PAGE = 100
_KEPT = ("active", "accepted", "held", "draft", "conflicted", "outdated", "expired", "retracted")


def overview(served: Served, fields: Fields) -> Json:
    memory, here, projects = served.memory, served.here, served.projects()
    namesakes = Counter(projects.values())
    in_force = folded(memory.list(**fields.filters))
    parts = Counter(name for name, is_in in FACETS.items() for record in in_force if is_in(record))
    return {
        "zones": [each.memory.zone for each in (served, *served.others)],
        "projects": [
            {
                "key": key,
                "handle": "here" if key == here else served.handle_of(key),
                "name": name if namesakes[name] == 1 else f"{name} ({key})",
            }
            for key, name in sorted(projects.items(), key=lambda pair: pair[1].casefold())
        ],
        "in_force": len(in_force),
        "parts": Counter(record.kind for record in in_force) | parts,
        "waiting": len(reviewing.waiting(memory, **fields.filters)),
        "reversals": len(memory.list(status="outdated", **fields.filters)),
        "is_empty": not memory.list(status=_KEPT, all_projects=True, limit=1),
        "is_paused": Routes(served.settings).is_paused(),
        "backlog": memory.backlog,
    }


def start(served: Served, _: Fields) -> Json:
    """Whether the project here has memory. What applies in all projects does not count, unless it was said here."""
    memory, name = served.memory, served.memory.project
    own = (each.scope != "personal" or each.project == name for each in memory.list(status=_KEPT, project=served.here))
    return {"has_memory_here": any(own)}


def records(served: Served, fields: Fields) -> Json:
    """A page of one list, from `offset` on."""
    first = fields.number("offset", 0)
    if fields["list"] == "sessions":
        sessions = served.memory.sessions(limit=first + PAGE + 1, **fields.filters)[first:]
        return {"rows": [*map(session_card, sessions[:PAGE])], "has_more": len(sessions) > PAGE, "note": ""}
    found = listing(served, fields)
    rows: dict[str, Json] = {
        record.id: row(served.memory, record) | {"replaces": [], **found.remarks.get(record.id, {})}
        for record in found.records[first : first + PAGE]
    }
    for earlier in found.records:
        if earlier.replaced_by in rows:
            rows[earlier.replaced_by]["replaces"].append(card(earlier))
    return {"rows": [*rows.values()], "has_more": len(found.records) > first + PAGE, "note": found.note}


def one(served: Served, fields: Fields) -> Json:
    """A record or a session. `before` and `after` say how many turns of the conversation."""
    before, after = fields.number("before", 0), fields.number("after", 0)
    if fields["id"].startswith(SESSION_PREFIX):
        return session_details(served.memory, fields["id"], after)
    return details(served.memory, fields["id"], before, after)


def brief(served: Served, fields: Fields) -> Json:
    zone, project = served.chosen(fields)[0]
    memory, storage = zone.memory, zone.sync.storage
    open_turns.collect(storage.folder, zone.settings, storage.keyring)
    if text := memory.brief(project=project):
        return {"text": text, "silence": None}
    place = (memory_on(storage, Outlook(project), HOOK) if project else memory).place
    folders = (place.path, place.worktree, None if project else served.folder)
    silence = why_silent(storage.folder.home, folders, has_memory=bool(memory.in_force(project=project)))
    return {"text": "", "silence": silence}


def act(served: Served, fields: Fields) -> Json:
    done = served.done[fields["id"]] = reviewing.perform(served.memory, fields["id"], fields["action"], fields)
    is_now_private = done.after.private and not done.before.private
    left = copies_left(served.memory, served.sync.storage.folder, done.after) if is_now_private else []
    return {
        "message": done.action.done,
        "memory": card(done.after),
        "remarks": [*done.remarks, *(f"Out of reach: {each}." for each in left)],
        "can_undo": done.action.undo is not None,
    }


def undo(served: Served, fields: Fields) -> Json:
    return {"message": "Undone.", "memory": card(reviewing.undo(served.memory, served.done.pop(fields["id"], None)))}


def preview_forgetting(served: Served, fields: Fields) -> Json:
    plan = plan_forgetting(served.memory, served.sync, fields["id"])
    shown = {name: [*map(card, getattr(plan, name))] for name in ("memories", "turns", "echoes", "revived", "mentions")}
    return shown | {"out_of_reach": plan.out_of_reach, "ids": " ".join(plan.ids)}


def forget_as_planned(served: Served, fields: Fields) -> Json:
    plan = plan_forgetting(served.memory, served.sync, fields["id"])
    if not set(fields["ids"].split()).issuperset(plan.ids):
        raise InvalidInput("More would be erased than you were shown, so nothing was. Try again.")
    served.done.clear()
    return {"lines": list(forget(served.memory, served.sync, plan).lines())}


Route = Callable[[Served, Fields], Json]
READS: Mapping[str, Route] = {
    "/api/start": start,
    "/api/overview": overview,
    "/api/records": records,
    "/api/memory": one,
    "/api/brief": brief,
    "/api/forget": preview_forgetting,
}
WRITES: Mapping[str, Route] = {"/api/act": act, "/api/undo": undo, "/api/forget": forget_as_planned}
