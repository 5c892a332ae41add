"""All of a zone as plain JSON objects, so that nobody is locked in."""

import posixpath
from collections.abc import Iterator
from typing import Any, Literal

from carpeos.domain.tool_record import Edit, parse
from carpeos.domain.turn import TOOL_RECORD
from carpeos.memory import Memory

Part = Literal["memories", "sessions", "turns", "events"]


def dump(memory: Memory, only: Part | None = None) -> Iterator[dict[str, Any]]:
    """By default each memory as it stands now, then each event that they are derived from."""
    if only in ("sessions", "turns"):
        yield from _sessions(memory) if only == "sessions" else _turns(memory)
        return
    # Asked for first, as that takes in the pending captures.
    events = memory.replica().events()
    if only != "events":
        records = reversed(memory.list(status="all", all_projects=True))
        yield from ({"type": "memory", **record.to_json()} for record in records)
    if only != "memories":
        yield from events


def _sessions(memory: Memory) -> Iterator[dict[str, Any]]:
    for session in reversed(memory.sessions(all_projects=True)):
        handoff = memory.handoff_of(session.id)
        stopped = {"state": handoff.state, "handoff": handoff.lines} if handoff else {}
        yield {"type": "session", **session.to_json(), **stopped}


def _turns(memory: Memory) -> Iterator[dict[str, Any]]:
    """A prompt that proved to be a script's, or was rewound, must not be imported as the person's word."""
    replica = memory.replica()
    marks = {each.get("sighting_id"): each for each in replica.events() if each["type"] == "attribution"}
    for event in (each for each in replica.events() if each["type"] == "evidence" and each["words"]):
        mark = marks.get(event["sighting_id"])
        if mark and mark.get("speaker") != "human":
            yield _turn(event) | {"speaker": mark.get("speaker", "tool"), "name": mark["reason"]}
        elif not mark or mark["reason"] != "rewound":
            yield _turn(event)


def _turn(event: dict[str, Any]) -> dict[str, Any]:
    """In the generic form that `carpeos import` reads."""
    words = event["words"]
    text, root = words["text"], words["place"]["path"]
    if words.get("name") == TOOL_RECORD and isinstance(edit := parse(text), Edit):
        # An import keeps only the paths that it can tell to lie in the project.
        text = Edit(tuple(posixpath.join(root, path) for path in edit.paths)).text
    fields = {
        "session_id": words["session_id"],
        "turn_id": words.get("turn_id"),
        "provider": words["provider"],
        "speaker": event["speaker"],
        "name": words.get("name"),
        "time": event["said_at"],
        "cwd": root,
        "branch": words["place"].get("branch"),
        "text": text,
    }
    return {name: value for name, value in fields.items() if value is not None}
